# The paper's 24 experiments under the recommended recipe. 14_seeds reads the results.
recipe: recommended
method: [de, der]
data: [0d, 2d]
inject: [output, input]
noise: [0.01, 0.05, 0.1]
seeds: 1-3
