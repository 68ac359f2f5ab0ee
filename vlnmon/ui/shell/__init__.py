"""The frame around every page: its entry script, its addresses, its visitor and its refreshing."""
