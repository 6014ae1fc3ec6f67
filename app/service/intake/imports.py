"""Takes in files and pushed readings: everything is read first, then stored wholly or not at all."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, partial
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel, Field, computed_field

from app.errors import ConflictError, InputError
from app.grain.clock import to_datetime
from app.service.depot import Depot
from app.service.intake.cable_places import keep_places, stored_house
from app.service.intake.long_imports import OvertakenError, is_long, saving_in_turns, trying_in_turns
from app.service.intake.plausibility import check_import
from app.service.intake.repeated_reports import without_repeats
from app.service.intake.reported_log import save_reported_log
from app.service.intake.source_state import IMPORTS
from app.service.intake.ticket import NO_TICKET, Ticket
from app.sources.collector import Delivery
from app.sources.files.json_sheet import records_sheet
from app.sources.files.reader import FileReader
from app.sources.notes import summed_up
from app.sources.settings import ReadOptions
from app.sources.table_reader import Intake
from app.store.readings.layout import check_common_grid
from app.store.readings.revisions import Saved
from app.store.readings.series import save_air, save_scans
from app.store.warehouses import check_name, input_revisions, register
from app.wording.messages import Joined, Message, Term
from app.wording.schema import Coded, Spoken

ATTEMPTS = 3  # of a long import


class WarehouseImport(BaseModel):
    warehouse: str
    grid: tuple[int, int, int] | None = Field(description="Rows, columns and layers of most of its scans")
    readings: int = Field(description="Grain temperatures, faulty ones included")
    scans: Saved
    air: Saved
    log_changes: int = Field(description="Moisture samples and periods that were added, corrected or taken back")
    first: datetime | None
    last: datetime | None


class ImportReport(BaseModel):
    warehouses: list[WarehouseImport]
    notes: list[Spoken] = Field(description="What was left out or assumed")
    dry_run: bool = Field(description="If true, nothing was stored")

    @computed_field(description="The same notes, in their order")  # type: ignore[prop-decorator]
    @property
    def coded_notes(self) -> list[Coded]:
        return list(map(Coded.of, self.notes))


Arrival = dict[str, int]  # each warehouse's input revision when an import arrived


def arrival(depot: Depot) -> Arrival:
    """Readings that come after this moment are newer than a long import's, however long that waits or works."""
    with depot.store.read() as connection:
        return input_revisions(connection)


def import_paths(depot: Depot, paths: Sequence[Path], options: ReadOptions, *, dry_run: bool = False) -> ImportReport:
    return _import(depot, options, lambda reader: reader.read_paths(paths), dry_run, None)


def import_upload(
    depot: Depot,
    path: Path,
    name: str,
    options: ReadOptions,
    *,
    dry_run: bool = False,
    arrived: Arrival | None = None,
    ticket: Ticket = NO_TICKET,
) -> ImportReport:
    """Messages call the file `name`."""
    return _import(depot, options, lambda reader: reader.read_file(path, name), dry_run, arrived, ticket)


def import_records(
    depot: Depot, records: object, options: ReadOptions, *, arrived: Arrival | None = None
) -> ImportReport:
    """Records with the keys that a file's columns would have, as `records_sheet` takes them."""
    return _import(
        depot, options, lambda reader: reader.read_sheet(records_sheet(records), Term("request")), False, arrived
    )


def save_delivery(
    connection: sa.Connection, warehouse_id: str, delivery: Delivery, source: str, *, all_periods: bool = False
) -> WarehouseImport:
    """`source` owns the log entries; with `all_periods`, those that it no longer has are taken back."""
    if delivery.placing:
        register(connection, warehouse_id)
        delivery = keep_places(connection, warehouse_id, delivery, source)
    scans = sum((save_scans(connection, warehouse_id, group) for group in delivery.scans), Saved())
    air = save_air(connection, warehouse_id, delivery.air)
    changes = save_reported_log(connection, warehouse_id, delivery, source, all_periods=all_periods)
    return _summary(warehouse_id, delivery, scans, air, changes)


def _summary(warehouse_id: str, delivery: Delivery, scans: Saved, air: Saved, changes: int) -> WarehouseImport:
    ends = [
        to_datetime(time) for series in (*delivery.scans, delivery.air) if len(series) for time in series.times[[0, -1]]
    ]
    return WarehouseImport(
        warehouse=warehouse_id,
        grid=max(delivery.scans, key=len).grid if delivery.scans else None,
        readings=sum(int((~np.isnan(group.temperatures_c)).sum()) for group in delivery.scans),
        scans=scans,
        air=air,
        log_changes=changes,
        first=min(ends, default=None),
        last=max(ends, default=None),
    )


def new_intake(depot: Depot, options: ReadOptions, check: Callable[[str], object] = check_name) -> Intake:
    stored = cache(partial(stored_house, depot.store.read))
    return Intake(options, depot.zone, check, known=set(depot.warehouses()), stored=stored)


def _import(
    depot: Depot,
    options: ReadOptions,
    read: Callable[[FileReader], None],
    dry_run: bool,
    arrived: Arrival | None,
    ticket: Ticket = NO_TICKET,
) -> ImportReport:
    ticket.stop_if_cancelled()
    if options.warehouse is not None:
        check_name(options.warehouse)
    arrived = arrival(depot) if arrived is None else arrived
    reader = FileReader(new_intake(depot, options))
    read(reader)
    ticket.stop_if_cancelled()
    deliveries = reader.finish()
    if not deliveries:
        causes = summed_up(reader.notes)[:10] or [Message("no_readings", "there are no readings")]
        raise InputError(Message("nothing_to_store", "{causes}", causes=Joined(causes, "; ")))
    notes = [*summed_up(reader.notes), *check_import(depot, deliveries, reader.intake.options)]
    for name, delivery in deliveries.items():
        boxes = [group.grid for group in delivery.scans]
        if boxes:
            check_common_grid(name, max(boxes, key=max), boxes)
    if is_long(deliveries):
        saved = _store_long(depot, deliveries, dry_run, arrived, ticket)
    else:
        with depot.store.write() as connection:
            saved = [save_delivery(connection, name, delivery, IMPORTS) for name, delivery in deliveries.items()]
            _settle(connection, dry_run, ticket)
    return ImportReport(warehouses=saved, notes=notes, dry_run=dry_run)


def _settle(connection: sa.Connection, dry_run: bool, ticket: Ticket) -> None:
    """The last step of the transaction that makes the readings show."""
    if dry_run:
        connection.rollback()
    else:
        ticket.take_to_commit()


def _store_long(
    depot: Depot, deliveries: dict[str, Delivery], dry_run: bool, arrived: Arrival, ticket: Ticket
) -> list[WarehouseImport]:
    with depot.store.read() as connection:
        reports = {name: without_repeats(connection, name, each) for name, each in deliveries.items()}
    for _ in range(ATTEMPTS):
        turns = trying_in_turns(depot, deliveries) if dry_run else saving_in_turns(depot, deliveries, arrived, ticket)
        try:
            with turns as (connection, counts):
                changes = {name: save_reported_log(connection, name, each, IMPORTS) for name, each in reports.items()}
                _settle(connection, dry_run, ticket)
        except OvertakenError as error:
            deliveries = error.moved
        else:
            return [_summary(name, each, *counts[name], changes[name]) for name, each in deliveries.items()]
    raise ConflictError(
        Message(
            "import_overtaken",
            "other imports kept adding cables to the same warehouse, so nothing was stored; run it again",
        )
    )
