# The zones and counting lines of the zone file, in its order.

std_msgs/Header header  # the picture's stamp, and the map's frame
Zone[] zones
Line[] lines
uint8 doubts            # as in Density
