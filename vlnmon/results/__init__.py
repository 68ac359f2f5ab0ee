"""What is made of results, by feature. Each folder has that feature's analysis, its table and its export."""
