# The crossings of a counting line so far, looking along it from its first point.

string name
uint32 rightward  # from left to right
uint32 leftward   # from right to left
