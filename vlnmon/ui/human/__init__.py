"""The parts of `pages/human.py`."""
