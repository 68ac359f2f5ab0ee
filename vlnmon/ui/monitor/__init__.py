"""The parts of `pages/monitor.py`."""
