"""A paper's results as one zip for a reviewer."""
