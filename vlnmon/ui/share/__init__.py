"""The parts of `pages/share.py`."""
