"""How long work tells its caller how far it has got."""

from collections.abc import Callable

Progress = Callable[[int, int, str], None]  # done, total, text


def no_progress(done: int, total: int, text: str) -> None:
    """For callers who are not watching."""
