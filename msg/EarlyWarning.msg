# Ground that the forecast says is about to pass a threshold.

uint32 id                       # from 1, numbered apart from the alerts
uint8 level                     # that it is about to reach, as in Alert
string zone                     # empty outside the zones
float32 density                 # the most persons/m2 that it may well reach
float32 seconds                 # until it passes the threshold
float32 area                    # m2
float64[2] place                # m east and north of its densest point
float64[] fix                   # the same as latitude and longitude; empty if unknown
builtin_interfaces/Time raised
