"""Reading a warehouse's operations and lots, and splitting or joining operations."""

from app.advice.records.lots import LotAccount
from app.advice.records.platform import PlatformRecords, platform_records
from app.advice.records.record import OperationRecord
from app.errors import ConflictError, NotFoundError
from app.service.depot import Depot
from app.service.records.books import open_books
from app.store.log import mark_operation
from app.store.results.changes import record_change
from app.wording.messages import Message

__all__ = [
    "LotAccount",
    "OperationRecord",
    "PlatformRecords",
    "read_lots",
    "read_operation",
    "read_operations",
    "read_platform_records",
    "regroup",
]


def read_operations(
    depot: Depot, warehouse_id: str, offset: int = 0, limit: int | None = None
) -> tuple[list[OperationRecord], int]:
    """Newest first, and how many there are."""
    with open_books(depot, warehouse_id) as books:
        return [books.record(each) for each in books.operations[::-1][offset:][:limit]], len(books.operations)


def read_operation(depot: Depot, warehouse_id: str, record_id: int | None) -> OperationRecord:
    """The one with this run; by default the newest."""
    with open_books(depot, warehouse_id) as books:
        if not books.operations:
            raise NotFoundError(
                Message("no_fan_run", "warehouse {warehouse!r} has no fan run in its log", warehouse=warehouse_id)
            )
        return books.record(books.operation_with(record_id) if record_id else books.operations[-1])


def regroup(depot: Depot, warehouse_id: str, record_id: int, starts_operation: bool | None) -> OperationRecord:
    """Says that this run starts an operation, or goes on with the one before; None leaves that to the rules."""
    with open_books(depot, warehouse_id) as books:
        operation = books.operation_with(record_id)
        first_of_all = next(each for each in books.operations if each.fans == operation.fans).runs[0]
    run = next(run for run in operation.runs if record_id in run.record_ids)
    if starts_operation is False and run is first_of_all:
        raise ConflictError(
            Message(
                "no_run_to_join",
                "these fans have no run before record {record} that it could be joined to",
                record=record_id,
            )
        )
    with depot.store.write() as connection:
        mark_operation(connection, warehouse_id, run.record_ids[0], starts_operation)
        record_change(connection, warehouse_id, "log_changed")
    return read_operation(depot, warehouse_id, record_id)


def read_lots(depot: Depot, warehouse_id: str) -> list[LotAccount]:
    """Newest first, each with the sums of its whole time in store."""
    with open_books(depot, warehouse_id) as books:
        return books.accounts()[::-1]


def read_platform_records(depot: Depot, warehouse_id: str) -> PlatformRecords:
    return platform_records(read_operations(depot, warehouse_id)[0][::-1], depot.settings.platform, depot.zone)
