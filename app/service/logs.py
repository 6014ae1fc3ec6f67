"""The service's log."""

import logging


def set_up_logging() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(processName)s: %(message)s")
    # The scheduler reports every tick, and httpx every URL, which may hold a key.
    for name in ("apscheduler", "httpx", "alembic"):
        logging.getLogger(name).setLevel(logging.ERROR)
