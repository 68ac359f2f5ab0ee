"""What a study gives a paper: its tables, its intervals, its size and its methods paragraph."""
