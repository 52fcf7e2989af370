# What telemetry says about a frame.

CameraPose[<=1] pose  # empty if there is no ground position
string reason         # why there is none
float64[] aircraft    # latitude, longitude and m above the ground, each NaN if unknown; empty without telemetry
