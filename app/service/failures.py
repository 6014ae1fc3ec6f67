"""Doing one thing for many warehouses, where one failing must not stop the others."""

import logging
from collections.abc import Callable, Iterable

from app.errors import GranairError, UnavailableError

logger = logging.getLogger(__name__)


def for_each(warehouse_ids: Iterable[str], work: Callable[[str], object]) -> dict[str, str]:
    """The causes of failure by warehouse. A store that does not answer fails them all, so it ends the round."""
    failures = {}
    for warehouse_id in warehouse_ids:
        try:
            work(warehouse_id)
        except UnavailableError:
            raise
        except Exception as error:
            failures[warehouse_id] = explain(error, f"warehouse {warehouse_id!r}")
    return failures


def explain(error: Exception, what: str) -> str:
    """Logs the failure, with a traceback unless it was foreseen."""
    foreseen = isinstance(error, GranairError)
    cause = str(error) if foreseen else f"unexpected {type(error).__name__}: {error}"
    logger.error("%s failed: %s", what, cause, exc_info=None if foreseen else error)
    return cause
