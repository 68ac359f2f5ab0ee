"""The Board: a row for each result."""
