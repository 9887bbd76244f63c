# The paper's 24 experiments with other seeds. 14_seeds reads the results.
recipe: paper
method: [de, der]
data: [0d, 2d]
inject: [output, input]
noise: [0.01, 0.05, 0.1]
seeds: 0-4
