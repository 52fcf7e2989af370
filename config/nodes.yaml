# The default of every parameter. Copy what you want to change into a file of your own, and pass it as
# `params_file:=`. Ranges are in brackets. `ros2 param set` can change those that are marked live.
/**:
  ros__parameters:
    runtime:
      weights: ""                  # a file made by `crowd-perception train`; empty for the shipped weights
      backend: auto                # openvino, torch or cuda; auto takes cuda if there is a GPU, else openvino
      precision: auto              # or f32; auto takes bf16 where the processor has it, and f16 on cuda
    density:
      max_side: 2048               # larger pictures are shrunk to this long side, px [256, 4096]
      auto_zoom: true              # resize pictures, up to 1080p, to suit the size of the people in them
      camera_motion: true          # measure the camera's motion; false takes the camera to hold still
      head_threshold: 0.2          # persons that a density peak must hold to be a head [0.05, 1], live
      descriptor_threshold: 0.04   # persons that an 8 px cell must hold to keep its descriptor [0.001, 1]
    association:
      interval: 0.37               # s between matched frames, less if the view moves fast; 0 matches all [0, 2]
      neighbours: 16               # nearest descriptors that each one attends to and may match [8, 128]
      sinkhorn_iterations: 8       # iterations of optimal transport [1, 200]
      group_size: 9                # K of the reverse top-K check [1, 64]
      match_threshold: 0.1         # probability that a match must exceed [0, 1], live
    tracker:
      memory: 4.0                  # s for which a missed person keeps their identity [0, 30]
      ground_memory: true          # recognise people who still stand where an earlier pass saw them
      votes_only: false            # pair heads by votes alone, as the paper does, not by motion or look
      search_radius: 0.02          # if the weights tell no sizes: a third of a person, in long sides [0.001, 0.2]
      report_threshold: 0.55       # persons that a track must hold on average to be reported [0, 1], live
      confirm_sightings: 4         # sightings in matched frames after which a track counts in full [1, 20]
    flow:
      weights: ""                  # a centroid network; empty for the shipped one
      interval: 0.3                # s between the frames in which groups are found [0, 2]
      radius: 3.0                  # of a group: Mean Shift's bandwidth on the ground, m [1, 30]
      threshold: 0.3               # height of the centroid map that makes a centroid [0.01, 1], live
      least_persons: 2.5           # in a group [0.5, 1000], live
      least_speed: 0.22            # a slower group is stationary, m/s [0.05, 3], live
    forecast:
      weights: ""                  # a forecaster; empty for the shipped one
      horizons: [2.0, 5.0, 10.0]   # up to six, s ahead [1, 12]
    camera:
      field_of_view: 0.0           # degrees across the picture; 0 takes the camera info [0, 150]
      tilt: 0.0                    # degrees that it looks down, if no gimbal says; 0 is unknown [0, 90]
      pan: 0.0                     # degrees right of the nose, or of north for a fixed camera [-360, 360]
      stabilised: false            # whether its tilt holds against the horizon, not against the airframe
      height: 0.0                  # metres above the ground, if no telemetry says; 0 is unknown [0, 1000]
      latitude: 0.0                # of a fixed camera; 0 with longitude 0 is unknown [-90, 90]
      longitude: 0.0               # of a fixed camera [-180, 180]
      takeoff_height: 0.0          # metres from the crowd's ground up to the take-off point [-500, 500]
      ground_altitude: 0.0         # the ground's altitude as DJI subtitles give it, m; 0 is unknown [-500, 6000]
      head_height: 1.6             # metres from the ground to the middle of a head [0, 2.5]
    telemetry:
      autopilot: auto              # the source; auto takes what a bag or a video's subtitles hold, and none for a node [auto, none, mavros, px4, tf]
      prefix: ""                   # where its topics are; empty for mavros or fmu in the node's namespace
      map_frame: map               # the name of the frame that is fixed to the ground
      wait: 0.3                    # seconds for which a node holds a picture for its telemetry [0, 1]
    safety:
      zones: ""                    # a GeoJSON file of zones and counting lines
      caution: 2.0                 # persons/m2 in a 2 x 2 m square that raise a caution [0.1, 20], live
      warning: 3.5                 # the same for a warning [0.1, 20], live
      critical: 5.0                # the same for a critical alert [0.1, 20], live
      sustain: 3.0                 # seconds for which a density must be seen to raise an alert [0, 60], live
      release: 0.8                 # share of its threshold under which an alert's level ends [0.1, 1], live
      clear_after: 5.0             # seconds for which that must be seen [0, 300], live
      cell_size: 0.5               # side of a cell of the grid, m [0.25, 2]
      smoothing: 0.5               # sigma over which the grid spreads each person, m [0, 3]
      extent: 200.0                # longest side of the grid, m [20, 500]
      forget: 120.0                # seconds out of view after which a cell is unknown [1, 255]
      keep_out_margin: 10.0        # metres around people that are marked keep-out [0, 150]
    pilot:
      mavlink: ""                  # where to send alerts, such as udpout:127.0.0.1:14550; empty uses MAVROS
      system: 1                    # the aircraft's MAVLink system number [1, 255]
      interval: 3.0                # least seconds between two texts [0.5, 60]
    node:
      autostart: true              # activate at once; false waits for lifecycle transitions
      checkpoints: ""              # a folder for this flight's counters; the launch files make their own
