"""Where groups are, and where they are heading."""
