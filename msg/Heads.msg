# The peaks of a density map. Pixel coordinates have (0, 0) at the centre of the top left pixel.

float32[] positions  # x, y of each head in turn, pixels
float32[] persons    # density around each: about 1 if clear, less if doubtful, more if heads merge
float32[] sizes      # how tall each person would stand, pixels; 0 or empty if unknown
float32[] looks      # each person's unit vector in turn, all of one length; empty if unknown
