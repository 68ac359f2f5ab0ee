"""Why an episode failed, which agent is better, and whether a run can be trusted. Page, command and Python share it."""
