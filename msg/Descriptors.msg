# The appearance of the cells in which people are, as input to association.

float32[] positions  # x, y of each cell's centre in turn, pixels
float32[] persons    # density in each cell
uint32 size          # values in one vector
float32[] vectors    # each cell's vector in turn; no unit
