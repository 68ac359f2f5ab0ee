"""The parts of `pages/experiments.py`."""
