"""Walks as training data."""
