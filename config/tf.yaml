# The camera's pose comes from /tf, which must lead from the map to the optical frame that the images name.
/**:
  ros__parameters:
    telemetry:
      autopilot: tf
      map_frame: map   # east, north and up, with z = 0 at take-off
