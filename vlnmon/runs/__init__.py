"""Ask for a run, check it, and own its processes."""
