# The people followed in one frame (DVTrack).

std_msgs/Header header  # the image's
float64 unique_count    # best estimate of the different people seen so far
Track[] tracks          # empty if nobody is in view
GroundTrack[] ground    # one for each track, in the same order; empty if there is no ground position
