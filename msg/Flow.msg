# Where the groups of a frame are heading.

std_msgs/Header header  # the image's
string reason           # why nothing was measured; empty if it was
bool on_map             # whether there is a ground position
bool compass            # whether directions are compass bearings, and not picture directions
Group[] groups
GroupEvent[] events     # since the message before
VelocityField field
