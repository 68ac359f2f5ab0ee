"""The parts of `pages/board.py`."""
