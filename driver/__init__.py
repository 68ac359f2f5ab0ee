"""The process that plays a run's episodes and writes its files. The runner spawns it; nothing imports it."""
