"""An episode for a paper: the figure from above, the sheet of failures, and the video."""
