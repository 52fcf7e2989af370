# Beside MAVROS. Copy this file, state what your aircraft does not publish, and pass it as `params_file:=`.
/**:
  ros__parameters:
    telemetry:
      autopilot: mavros
      prefix: ""           # where MAVROS's topics are, such as /uav1/mavros; empty for mavros in the nodes' namespace
    camera:
      tilt: 0.0            # degrees down, if no gimbal reports it; 0 is unknown
      field_of_view: 0.0   # degrees across the picture, if there is no calibrated CameraInfo
      takeoff_height: 0.0  # metres from the crowd's ground up to the take-off point
