# The last of the three recipes of the shipped weights, started from the result of settle.yaml.
seed: 3
cache_gb: 5.5

density:
  steps: 18000
  batch: 48
  bf16: true
  optimiser: soap
  learning_rate: 0.001
  settled: 1
  checkpoint_every: 250
  validate_every: 3000
  sources:
    - {path: visdrone, share: 46, zoom: [0.7, 2.0], on_people: 0.06, on_suspects: 0.85, held_out: 0.06}
    - {path: shanghaitech_b, share: 28, zoom: [0.65, 1.7], on_people: 0.05, on_suspects: 0.6, held_out: 0.08}
    - {path: shanghaitech_a, share: 14, zoom: [0.7, 2.0], on_people: 0, on_suspects: 0.3, packed: true, held_out: 0.08}
    - {path: pets_s2l1, share: 1, zoom: [0.5, 1.7], held_out: 0}
    - {path: pets_thick, share: 2, zoom: [0.5, 1.7], held_out: 0}
    - {path: mall, share: 2.5, zoom: [0.6, 1.5], on_people: 0.3, held_out: 0}
    - {path: nobody, share: 3, zoom: [0.6, 1.8], on_suspects: 0.9, held_out: 0}
    - {path: simulated, share: 3, zoom: [0.6, 1.8], on_people: 0.4, held_out: 0.1}
    - {path: simulated_packed, share: 2, zoom: [0.7, 2.0], on_people: 0.7, held_out: 0.1}
    - {path: simulated_real, share: 0.5, zoom: [0.7, 1.8], held_out: 0.1}

association:
  steps: 2200
  batch: 6
  crop: 384
  optimiser: soap
  learning_rate: 0.0025
  sources:
    - {path: visdrone, share: 14, zoom: [0.8, 1.8], held_out: 0.06}
    - {path: shanghaitech_b, share: 20, zoom: [0.7, 1.4], held_out: 0.08}
    - {path: shanghaitech_a, share: 5, zoom: [1.0, 2.0], held_out: 0.08}
    - {path: pets_s2l1, share: 6, zoom: [0.6, 1.5], gap: [1, 6], held_out: 0}
    - {path: pets_thick, share: 27, zoom: [0.6, 1.4], gap: [1, 2], held_out: 0}
    - {path: simulated, share: 16, zoom: [0.7, 1.5], gap: [1, 2], held_out: 0.1}
    - {path: simulated_real, share: 12, zoom: [0.7, 1.5], gap: [1, 2], held_out: 0.1}
