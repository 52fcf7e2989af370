# Who in a frame was seen before, who is new and who has gone (GD3A). One message for each frame.

std_msgs/Header header  # the image's
uint32 image_width      # pixels
uint32 image_height     # pixels
float32 inflow          # people new since the reference; 0 without a matching
float32 outflow         # people gone since the reference; 0 without a matching
float64 entries         # the first count plus every inflow; counts a person again after each miss
Heads heads             # as in Density
CameraMotion motion     # as in Density
Matching[<=1] matching  # empty between matched frames, and where the camera's motion is unknown
Location location       # as in Density
