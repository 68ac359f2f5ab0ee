"""The one kind of error that is shown to a user as it stands."""


class Problem(Exception):
    """Something a user can act on. The message names the cause; no traceback is shown."""


class NotFound(Problem):
    """The thing asked for does not exist."""


class Conflict(Problem):
    """The request is well formed, but cannot be done in the present state."""
