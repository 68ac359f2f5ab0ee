"""What a result's files tell of each episode, and its replay."""
