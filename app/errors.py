"""Failures that a user can act on. They are shown as their message, without a traceback."""


class GranairError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class InputError(GranairError):
    """A file, setting or request is wrong or ambiguous."""


class TooLargeError(InputError):
    """Input is past a stated limit."""


class NotFoundError(GranairError):
    """The thing asked for does not exist."""


class TooFewReadingsError(GranairError):
    """There is too little history; the message says how much is needed."""
