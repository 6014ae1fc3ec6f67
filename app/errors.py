"""Failures that a user can act on. They are shown as their message, without a traceback."""

from collections.abc import Iterable, Mapping
from typing import Any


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


class ConflictError(GranairError):
    """The request does not fit what is already stored."""


class UnavailableError(GranairError):
    """The store, a source or a device does not answer; trying again later may help."""


def explain_invalid(problems: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors by key. The values are left out, since one may be a password."""
    lines = []
    for problem in problems:
        key = ".".join(map(str, problem["loc"]))
        cause = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "union_tag_not_found":
            cause = f"the key {problem['ctx']['discriminator']} is missing"
        lines.append(f"{key}: {cause}" if key else cause)
    return "; ".join(lines[:10])
