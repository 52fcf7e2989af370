# The peaks of a density map. Pixel coordinates have (0, 0) at the centre of the top left pixel.

float32[] positions  # x, y of each head in turn, pixels
float32[] persons    # density around each: about 1 if clear, less if doubtful, more if heads merge
