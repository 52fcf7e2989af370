# A patch of ground that has stayed too dense.

uint8 CAUTION=1
uint8 WARNING=2
uint8 CRITICAL=3

uint8 ACTIVE=1   # in view
uint8 UNSEEN=2   # out of sight, or in pictures too poor to tell; it may well go on
uint8 CLEARED=3  # all of it was seen to thin out

uint32 id                        # from 1; never given out twice while the node runs
uint8 state                      # ACTIVE, UNSEEN or CLEARED
uint8 level                      # CAUTION, WARNING or CRITICAL
uint8 peak_level                 # the highest that it has been
string zone                      # empty outside the zones
float32 density                  # persons/m2 at its densest, when that was last seen
float32 peak_density             # the highest that it has been
float32 area                     # m2
float64[] place                  # m east and north of its densest point; empty if it is on an earlier map
float64[] fix                    # the same as latitude and longitude; empty if unknown
builtin_interfaces/Time raised
builtin_interfaces/Time changed  # when its state or level last did
