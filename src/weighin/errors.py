"""The one exception that users are meant to see."""


class InputError(ValueError):
    """A fault in the user's data or options. The message names the cause and, where it can, the fix."""
