# GD³A as published: ResNet-50 and a feature pyramid, 18 layers, dense transport, no motion compensation. It needs a GPU.
#   crowd-perception train config/training/paper.yaml --data MovingDroneCrowd --out runs/paper --start shipped
# The paper takes its density from a separate network, STEERER. Here the light one is fine-tuned in its place.
architecture: {descriptors: resnet50, width: 256, layers: 18, heads: 4, dense: true, dustbin_layers: 4, dustbin_heads: 8}

settings:
  density: {camera_motion: false, descriptor_threshold: 0.005}
  association: {sinkhorn_iterations: 100}

density:
  steps: 20000
  batch: 32
  crop: 512
  learning_rate: 0.0004
  settled: 1
  sources: [{path: train.txt, on_people: 0.2}]

# The paper gives the batch and the learning rates, but not the number of steps.
association:
  steps: 60000
  batch: 8
  crop: 768
  learning_rate: 0.0001
  backbone_share: 0.5
  settled: 1
  sources: [{path: train.txt, zoom: [0.8, 1.2], gap: [3, 8]}]
