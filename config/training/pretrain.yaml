# The first of the three recipes of the shipped weights. docs/model_card.md says what each folder holds.
seed: 0
cache_gb: 5

density:
  steps: 16000
  batch: 24
  learning_rate: 0.002
  validate_every: 2000
  sources:
    - {path: visdrone, share: 46, zoom: [0.6, 1.4], held_out: 0.06}
    - {path: shanghaitech_b, share: 30, zoom: [0.65, 1.35], held_out: 0.08}
    - {path: shanghaitech_a, share: 15, zoom: [0.7, 1.8], held_out: 0.08}
    - {path: pets_s2l1, share: 3, zoom: [0.6, 1.6], held_out: 0}
    - {path: simulated, share: 5, zoom: [0.6, 1.3], held_out: 0.1}
