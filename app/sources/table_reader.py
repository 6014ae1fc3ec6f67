"""The one path from a table's rows, wherever they come from, to scans, air readings and log entries."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np
import polars as pl

from app.errors import InputError
from app.grain.arrays import Flags, Floats, Integers, Times
from app.grain.clock import to_datetime, to_datetime64
from app.sources.air_values import read_air_values
from app.sources.cables.mentions import StoredHouse
from app.sources.cells import SUMMARY_WORDS, excerpt
from app.sources.collector import Collector, air_claims
from app.sources.headers import AIR, Header
from app.sources.limits import FUTURE_ALLOWANCE
from app.sources.log_rows import StateColumn, long_over, object_to_unreadable, read_ends, read_state_columns
from app.sources.rows import LINE, Rows
from app.sources.settings import RUNS, ReadOptions
from app.sources.shapes import PointReader
from app.sources.times import EARLIEST, TimeReader
from app.sources.topics import TOPICS, Unplaced
from app.wording.messages import Joined, Message

PLANNED_AHEAD = timedelta(days=730)
OVERFLOW = "overflow"  # a frame's optional column for what lies beyond the header's last
STANDING_MOISTURE = "standing_moisture"  # the last sample, repeated beside each scan or air reading
_SUMMARY = rf"(?i)^\W*({SUMMARY_WORDS})"


@dataclass
class Intake:
    """What the tables of one import or pull share."""

    options: ReadOptions
    depot_zone: tzinfo
    check_name: Callable[[str], object]  # raises InputError for what cannot be a warehouse's name
    allow_future: bool = False
    known: set[str] = field(default_factory=set)  # warehouses, stored or met so far
    stored: Callable[[str], StoredHouse] = lambda _: StoredHouse()
    collector: Collector = field(init=False)

    def __post_init__(self) -> None:
        self.collector = Collector(self.options, self.stored)
        self._spellings = {_as_it_looks(name): name for name in self.known}

    def spelling(self, name: str) -> str:
        """A name that looks like a known one is that one."""
        if name and self._spellings.setdefault(_as_it_looks(name), name) == name and name not in self.known:
            self.known.add(name)
        return name if not name or name in self.known else self._spellings[_as_it_looks(name)]


def _as_it_looks(name: str) -> str:
    """Without full-width forms, odd spaces and invisible characters."""
    plain = unicodedata.normalize("NFKC", name)
    return "".join(character for character in plain if unicodedata.category(character) != "Cf")


class TableReader:
    def __init__(
        self, intake: Intake, header: Header, *, from_workbook: bool = False, zone: tzinfo | None = None
    ) -> None:
        """`zone` is the one that the table itself states."""
        self._from_workbook = from_workbook
        self.intake, self.header, self.options = intake, header, intake.options
        self.points = PointReader(self.options, intake.collector.mentions, intake.stored)
        self._times = TimeReader(self.options.zone or zone or intake.depot_zone, self.options.date_order)
        self._names_in_table: set[str] = set()

    def read(self, frame: pl.DataFrame) -> Rows:
        """Collects the usable rows, and returns the reasons for the others."""
        rows, collector = Rows(frame, self.header), self.intake.collector
        times = self._read_times(rows)
        names, house = self._read_warehouses(rows)
        columns = read_state_columns(rows, self.options)
        if columns or self.options.period:
            self._note_unplaced(rows, columns, times, [names[code] for code in house])
        if not rows.usable.any():
            return rows
        keys, placed = collector.keys(names, house, times), rows.usable.copy()
        if OVERFLOW in frame.columns:
            extra = (frame[OVERFLOW].str.strip_chars() != "").fill_null(False).to_numpy()
            rows.refuse(
                extra,
                Message("too_many_cells", "there are more cells than column names (a decimal comma without quotes?)"),
            )
        for meaning, column in columns.items():  # these count even if the rest of their row is unusable
            object_to_unreadable(rows, meaning, column)
            collector.add_unreadable(meaning, keys[placed & column.unknown])
        if columns:
            collector.add_series(keys, {meaning: column.values for meaning, column in columns.items()}, placed)
        series = self._read_series(rows, beside_states=bool(columns))
        points = self.points.read(rows, names, house) if self.header.shape else None
        if kind := self.options.period:
            ends = read_ends(rows, times, self._times, kind)
            for at in np.flatnonzero(rows.usable):
                collector.deliveries[names[house[at]]].periods.append((kind, to_datetime(times[at]), ends[at]))
        if points:
            rows.claims = collector.add_points(keys, points, rows.usable)
        elif series.keys() & AIR:
            rows.claims = air_claims(keys, series, rows.usable)
        if series:
            collector.add_series(keys, series, rows.usable)
        if points or series.keys() & AIR:
            collector.add_unreadable("scan" if points else "air", keys[placed & ~rows.usable])
        return rows

    def check_one_warehouse(self) -> None:
        if self.options.warehouse is not None and len(self._names_in_table) > 1:
            first, second = sorted(self._names_in_table)[:2]
            raise InputError(
                Message(
                    "several_warehouses",
                    "it holds several warehouses, such as {first!r} and {second!r}, which {option} would mix up",
                    first=first,
                    second=second,
                    option=self.options.hint("warehouse", self.options.warehouse),
                )
            )

    def _read_times(self, rows: Rows) -> Times:
        cells = rows.text("time")
        if rows.has("date"):
            day = rows.text("date").str.replace(r"[ T]00:00(:00)?$", "")
            cells = cells.zip_with(~cells.str.contains(r"^(上午|下午)?\s*\d{1,2}[:：时点]"), day + " " + cells)
        times = self._times.read(cells)
        if (untimed := np.isnat(times)).any():
            self._sort_out_untimed(rows, cells, untimed)
        placeholder = times < np.datetime64(EARLIEST)
        rows.leave(
            placeholder,
            lambda at: Message("time_is_placeholder", "the time {text!r} is a placeholder", text=excerpt(cells[at])),
        )
        if not self.intake.allow_future:
            is_plannable = self.options.period not in (None, *RUNS)
            future = times > to_datetime64(datetime.now(UTC) + (PLANNED_AHEAD if is_plannable else FUTURE_ALLOWANCE))
            rows.leave(
                future,
                lambda at: Message("time_in_future", "the time {text!r} lies in the future", text=excerpt(cells[at])),
            )
        return times

    def _sort_out_untimed(self, rows: Rows, cells: pl.Series, untimed: Flags) -> None:
        """Blank rows, notes, units and totals are passed over; readings without a time are wrong."""
        place, time_column = self.header.place, str(self.header.place["time"])
        labels = {place.get(meaning) for meaning in ("warehouse", "time", "date")}
        readings = [str(index) for index in self.header.used if index not in labels]
        everything = pl.exclude(LINE)
        blank, valued, summary, repeated = (
            rows.frame.select(
                blank=pl.all_horizontal(everything.str.strip_chars().fill_null("") == ""),
                valued=pl.any_horizontal(pl.col(readings).str.contains(r"^\s*[-+]?\d|^[[:xdigit:]]{4,}$")),
                summary=pl.any_horizontal(everything.str.contains(_SUMMARY)),
                repeated=pl.col(time_column) == self.header.names[place["time"]],
            )
            .fill_null(False)
            .to_numpy()
            .T
        )
        rows.usable[blank] = False
        dated = cells.str.contains(r"^\d{1,4}\D\d").fill_null(False).to_numpy()
        no_readings = Message("row_without_readings", "it holds no readings")
        rows.leave(untimed & ~dated & (~valued | summary | repeated), lambda _: no_readings)

        def reason(at: int) -> Message:
            if cells[at] is None:
                return Message("time_missing", "the time is missing")
            text = excerpt(cells[at])
            if self._times.is_ambiguous(cells[at]) and self.options.offers("date_order"):
                either = Joined(sorted({self.options.hint("date_order", order) for order in ("dmy", "mdy")}), " or ")
                return Message(
                    "date_ambiguous",
                    "the date {text!r} could have the day or the month first: give {options}",
                    text=text,
                    options=either,
                )
            return Message(
                "time_unreadable", "the time {text!r} cannot be read; write it as 2025-05-01 14:00:00", text=text
            )

        rows.refuse(untimed, reason)

    def _read_warehouses(self, rows: Rows) -> tuple[list[str], Integers]:
        """The names, and each row's place among them."""
        cells = rows.text("warehouse") if rows.has("warehouse") else pl.Series([None], dtype=pl.String)
        cells = cells.str.strip_chars(" \x00").fill_null("")
        stated = cells.unique(maintain_order=True)
        house = np.broadcast_to(cells.cast(pl.Enum(stated)).to_physical().to_numpy(), len(rows.frame)).astype(np.int64)
        texts = [unicodedata.normalize("NFC", text) for text in stated]
        used = np.unique(house[rows.usable]).tolist()
        self._names_in_table.update(filter(None, (_as_it_looks(texts[code]) for code in used)))
        override = self.options.warehouse
        names = [self.options.rename.get(text, text) if override is None else override for text in texts]
        for code in sorted(used, key=lambda code: names[code] != _as_it_looks(names[code])):  # plain ones first
            names[code] = self.intake.spelling(names[code]) if override is None else override
        faults = {code: fault for code, name in enumerate(names) if (fault := self._name_fault(name))}
        rows.refuse(np.isin(np.arange(len(names)), list(faults))[house], lambda at: faults[house[at]])
        return names, house

    def _note_unplaced(self, rows: Rows, columns: dict[str, StateColumn], times: Times, names: list[str]) -> None:
        alarms = {meaning: column.alarming for meaning, column in columns.items()}
        if self.options.period:
            alarms[self.options.period] = ~long_over(rows, self._times)
        lost = {TOPICS[meaning]: np.zeros(len(names), bool) for meaning in alarms if meaning in TOPICS}
        for meaning in alarms.keys() & TOPICS:
            lost[TOPICS[meaning]] |= alarms[meaning] & ~rows.usable
        for topic, flags in lost.items():
            for at in np.flatnonzero(flags & ~self._holds_no_report(rows)).tolist() if flags.any() else ():
                warehouse = None if self._name_fault(names[at]) else names[at]
                is_forecast = topic == "rain" and times[at] >= np.datetime64(EARLIEST)
                rows.note_unplaced(at, Unplaced(topic, warehouse), refuse=not is_forecast)

    def _holds_no_report(self, rows: Rows) -> Flags:
        """Blank rows, totals, repeated headers, and notes or units that fill one cell alone."""
        cells = pl.col(str(index) for index in self.header.used)
        filled = pl.sum_horizontal(cells.str.strip_chars().fill_null("") != "")
        warehouse = pl.col(str(self.header.place["warehouse"])) if rows.has("warehouse") else pl.lit(None, pl.String)
        named = warehouse.str.strip_chars().is_in([*self.intake.known, *self.options.rename]).fill_null(False)
        repeated = pl.col(str(self.header.place["time"])) == self.header.names[self.header.place["time"]]
        total = pl.any_horizontal(cells.str.contains(_SUMMARY)) | repeated
        lone = (filled == 0) | ((filled == 1) & ~named & rows.has("warehouse") & warehouse.is_not_null())
        return np.asarray(rows.frame.select(total.fill_null(False) | lone).to_series().to_numpy())

    def _name_fault(self, name: str) -> Message | None:
        if not name:
            hint = self.options.hint("warehouse", "ID")
            return Message("warehouse_missing", "the warehouse is missing; fill it in, or give {option}", option=hint)
        try:
            self.intake.check_name(name)
        except InputError as error:
            return error.message
        return None

    def _read_series(self, rows: Rows, beside_states: bool) -> dict[str, Floats]:
        series = read_air_values(rows, self.options, from_workbook=self._from_workbook)
        if rows.has("moisture"):
            moisture = series["moisture"] = rows.numbers("moisture")
            moisture[np.isin(moisture, self.options.fault_values)] = np.nan
            impossible = (moisture < 5) | (moisture > 40)
            if self.header.shape or beside_states or len(series) > 1:
                series[STANDING_MOISTURE] = np.where(impossible, np.nan, series.pop("moisture"))
            else:
                rows.refuse(
                    impossible,
                    lambda at: Message(
                        "moisture_impossible", "the moisture {value:g} is not between 5 and 40 %", value=moisture[at]
                    ),
                )
        return series
