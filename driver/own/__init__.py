"""A lab's own code at work: its processes, the relay of its tool calls, and what its `episode` may ask."""
