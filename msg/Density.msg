# How many people one frame shows, and where.

std_msgs/Header header   # the image's
uint32 image_width       # pixels
uint32 image_height      # pixels
float32 count            # people in view: the sum of the map
DensityMap map           # persons a cell
Heads heads              # sub-cell peaks of the map
Descriptors descriptors  # for association
CameraMotion motion      # measured from the pictures
