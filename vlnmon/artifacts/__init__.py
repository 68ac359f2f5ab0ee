"""The files under `outputs/`: where they are, how they are read and written, and how they are scored."""
