# An earlier picture of ground that is in sight now, or just beside it.

uint64 number                  # names it
builtin_interfaces/Time stamp  # when it was taken
float64[9] to_picture          # row-major homography from its pixels to those of the current picture
