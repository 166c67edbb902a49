"""The one kind of error that is shown as a line instead of a traceback."""


class SetupError(Exception):
    """Something that the operator must mend. The message names it and says how, in one line."""
