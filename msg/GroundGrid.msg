# Persons a square metre on fixed ground, each cell as it was last seen.

std_msgs/Header header  # the latest picture's stamp, and the map's frame
float64[2] corner       # m east and north of the first cell's south-west corner
float32 cell_size       # m
uint32 width            # cells from west to east
uint32 height           # cells from south to north
float32[] density       # persons/m2, row by row from the south; NaN where unknown
uint8[] age             # whole seconds since each cell was seen, up to 255
float64[] origin        # latitude and longitude of the map's origin; empty if unknown
