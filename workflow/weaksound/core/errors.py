"""The one exception that users are meant to see."""


class InputError(Exception):
    """A setting or a file is at fault. The message names it, the cause and the fix."""
