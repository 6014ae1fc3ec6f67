"""Reads the hours of a source whose rows have changed.

A checksum of each hour's rows is stored with what was read from them, and an hour is read whenever its checksum is
new. So late rows, corrections and an interrupted pull need no handling of their own.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from app.service.intake.pulling.cursor import Saver, note_name
from app.service.intake.reported_log import drop_vanished_states
from app.service.intake.source_reading import Reading, believable_span, read_span
from app.sources.database.mysql import HOUR, Hour, MySqlTable
from app.sources.times import EARLIEST
from app.sources.topics import Unplaced
from app.store.notes import note_names, read_note, write_note
from app.store.reported_states import Reread, drop_unreadable

WEEK = timedelta(days=7)  # the checksums of each are kept in one note
ONE_HOUR = timedelta(hours=1)
CHUNK_BYTES = 4_000_000
CHUNK_READINGS = 5_000  # stored in one transaction, for which a keeper's entry may have to wait
_UNREAD = ["", 0]  # in place of an hour's checksum and skipped rows


class Checksums:
    def __init__(self, saver: Saver, table: MySqlTable) -> None:
        self.saver, self.table = saver, table
        self.depot, self.name, self.source, self.cursor = saver.depot, saver.name, saver.source, saver.cursor
        self._first_row: datetime | None = None  # asked for only when it is needed

    def check(self, since: datetime, until: datetime) -> list[Hour]:
        """Reads whatever has changed in between, and returns the hours that have rows."""
        hours, by_week = self.table.hours(since, until), defaultdict(list)
        for hour in hours:
            by_week[_week_of(hour.start)].append(hour)
        if hours:
            self.cursor.first_hour = min(hours[0].start, self.cursor.first_hour or until)
        first, last = _week_of(since), _week_of(until - ONE_HOUR)
        with self.depot.store.read() as connection:
            noted = {name.rpartition(":")[2] for name in note_names(connection, note_name(self.name, ""))}
        for week in sorted(week for week in {*by_week, *noted} if first <= week <= last):
            self._check_week(week, by_week[week], since, until)
        return hours

    def _check_week(self, week: str, hours: list[Hour], since: datetime, until: datetime) -> None:
        """Only its part between these times, of which these hours have rows."""
        cursor, week_note = self.cursor, note_name(self.name, week)
        with self.depot.store.read() as connection:
            note = read_note(connection, week_note) or {"hours": {}}
        # An hour's checksum and skipped rows. One read with other settings is kept without them, to be read again.
        is_current = note.get("options") == cursor.options
        done: dict[str, Any] = note["hours"] if is_current else dict.fromkeys(note["hours"], _UNREAD)

        def save(reading: Reading, first: str, last: str) -> None:
            times = _hour_start(first), _hour_start(last) + ONE_HOUR, self._first_kept_row()
            with self.saver.saving(reading) as connection:
                span = Reread(*(_in_utc(self.table, time) for time in times))
                drop_vanished_states(connection, self.name, span, self.saver.by_warehouse(reading))
                write_note(connection, week_note, {"options": cursor.options, "hours": done})

        most_rows = (
            math.inf if self.table.header.shape == "point" else CHUNK_READINGS / max(len(self.saver.shared_by), 1)
        )
        for chunk in _chunks(hours, lambda hour: done.get(hour.name, _UNREAD)[0] == hour.checksum, most_rows):
            reading = read_span(self.depot, self.source, self.table, chunk[0].start, chunk[-1].start + ONE_HOUR)
            for hour in chunk:
                done[hour.name] = [hour.checksum, reading.skipped[hour.name]]
                self._note_unplaced(hour.name, reading.unplaced[hour.name])
            save(reading, chunk[0].name, chunk[-1].name)
        vanished = [name for name in done.keys() - {hour.name for hour in hours} if since <= _hour_start(name) < until]
        purged = [name for name in vanished if _hour_start(name) + ONE_HOUR <= self._first_kept_row()]
        for name in sorted({*vanished} - {*purged}):
            del done[name]
            self._note_unplaced(name, ())
            save(Reading(), name, name)
        if any(done[name] != _UNREAD for name in purged):  # still noted, in case the table is filled again without them
            done |= dict.fromkeys(purged, _UNREAD)
            with self.depot.store.write() as connection:
                write_note(connection, week_note, {"options": cursor.options, "hours": done})
        cursor.skipped.pop(week, None)
        if skipped := sum(count for _, count in done.values()):
            cursor.skipped[week] = skipped

    def _note_unplaced(self, hour: str, found: Collection[Unplaced]) -> None:
        self.cursor.note_lasting(hour, found)
        if any(unplaced.topic == "rain" for unplaced in found):
            rained_at = min(_in_utc(self.table, _hour_start(hour) + ONE_HOUR), datetime.now(UTC))
            self.cursor.unplaced_rain_at = max(rained_at, self.cursor.unplaced_rain_at or rained_at)

    def _first_kept_row(self) -> datetime:
        """What the table had before this was purged, not taken back."""
        if self._first_row is None:
            since, until = believable_span(self.source, self.table)
            hint = self.cursor.first_hour  # a search of the whole table may have to sort it
            ends = [min(hint + ONE_HOUR, until), min(hint + WEEK, until), until] if hint else [until]
            self.cursor.first_hour = next(filter(None, (self.table.edge("first", since, end) for end in ends)), None)
            self._first_row = self.cursor.first_hour or until
        return self._first_row

    def drop_purged_doubts(self) -> None:
        """Deleting a row that cannot be read settles it, even if it was the table's first."""
        if first_row := self._first_row:  # otherwise no row has changed or gone
            unplaced = self.cursor.unplaced
            self.cursor.unplaced = {hour: rows for hour, rows in unplaced.items() if hour >= f"{first_row:{HOUR}}"}
            with self.depot.store.write() as connection:
                drop_unreadable(connection, self.name, _in_utc(self.table, first_row))


def _chunks(hours: list[Hour], is_done: Callable[[Hour], bool], most_rows: float) -> Iterator[list[Hour]]:
    """Runs of hours to read, each of a bounded size."""
    chunk: list[Hour] = []
    for hour in hours:
        size_bytes, rows = sum(part.size_bytes for part in (*chunk, hour)), sum(part.rows for part in (*chunk, hour))
        if chunk and (is_done(hour) or size_bytes > CHUNK_BYTES or rows > most_rows):
            yield chunk
            chunk = []
        if not is_done(hour):
            chunk.append(hour)
    if chunk:
        yield chunk


def _hour_start(name: str) -> datetime:
    return datetime.strptime(name, HOUR)


def _week_of(moment: datetime) -> str:
    return str((EARLIEST + (moment - EARLIEST) // WEEK * WEEK).date())


def _in_utc(table: MySqlTable, on_its_clock: datetime) -> datetime:
    return on_its_clock.replace(tzinfo=table.zone).astimezone(UTC)
