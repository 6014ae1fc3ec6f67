"""The worker's part: it stores the slow figures before a reader asks for them."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from app.advice.observation import DAY
from app.service.depot import Depot
from app.service.records.books import Books
from app.service.records.week import monday_of, week_state

WEEKS_KEPT_UP = 3
RECENT = timedelta(days=400)


def store_figures(
    depot: Depot, warehouse_id: str, now: datetime, in_time: Callable[[], bool] = lambda: True, *, whole: bool = True
) -> bool:
    """Works out what is missing or out of date, newest first; of the recent operations only, unless `whole`.

    False if it had to stop because time was up.
    """
    with depot.store.read() as connection:
        books, is_done = Books(depot, connection, warehouse_id, now), True
        mondays = (monday_of(depot.day(now)) - 7 * weeks * DAY for weeks in range(WEEKS_KEPT_UP))
        wanted = (each for each in reversed(books.operations) if whole or now - each.start <= RECENT)
        steps: list[Callable[[], object]] = [
            *(partial(week_state, depot, connection, warehouse_id, books.figures, monday, now) for monday in mondays),
            *(partial(books.record, operation) for operation in wanted),
        ]
        for step in steps:
            if books.figures.fresh and not in_time():
                is_done = False
                break
            step()
    books.store_fresh_figures()
    return is_done
