# Where a camera is over the ground. The map's axes are east, north and up, and the ground is z = 0.

float64[3] position  # m
float64[9] rotation  # row-major, from the camera's right, down and forward to the map
float64[2] velocity  # m/s east and north
float64[3] offset    # m to add to a place on the map, to have it in the autopilot's own frame
float64[9] matrix    # the lens: CameraInfo's K, for this picture's size
float64[] distortion # OpenCV's coefficients
bool fisheye         # whether those are of the equidistant model
float64 head_height  # m above the ground at which heads are taken to be
float64[] origin     # latitude and longitude of the map's origin; empty if unknown, and then north is arbitrary
uint64 epoch         # changes when the map does: positions of different epochs are unrelated
