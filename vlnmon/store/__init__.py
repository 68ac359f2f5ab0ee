"""Where things lie under `outputs/`: listing, locks, attempts, and a run as its files show it."""
