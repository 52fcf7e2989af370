"""Camera motion and the transforms that remove it."""
