"""Two results, on the episodes that both scored."""
