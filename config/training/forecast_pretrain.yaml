# D2D-Net learns from simulated crowds first. docs/model_card.md says what each folder holds.
forecast:
  steps: 700
  batch: 16
  optimiser: soap
  learning_rate: 0.003
  sources:
    - {path: walks_jams, share: 3, zoom: [0.9, 1.2]}
    - {path: walks_open, share: 1, zoom: [0.8, 1.2]}
