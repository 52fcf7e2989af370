# The default of every parameter. Copy what you want to change into a file of your own, and pass it as
# `params_file:=`. Each node reads its own groups, once, when it starts. Ranges are in brackets.
/**:
  ros__parameters:
    runtime:
      weights: ""                  # a file made by `crowd-perception train`; empty for the shipped weights
      backend: auto                # openvino, torch or cuda; auto takes cuda if there is a GPU, else openvino
    density:
      max_side: 2048               # larger pictures are shrunk to this long side, px [256, 4096]
      auto_zoom: true              # resize pictures, up to 1080p, to suit the size of the people in them
      camera_motion: true          # measure the camera's motion; false takes the camera to hold still
      head_threshold: 0.2          # persons that a density peak must hold to be a head [0.05, 1]
      descriptor_threshold: 0.02   # persons that an 8 px cell must hold to keep its descriptor [0.001, 1]
    association:
      interval: 0.3                # s between matched frames, less if the view moves fast; 0 matches all [0, 2]
      neighbours: 32               # nearest descriptors that each one attends to and may match [8, 128]
      sinkhorn_iterations: 20      # iterations of optimal transport [1, 200]
      group_size: 9                # K of the reverse top-K check [1, 64]
      match_threshold: 0.1         # probability that a match must exceed [0, 1]
    tracker:
      memory: 4.0                  # s for which a missed person keeps their identity [0, 30]
      ground_memory: true          # recognise people who still stand where an earlier pass saw them
      votes_only: false            # pair heads by votes alone, as the paper does, not by motion or look
      search_radius: 0.02          # how far from its prediction a head is sought, share of the long side [0.001, 0.2]
      report_threshold: 0.55       # persons that a track must hold on average to be reported [0, 1]
      confirm_sightings: 5         # sightings in matched frames after which a track counts in full [1, 20]
