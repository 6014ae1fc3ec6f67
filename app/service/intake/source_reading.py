"""Reads a span of a source's rows, for pulls and for checks. Rows that cannot be used are skipped and counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, time

from app.errors import InputError
from app.service.depot import Depot
from app.service.intake.imports import new_intake
from app.service.intake.source_pace import full_hour
from app.sources.collector import Delivery
from app.sources.database.mysql import Batch, MySqlTable
from app.sources.database.row_time import Part
from app.sources.database.settings import SourceSettings
from app.sources.limits import FUTURE_ALLOWANCE
from app.sources.table_reader import TableReader
from app.sources.times import EARLIEST
from app.sources.topics import TOPICS, Unplaced
from app.store.warehouses import check_name
from app.wording.messages import Message

EXAMPLES = 5
EVERY_WAREHOUSE = "(all)"


@dataclass
class Reading:
    deliveries: dict[str, Delivery] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)  # rows, by hour
    reasons: list[Message] = field(default_factory=list)  # a few of them
    remarks: list[Message] = field(default_factory=list)
    unplaced: dict[str, set[Unplaced]] = field(default_factory=lambda: defaultdict(set))  # by hour

    @property
    def has_values(self) -> bool:
        return any(delivery.has_values for delivery in self.deliveries.values())


def believable_span(source: SourceSettings, table: MySqlTable) -> tuple[datetime, datetime]:
    """On the source's own clock; it ends on a full hour."""
    since = max(datetime.combine(source.since, time()), EARLIEST) if source.since else EARLIEST
    return since, full_hour(table.now()) + FUTURE_ALLOWANCE


def read_span(depot: Depot, source: SourceSettings, table: MySqlTable, since: datetime, until: datetime) -> Reading:
    return _read(depot, source, table, table.frames(since, until), since)


def read_periods(depot: Depot, source: SourceSettings, table: MySqlTable, since: datetime) -> Reading:
    return _read(depot, source, table, table.periods(since), since)


def read_undated(
    depot: Depot, source: SourceSettings, table: MySqlTable, until: datetime, part: Part
) -> Counter[Unplaced]:
    """How many of the rows without a usable time tell of gas, handling or rain."""
    found = Counter[Unplaced]()
    if meanings := table.header.place.keys() & TOPICS.keys():
        reader = _reader(depot, source, table)
        for frame, counts in table.undated_reports(until, part, meanings):
            for line, unplaced in reader.read(frame).unplaced:
                found[unplaced] += int(counts[line])
    return found


def _reader(depot: Depot, source: SourceSettings, table: MySqlTable) -> TableReader:
    if source.all_warehouses and table.header.shape:
        raise InputError(
            Message(
                "grain_for_all_warehouses",
                "all_warehouses is for air readings and log entries, not for grain temperatures",
            )
        )
    options = source.model_copy(update={"warehouse": EVERY_WAREHOUSE}) if source.all_warehouses else source
    return TableReader(new_intake(depot, options, _check_decoded_name), table.header)


def _read(
    depot: Depot, source: SourceSettings, table: MySqlTable, batches: Iterable[Batch], since: datetime
) -> Reading:
    reader, reading = _reader(depot, source, table), Reading()
    intake = reader.intake
    for frame, hours in batches:
        rows = reader.read(frame)
        skipped = rows.refused | rows.left
        reading.skipped.update(hours[line] for line in skipped)
        reading.reasons += [reason.at(f"{hours[line]}h") for line, reason in list(skipped.items())[:EXAMPLES]]
        for line, unplaced in rows.unplaced:
            reading.unplaced[hours[line]].add(unplaced)
    reader.check_one_warehouse()
    reading.deliveries = intake.collector.finish()
    reading.skipped.update(f"{since:%Y-%m-%d %H}" for _ in intake.collector.oversized)
    reading.reasons = [*intake.collector.oversized, *reading.reasons][:EXAMPLES]
    reading.remarks = sorted(reader.points.remarks)
    return reading


def _check_decoded_name(name: str) -> None:
    if "?" in name or "\ufffd" in name:  # what MySQL and Python put for bytes that they cannot decode
        raise InputError(
            Message(
                "name_undecodable",
                "the warehouse {name!r} cannot be decoded; state the source's charset, or rename it",
                name=name[:80],
            )
        )
    check_name(name)
