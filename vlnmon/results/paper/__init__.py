"""The paper's table: a row for each cell."""
