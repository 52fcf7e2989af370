# The zones and counting lines of the zone file, in its order.

std_msgs/Header header  # the picture's stamp, and the map's frame
Zone[] zones
Line[] lines
string[] unplaced       # zones and lines that are not on the map, and so count nobody and raise nothing
uint8 doubts            # as in Density
