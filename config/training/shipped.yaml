# The recipe of the shipped weights. docs/training.md says what each folder holds.
seed: 0
cache_gb: 5

density:
  steps: 16000
  batch: 24
  learning_rate: 0.002
  validate_every: 3000
  sources:
    - {path: visdrone, share: 46, zoom: [0.6, 1.4], held_out: 0.06}
    - {path: shanghaitech_b, share: 30, zoom: [0.65, 1.35], held_out: 0.08}
    - {path: shanghaitech_a, share: 15, zoom: [0.7, 1.8], held_out: 0.08}
    - {path: pets_s2l1, share: 3, zoom: [0.6, 1.6], held_out: 0}
    - {path: simulated, share: 5, zoom: [0.6, 1.3], held_out: 0.1}

association:
  steps: 2400
  batch: 6
  crop: 384
  learning_rate: 0.003
  validate_every: 1250
  sources:
    - {path: visdrone, share: 20, zoom: [0.6, 1.2], held_out: 0.06}
    - {path: shanghaitech_b, share: 27, zoom: [0.7, 1.3], held_out: 0.08}
    - {path: shanghaitech_a, share: 6, zoom: [0.9, 1.8], held_out: 0.08}
    - {path: pets_s2l1, share: 22, zoom: [0.6, 1.6], gap: [1, 4], held_out: 0}
    - {path: simulated, share: 25, zoom: [0.6, 1.3], gap: [1, 1], held_out: 0.1}
