"""Reads a table or query of a depot's MySQL. The server sums up each hour, so only changed hours travel."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any, Literal

import polars as pl
import pymysql
from pymysql.constants import FIELD_TYPE

from app.errors import InputError
from app.grain.log import HANDLED, SEALED
from app.sources.database.query import Query, quoted
from app.sources.database.row_time import Form, Part, RowTime, as_time, is_time_of_day
from app.sources.database.session import Session, open_session
from app.sources.database.settings import SourceSettings
from app.sources.headers import no_such_column, understand, unmatched_columns
from app.sources.rows import LINE
from app.sources.times import EARLIEST
from app.sources.topics import TOPICS
from app.wording.messages import Joined, Message

BATCH_BYTES = 4_000_000
HOUR = "%Y-%m-%d %H"
FAST_CLOCK = timedelta(minutes=30)  # no clock that is set to the right zone runs further ahead
_TIME_TYPES = (FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP, FIELD_TYPE.DATE)
_STATEMENT_ERRORS = range(1000, 2000)  # from 2000 on they are the connection's
Batch = tuple[pl.DataFrame, list[str]]  # rows, and a label for each


@dataclass(frozen=True)
class Hour:
    """An hour of the source's own clock that has rows."""

    name: str  # as HOUR
    checksum: str
    size_bytes: int
    rows: int

    @property
    def start(self) -> datetime:
        return datetime.strptime(self.name, HOUR)


class MySqlTable:
    def __init__(self, session: Session, source: SourceSettings, depot_zone: tzinfo) -> None:
        self._session, self._source = session, source
        self._query = Query(source.query) if source.query else None
        no_rows = self._from("FALSE")  # MySQL 5.5 would run a whole query just to name its columns
        self._types = dict(session.columns(f"SELECT * {no_rows if self._accepts(no_rows) else self._from()} LIMIT 0"))
        names = list(self._types)
        self.header = understand(names, source, needs_warehouse=not source.all_warehouses)
        for meaning in sorted(unmatched_columns(self.header, source)):
            cause = no_such_column(meaning, source)
            raise InputError(
                Message(
                    "source_lacks_column", "{cause}; the columns are {columns}", cause=cause, columns=Joined(names[:30])
                )
            )
        self._names = {meaning: names[index] for meaning, index in self.header.place.items()}
        self._time = self._row_time()
        self._inner_time = self._row_time_in_query()
        self._cells = {index: self._as_text(index) for index in self.header.used}
        self.zone = source.zone or depot_zone  # of every time that the methods take and give
        self._depot_zone = depot_zone
        self._moved_by = self._server_behind = timedelta()  # the first is of the rows' time, the second of any moment
        if not source.zone:
            self._show_moments_in(depot_zone)

    def now(self) -> datetime:
        return datetime.now(self.zone).replace(tzinfo=None)

    def last_change(self) -> str | None:
        """Text that differs after any change to the rows, or None if the server cannot tell."""
        may_forbid = not self.header.place.keys().isdisjoint(TOPICS)
        return self._session.last_change(self._source.table, must_be_sure=may_forbid) if self._source.table else None

    def rows_scanned(self) -> int:
        """How many rows the server reads to find those of an hour that has none: next to none with an index."""
        hour, before = self.now() + timedelta(days=2), self._session.rows_read()
        self._ask("SELECT COUNT(*)", self._during(hour, hour + timedelta(hours=1)))
        return self._session.rows_read() - before

    def check_zone(self) -> None:
        """A program may write the depot's own time into a TIMESTAMP that the server takes for another zone's."""
        soon, behind = self.now() + FAST_CLOCK, self._server_behind
        example: datetime | None
        if self._is_sparse_and_grave and behind:  # so few rows show no sign of it, and a sealing must not end early
            example = self.edge("last", EARLIEST, soon + timedelta(days=366)) or self.now()
        elif not (self._moved_by > FAST_CLOCK and (example := self.edge("first", soon, soon + self._moved_by))):
            return
        shown = example - self._moved_by
        own, servers = (self._source.hint("zone", zone) for zone in (str(self._depot_zone), "UTC"))
        raise InputError(
            Message(
                "timestamp_ambiguous",
                "the server's clock is {hours:g} hours off the depot's, so a TIMESTAMP can be read in two ways. A "
                "plain SELECT shows a time such as {shown}. If that is the depot's own time, set {own}. If it stands "
                "for {moved} at the depot, set the server's zone, such as {servers}",
                hours=abs(behind) / timedelta(hours=1),
                shown=f"{shown:%Y-%m-%d %H:%M}",
                own=own,
                moved=f"{shown + behind:%Y-%m-%d %H:%M}",
                servers=servers,
            )
        )

    @property
    def _is_sparse_and_grave(self) -> bool:
        """It tells of gas or handling, and of no readings."""
        meanings = {self._source.period or "", *self.header.place}
        return self.header.shape is None and not meanings.isdisjoint((*SEALED, *HANDLED))

    def edge(self, which: Literal["first", "last"], since: datetime, until: datetime) -> datetime | None:
        """The time of the first or last row in between."""
        order = f"ORDER BY 1 {'ASC' if which == 'first' else 'DESC'} LIMIT 1"
        found = self._ask(f"SELECT {self._time.value}", f"{self._during(since, until)} {order}")
        return next((datetime.fromisoformat(time) for (time,) in found), None)

    def has_more_than(self, rows: int, since: datetime, until: datetime) -> bool:
        """Roughly: where the date has a column of its own, whole days count."""
        return any(self._ask("SELECT 1", self._where(lambda time: time.around(since, until), f"LIMIT {rows}, 1")))

    def count_undated(self, until: datetime, part: Part | None = None) -> int:
        """Rows whose time is missing, unreadable, a placeholder or from `until` on."""
        ((count,),) = self._ask("SELECT COUNT(*)", self._outside(until, part))
        return int(count)

    def has_times_off_their_date(self, until: datetime, part: Part | None = None) -> bool:
        """Whether some of those have a whole time, and only their column of dates is empty or says otherwise."""
        if self._time.form != "mixed":
            return False
        readable = (
            f"NOT {is_time_of_day(self._time.time)} AND {RowTime('text', self._time.time).during(EARLIEST, until)}"
        )
        return any(self._ask("SELECT 1", f"{self._outside(until, part)} AND {readable} LIMIT 1"))

    def stop_going_by_date(self) -> None:
        """Such rows are then read, at the price of the index."""
        if self._time.form == "mixed":
            self._time = replace(self._time, form="text")

    def undated_reports(self, until: datetime, part: Part, meanings: Collection[str]) -> Iterator[Batch]:
        """Those rows' distinct cells of these meanings, with how many rows have them as the label. Others are blank."""
        wanted = {index for meaning, index in self.header.place.items() if meaning in (*meanings, "warehouse")}
        cells = [cell if index in wanted else "NULL" for index, cell in self._cells.items()]
        groups = ", ".join(str(number) for number, index in enumerate(self._cells, 2) if index in wanted)
        return self._batches(["COUNT(*)", *cells], f"{self._outside(until, part)} GROUP BY {groups}")

    def periods(self, since: datetime) -> Iterator[Batch]:
        """Every row, whatever its times say, but for those that are plainly over before `since`."""
        times = self._time.value, as_time(quoted(self._names["end"]))
        over = " AND ".join(f"{time} >= '{EARLIEST}' AND {time} < '{since}'" for time in times)
        return self._batches([self._hour, *self._cells.values()], f"{self._from()} WHERE ({over}) IS NOT TRUE")

    def hours(self, since: datetime, until: datetime) -> list[Hour]:
        cells = ", ".join(f"IFNULL(CAST({quoted(self.header.names[index])} AS BINARY), '~')" for index in self._cells)
        row = f"CONCAT_WS('|', {cells})"
        # Summed, since CRCs that are XORed cancel out when two rows change alike.
        sums = f"COUNT(*), SUM(CRC32({row})), SUM(LENGTH({row}))"
        found = self._ask(
            f"SELECT DATE_FORMAT({self._time.value}, '{HOUR}'), {sums}", f"{self._during(since, until)} GROUP BY 1"
        )
        return [Hour(name, f"{count}:{crc}", int(size), int(count)) for name, count, crc, size in sorted(found)]

    def frames(self, since: datetime, until: datetime) -> Iterator[Batch]:
        """With each row's hour as its label. The span is fetched at once, so `hours` should size it."""
        return self._batches([self._hour, *self._cells.values()], self._during(since, until))

    @property
    def _hour(self) -> str:
        return f"IFNULL(DATE_FORMAT({self._time.value}, '{HOUR}'), '?')"

    def _row_time(self) -> RowTime:
        time, date = self._names["time"], self._names.get("date")
        form: Form = "whole" if self._types[time] in _TIME_TYPES else "text"
        if form == "text" and date and self._types[date] in _TIME_TYPES:
            if self._types[time] == FIELD_TYPE.TIME:
                form = "split"
            elif self._begins_with_times_of_day(time):
                form = "mixed"
        return RowTime(form, quoted(time), quoted(date) if date and form != "whole" else None)

    def _begins_with_times_of_day(self, name: str) -> bool:
        if self._query:  # a sample would have an old server copy all of its rows
            return False
        sample = f"(SELECT NULLIF({quoted(name)}, '') AS time {self._from()} LIMIT 100) AS sample"
        return list(self._ask(f"SELECT MIN({is_time_of_day('time')})", f"FROM {sample}")) == [["1"]]

    def _row_time_in_query(self) -> RowTime | None:
        """None for a table, and for a query that takes no condition on its time."""
        if not self._query:
            return None
        time, date = (self._query.expression(self._names.get(meaning, "")) for meaning in ("time", "date"))
        if not time or (self._time.date and not date):
            return None
        inner = replace(self._time, time=f"({time})", date=self._time.date and f"({date})")
        return inner if self._accepts(self._from(f"FALSE AND {inner.value} IS NULL")) else None

    def _accepts(self, rows: str) -> bool:
        """The server refuses some conditions inside a query, such as one on MAX(time)."""
        try:
            self._ask("SELECT 1", f"{rows} LIMIT 0")
        except pymysql.MySQLError as error:
            if not error.args or error.args[0] not in _STATEMENT_ERRORS:
                raise
            return False
        return True

    def _show_moments_in(self, zone: tzinfo) -> None:
        """A TIMESTAMP is a moment, which the server would show in its own zone. Few servers know zones by name."""
        if moments := [meaning for meaning in ("time", "end") if self._is_moment(meaning)]:
            now = datetime.now(UTC).astimezone(zone)
            standard = timezone((now.utcoffset() or timedelta()) - (now.dst() or timedelta()))
            offset = now.astimezone(standard).isoformat()[-len("+08:00") :]
            self._server_behind = moved_by = self._session.show_times_at(offset)
            for index in (self.header.place[meaning] for meaning in moments):
                self._cells[index] = f"CONCAT({self._cells[index]}, '{offset}')"
            if "time" in moments:
                self.zone, self._moved_by = standard, moved_by

    def _is_moment(self, meaning: str) -> bool:
        if meaning not in self._names:
            return False
        expression = self._query and self._query.expression(self._names[meaning])
        is_unix_time = re.fullmatch(r"FROM_UNIXTIME\s*\([\w`.\s]+(/\s*1000\s*)?\)", expression or "", re.IGNORECASE)
        return self._types[self._names[meaning]] == FIELD_TYPE.TIMESTAMP or bool(is_unix_time)

    def _batches(self, cells: list[str], rows: str) -> Iterator[Batch]:
        batch, size = [], 0
        # Buffered, so that a MyISAM table is free for its writer while the rows travel.
        for row in self._ask(f"SELECT SQL_BUFFER_RESULT {', '.join(cells)}", rows):
            batch.append(row)
            size += sum(len(cell) + 16 for cell in row if cell)
            if size > BATCH_BYTES:
                yield self._frame(batch)
                batch, size = [], 0
        if batch:
            yield self._frame(batch)

    def _frame(self, batch: list[list[Any]]) -> Batch:
        frame = pl.DataFrame(batch, dict.fromkeys(["label", *map(str, self._cells)], pl.String), orient="row")
        return frame.drop("label").with_row_index(LINE), frame["label"].to_list()

    def _as_text(self, index: int) -> str:
        column, place = quoted(self.header.names[index]), self.header.place
        if index == place.get("blob"):
            return f"IF(CHARSET({column}) = 'binary', HEX({column}), {column})"
        if self._source.charset and index == place.get("warehouse"):
            recoded = f"CONVERT(CONVERT(CAST({column} AS BINARY) USING {self._source.charset}) USING utf8mb4)"
            return f"IF(CHARSET({column}) IN ('latin1', 'binary'), {recoded}, CONVERT({column} USING utf8mb4))"
        return column

    def _during(self, since: datetime, until: datetime) -> str:
        return self._where(lambda time: time.during(since, until))

    def _outside(self, until: datetime, part: Part | None) -> str:
        return self._where(lambda time: time.outside(EARLIEST, until, part))

    def _where(self, condition: Callable[[RowTime], str], limit: str = "") -> str:
        if self._inner_time:
            return self._from(condition(self._inner_time), limit)
        return f"{self._from()} WHERE {condition(self._time)} {limit}"

    def _from(self, inner_condition: str | None = None, limit: str = "") -> str:
        if not self._query:
            return f"FROM {quoted(self._source.table or '')} AS source"
        query = self._query.narrowed(inner_condition) if inner_condition else self._query.text
        return f"FROM ({query}\n{limit}) AS source"

    def _ask(self, select: str, rows: str) -> Iterator[list[Any]]:
        return self._session.ask(f"{select} {rows}")


@contextmanager
def open_table(source: SourceSettings, depot_zone: tzinfo) -> Iterator[MySqlTable]:
    with open_session(source) as session:
        yield MySqlTable(session, source, depot_zone)
