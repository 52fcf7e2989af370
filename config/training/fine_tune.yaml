# Adapt the shipped weights to the one data set that --data names:
#   crowd-perception train config/training/fine_tune.yaml --data MY_DATA --out runs/mine --start shipped
density:
  steps: 1000
  batch: 16
  optimiser: soap
  learning_rate: 0.0004
  settled: 1
  validate_every: 250
  sources: [{path: .}]

association:
  steps: 500
  batch: 6
  crop: 384
  optimiser: soap
  learning_rate: 0.001
  validate_every: 250
  sources: [{path: .}]
