"""The density stage: a density map, heads and descriptors from each picture."""
