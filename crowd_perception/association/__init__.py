"""The association stage: GD³A."""
