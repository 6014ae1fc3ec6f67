"""Failures that a user can act on. They are shown as their message, without a traceback."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from app.wording.callers import Key
from app.wording.invalid import cause_of
from app.wording.messages import Joined, Message


class GranairError(Exception):
    """The message names the cause and, where there is one, the remedy.

    It is a `Message`, unless only a command or the settings can raise it.
    """

    @property
    def message(self) -> Message:
        return self.args[0] if self.args and isinstance(self.args[0], Message) else Message.plain(str(self))


class InputError(GranairError):
    """A file, setting or request is wrong or ambiguous."""


class TooLargeError(InputError):
    """Input is past a stated limit."""


class NotFoundError(GranairError):
    """The thing asked for does not exist."""


class TooFewReadingsError(GranairError):
    """There is too little history; the message says how much is needed."""


class ConflictError(GranairError):
    """The request does not fit what is already stored."""


class UnavailableError(GranairError):
    """The store, a source or a device does not answer; trying again later may help."""


def explain_invalid(problems: Iterable[Mapping[str, Any]], most: int = 10) -> Message:
    """Pydantic's errors by key."""
    causes = (cause_of(problem).at(Key(*problem["loc"])) for problem in islice(problems, most))
    return Message("invalid", "{causes}", causes=Joined(causes, "; "))
