# The squares that hold people. Metres east and north if the Flow message is `on_map`; else pixels.

float32 cell_size
float32[] places        # x, y of each square's centre in turn
float32[] velocities    # the same, a second
float32[] counter_flow  # 0 to 0.5: the share of the walkers who go against the others; NaN where few walk
float32[] pressure      # density times the variance of velocity, 1/s2; NaN off the map and under 3 persons/m2
