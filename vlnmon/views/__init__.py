"""What a reader sees, made once for the pages and the exports."""
