"""The parts of `pages/takeover.py`."""
