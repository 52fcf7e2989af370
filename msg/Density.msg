# How many people one frame shows, and where.

uint8 BLURRED=1       # the picture is out of focus or smeared
uint8 DARK=2          # the picture is too dark
uint8 SMALL_PEOPLE=4  # the people are too few pixels tall

std_msgs/Header header   # the image's
uint32 image_width       # pixels
uint32 image_height      # pixels
float32 count            # people in view: the sum of the map
DensityMap map           # persons a cell
Heads heads              # sub-cell peaks of the map
Descriptors descriptors  # for association
CameraMotion motion      # measured from the pictures
uint8 doubts             # the sum of the constants above that apply; unless 0, the count may be far too low
Location location        # from telemetry, steadied by the pictures
