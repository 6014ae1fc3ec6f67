"""Stores an import that is too long for one transaction, so that keepers and pushes get their turn meanwhile."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from math import prod

import sqlalchemy as sa

from app.errors import ConflictError, UnavailableError
from app.grain.readings import AirReadings, Scans
from app.service.depot import Depot
from app.service.intake.cable_places import keep_places
from app.service.intake.source_state import IMPORTS
from app.service.intake.ticket import NO_TICKET, Ticket
from app.sources.collector import Delivery
from app.store.readings import staging as staged
from app.store.readings.revisions import Saved
from app.store.readings.series import BATCH, batches, save_air, save_scans
from app.store.readings.staging import Staging
from app.store.warehouses import register

SHORT_ROWS = 10_000  # of air readings; these take a few tenths of a second
POINTS_A_ROW = 200  # a scan takes one more row's time for each so many points
ROWS_A_SERIES = 30  # and each warehouse's air, or scans of one box, that of so many rows
QUEUE_S = 3600  # long imports go one at a time

Counts = dict[str, tuple[Saved, Saved]]  # of scans and of air, by warehouse


class OvertakenError(Exception):
    """Another writer took places that were meant for this import's new cables. Nothing was stored."""

    def __init__(self, moved: dict[str, Delivery]) -> None:
        self.moved = moved  # to the places that are free now


def is_long(deliveries: dict[str, Delivery]) -> bool:
    scans = sum(
        ROWS_A_SERIES + len(group) * (1 + prod(group.grid) / POINTS_A_ROW)
        for delivery in deliveries.values()
        for group in delivery.scans
    )
    return scans + sum(ROWS_A_SERIES + len(delivery.air) for delivery in deliveries.values()) > SHORT_ROWS


@contextmanager
def saving_in_turns(
    depot: Depot, deliveries: dict[str, Delivery], began_at: dict[str, int], ticket: Ticket = NO_TICKET
) -> Iterator[tuple[sa.Connection, Counts]]:
    """Yields the transaction in which all the readings show at once. `began_at` is as in `Staging`."""
    with depot.store.lock("import", QUEUE_S):
        _clear_pending(depot)
        try:
            with depot.store.write() as connection:
                staging = staged.begin_staging(connection, deliveries, began_at)
            with depot.store.write_in_turns(foreign_keys=False) as turn:  # new warehouses are registered at the end
                counts = _save(turn, deliveries, staging, ticket)
            changed = [name for name, both in counts.items() if any(each.new or each.corrected for each in both)]
            with depot.store.write() as connection:
                staged.register_all(connection, list(deliveries))
                placed = {name: keep_places(connection, name, each, IMPORTS) for name, each in deliveries.items()}
                if any(placed[name] is not each for name, each in deliveries.items()):
                    raise OvertakenError(placed)
                staged.show_staged(connection, list(deliveries), changed, staging)
                yield connection, counts
        except Exception:
            with suppress(UnavailableError):  # then the worker clears it
                _clear_pending(depot)
            raise


@contextmanager
def trying_in_turns(depot: Depot, deliveries: dict[str, Delivery]) -> Iterator[tuple[sa.Connection, Counts]]:
    """A dry run: each turn is rolled back. The caller rolls back the transaction that is yielded."""
    with depot.store.write_in_turns(keep=False) as turn:
        counts = _save(turn, deliveries, None)
    with depot.store.write() as connection:
        for warehouse_id in sorted(deliveries):
            register(connection, warehouse_id)
        yield connection, counts


def clear_abandoned_import(depot: Depot) -> None:
    """Deletes the hidden rows of an import that was killed."""
    with depot.store.read() as connection:
        pending = staged.pending_warehouses(connection)
    if pending:
        with suppress(ConflictError), depot.store.lock("import"):  # if it is taken, the import lives
            _clear_pending(depot)


def _save(
    turn: Callable[[], sa.Connection],
    deliveries: dict[str, Delivery],
    staging: Staging | None,
    ticket: Ticket = NO_TICKET,
) -> Counts:
    scans: dict[str, Saved] = defaultdict(Saved)
    air: dict[str, Saved] = defaultdict(Saved)
    for name, delivery in deliveries.items():
        series: list[Scans | AirReadings] = [*delivery.scans, delivery.air]
        for batch in (batch for each in series for batch in batches(each)):
            ticket.stop_if_cancelled()
            if isinstance(batch, Scans):
                scans[name] += save_scans(turn(), name, batch, staging)
            else:
                air[name] += save_air(turn(), name, batch, staging)
    return {name: (scans[name], air[name]) for name in deliveries}


def _clear_pending(depot: Depot) -> None:
    """For the holder of the import lock."""
    with depot.store.read() as connection:
        pending = staged.pending_warehouses(connection)
    for warehouse_id in pending:
        with depot.store.write() as connection:
            staged.abandon(connection, warehouse_id)
        for table in staged.STAGED_TABLES:
            last = None
            while True:
                with depot.store.read() as connection:  # looking for them may take long, so it holds no lock
                    times = staged.hidden_times(connection, table, warehouse_id, last, 100 * BATCH)
                if not times:
                    break
                with depot.store.write_in_turns() as turn:
                    for start in range(0, len(times), BATCH):
                        staged.delete_hidden(turn(), table, warehouse_id, times[start : start + BATCH])
                last = times[-1]
        with depot.store.write() as connection:
            staged.end_pending(connection, warehouse_id)
