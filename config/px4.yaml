# Beside PX4 and its uXRCE-DDS agent. Copy this file, state what your aircraft does not publish, and pass it as
# `params_file:=`. px4_msgs must match the firmware.
/**:
  ros__parameters:
    telemetry:
      autopilot: px4
      prefix: ""           # where PX4's topics are, such as /px4_1/fmu; empty for fmu in the nodes' namespace
    camera:
      tilt: 0.0            # degrees down, if no gimbal reports it; 0 is unknown
      field_of_view: 0.0   # degrees across the picture, if there is no calibrated CameraInfo
      takeoff_height: 0.0  # metres from the crowd's ground up to the take-off point
