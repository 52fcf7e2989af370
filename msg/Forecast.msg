# Where the people in view will be.

std_msgs/Header header  # the image's
string reason           # why there is no forecast; empty if there is one
float32[] horizons      # seconds ahead; the first is 0, the present
uint64[<=1] epoch       # the map's, if lengths are m on it, with rows from the south; empty if they are pixels
float64[2] corner       # the least x and y of the first cell
float64 cell_size
uint32 width            # cells
uint32 height           # cells
float32[] persons       # in each cell, row by row, one horizon after another; NaN out of view
