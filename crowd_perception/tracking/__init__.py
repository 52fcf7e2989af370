"""The tracker stage: DVTrack, with a memory for missed people."""
