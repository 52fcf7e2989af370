# Where a tracked person stands. Each value is NaN where it is unknown.

float32 east            # m on the map
float32 north           # m on the map
float32 velocity_east   # m/s
float32 velocity_north  # m/s
float64 latitude        # degrees, WGS84
float64 longitude       # degrees, WGS84
