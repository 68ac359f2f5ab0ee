"""Whether this process's run is ending."""

import threading

STOPPING = threading.Event()
"""Once it is set, an episode that the env saw to its end is still scored, and the others get no record."""
