"""The parts of `pages/study.py`."""
