"""Why episodes failed, across results."""
