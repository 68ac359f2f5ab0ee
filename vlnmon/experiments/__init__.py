"""A whole experiment from one file: its cells checked, matched to what has been played, and played as one batch."""
