"""The env host: one process that owns one world and its present episode. Its code keeps to Python 3.8."""
