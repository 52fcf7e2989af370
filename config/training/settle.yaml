# The second of the three recipes of the shipped weights, started from the result of pretrain.yaml.
seed: 1
cache_gb: 5

# Crops placed on people teach quickly, but also teach that people are common. These show more empty ground.
density:
  steps: 2200
  batch: 24
  learning_rate: 0.0004
  settled: 1
  sources:
    - {path: visdrone, share: 54, zoom: [0.65, 1.3], on_people: 0.15, held_out: 0.06}
    - {path: shanghaitech_b, share: 30, zoom: [0.75, 1.25], on_people: 0.4, held_out: 0.08}
    - {path: shanghaitech_a, share: 10, zoom: [0.7, 1.8], on_people: 0.3, held_out: 0.08}
    - {path: pets_s2l1, share: 3, zoom: [0.6, 1.6], held_out: 0}
    - {path: simulated, share: 3, zoom: [0.6, 1.3], held_out: 0.1}

association:
  steps: 2600
  batch: 6
  crop: 384
  learning_rate: 0.003
  validate_every: 2600
  sources:
    - {path: visdrone, share: 20, zoom: [0.6, 1.2], held_out: 0.06}
    - {path: shanghaitech_b, share: 27, zoom: [0.7, 1.3], held_out: 0.08}
    - {path: shanghaitech_a, share: 6, zoom: [0.9, 1.8], held_out: 0.08}
    - {path: pets_s2l1, share: 22, zoom: [0.6, 1.6], gap: [1, 4], held_out: 0}
    - {path: simulated, share: 25, zoom: [0.6, 1.3], gap: [1, 1], held_out: 0.1}
