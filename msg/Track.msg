# One person in one frame.

uint64 id           # from 1; never given out twice while the node runs
float32 x           # head, pixels from the centre of the leftmost column
float32 y           # head, pixels from the centre of the top row
float32 velocity_x  # pixels a second to the right, with the camera's motion removed
float32 velocity_y  # pixels a second downward, with the camera's motion removed
float32 confidence  # 0 to 1: the density that the track holds on average
