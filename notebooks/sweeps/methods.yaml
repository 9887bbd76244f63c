# Every method against every noise. 11_methods_and_noises reads the results.
recipe: recommended
method: [de, der, mve, sder, dropout, cqr]
data: 2d
inject: [output, input, both, varying, heavy, poisson]
noise: 0.1
seeds: 1-3
