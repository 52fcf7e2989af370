# The shipped forecaster, started from the result of forecast_pretrain.yaml, and then twice more from its own.
seed: 3
forecast:
  steps: 3000
  batch: 16
  optimiser: soap
  learning_rate: 0.0018
  validate_every: 1000
  sources:
    - {path: juelich, share: 52, zoom: [0.75, 1.2], noisy: 0.2}
    - {path: lyon, share: 8, zoom: [0.75, 1.2], noisy: 0.2}
    - {path: walks_jams, share: 22, zoom: [0.9, 1.2], noisy: 0.5}
    - {path: walks_open, share: 4, zoom: [0.8, 1.2]}
    - {path: walks_standing, share: 5, zoom: [0.8, 1.3], noisy: 0.4}
    - {path: grand_central, share: 16, zoom: [0.7, 1.2], scale: 30, noisy: 0}
    - {path: mall, share: 4, scale: 45, fps: 2}
