# People who stand or walk close together.

# Clockwise from north if the Flow message has `compass`; else from the top of the picture.
uint8 UNKNOWN=0
uint8 STATIONARY=1
uint8 NORTH=2
uint8 NORTH_EAST=3
uint8 EAST=4
uint8 SOUTH_EAST=5
uint8 SOUTH=6
uint8 SOUTH_WEST=7
uint8 WEST=8
uint8 NORTH_WEST=9

uint64 id                  # from 1; never given out twice
float32 persons
uint8 direction            # one of the constants above
float32 bearing            # degrees, counted in the same way; NaN unless it moves
float32[2] pixel           # the middle of its heads
float32[2] pixel_velocity  # a second, with the camera's motion removed
float32 pixel_radius
float32[2] place           # m east and north; NaN without a ground position
float32[2] velocity        # m/s east and north; NaN without a ground position
