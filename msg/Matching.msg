# A frame compared with its reference: the frame that was matched before it.

builtin_interfaces/Time reference_stamp  # the frame's own stamp if it is the first
DensityMap shared                        # people who are in the reference too
DensityMap inflow                        # people who are not; shared + inflow is the frame's density map
DensityMap reference_shared              # on the reference's grid: people who are in this frame too
DensityMap outflow                       # people who are not; with reference_shared, the reference's map
uint32[] votes                           # for each matched descriptor: a head of the reference, then one of this frame
