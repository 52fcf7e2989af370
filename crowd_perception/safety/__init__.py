"""The safety stage: persons a square metre on fixed ground, zones, and alerts."""
