"""People in the agents' seat: their walks, their records, and studies."""
