# Where a picture lies relative to the others of its flight.

uint8 GROUND=0   # measured on the ground between the people
uint8 CROWD=1    # too little ground shows: measured on the people, so it includes any walking they share
uint8 CUT=2      # first picture of a scene, unrelated to earlier ones
uint8 UNKNOWN=3  # blank, or fits no other picture; the transforms are the last known ones
uint8 ASSUMED=4  # the ground is too bare to measure on: the camera is taken to hold still

uint8 quality                        # one of the constants above
uint64 anchor                        # names the earlier picture in whose pixels the ground stands still
float64[9] to_anchor                 # row-major homography from this picture's pixels to the anchor's
float64[] previous_anchor_to_anchor  # the same from anchor number (anchor - 1); empty if a cut lies between
Place[] places                       # where this ground was seen before, the nearest first
