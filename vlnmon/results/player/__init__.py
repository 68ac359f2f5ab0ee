"""An episode from above and step by step: its map, its player and its video."""
