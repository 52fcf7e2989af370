# GD³A and DVTrack as published, for weights made by training/paper.yaml:
#   crowd-perception evaluate MovingDroneCrowd/test.txt --every 4 --settings config/paper.yaml --weights WEIGHTS
# The paper's count is `entries`.
density:
  max_side: 1920
  auto_zoom: false
  camera_motion: false
  descriptor_threshold: 0.005
association:
  interval: 0
  sinkhorn_iterations: 100
tracker:
  memory: 0
  ground_memory: false
  votes_only: true
