"""`SetupError`, the error that is shown as one line instead of a traceback."""


class SetupError(Exception):
    """A problem that the operator must fix. The message names it and the fix, in one line."""
