"""Simulated flights over simulated crowds."""
