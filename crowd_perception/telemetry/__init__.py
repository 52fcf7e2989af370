"""From what an aircraft says of itself to where its camera is."""
