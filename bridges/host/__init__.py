"""The env host: one process that owns one world and its present episode. Its code keeps to Python 3.8."""

HUNG_SEC = 300
"""A host that takes longer over one call ends itself, and is replaced. A large scene can take minutes to load."""
