"""Log entries that a source keeps up to date.

What a keeper has corrected or withdrawn stays so, unless the source then tells of more gas than it had before.
"""

import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from app.grain.arrays import Floats, Times
from app.grain.clock import to_datetime
from app.grain.log import ENTRY, GAS_LINGERS, SEALED, LogEntry, MoistureSample, Sealing, start_of
from app.store.log import SOURCE_AUTHOR, LogRecord, add_entries, add_entry, withdraw
from app.store.pages import as_dicts
from app.store.reported_states import ON, Feed, State, drop_feed, last_time, load_states, save_states
from app.store.tables import log_entries
from app.store.warehouses import register

Spans = dict[datetime, datetime | None]  # the end of each period, by its start
FOR_EVER = datetime.max.replace(tzinfo=UTC)
LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
_LOGGED_AS = {"headspace_fan_run": {"kind": "fan_run", "mode": "heat_dissipation"}}


class SourceLog:
    """One source's entries of one kind for one warehouse, known by their start."""

    def __init__(self, connection: sa.Connection, warehouse_id: str, source: str, kind: str) -> None:
        register(connection, warehouse_id)
        self._connection, self._warehouse_id, self._kind = connection, warehouse_id, kind
        self._feed = Feed.of(warehouse_id, source, kind)
        self._author = SOURCE_AUTHOR + self._feed.source
        self._key = f"{hashlib.sha256(source.encode()).hexdigest()[:16]}:{kind}"
        self.changes = 0
        self._new: list[tuple[LogEntry, bool]] = []  # entered together, since a file may have thousands
        self._said: dict[datetime, LogRecord] = {}  # the source's last word, even where a keeper overruled it
        self._overruled: dict[datetime, LogRecord] = {}  # the record that the keeper corrected or withdrew
        self._planned_ends: set[datetime | None] = set()  # giving one of these again confirms nothing
        query = log_entries.select().filter_by(warehouse_id=warehouse_id, source_key=self._key).order_by("id")
        for row in as_dicts(connection.execute(query)):
            record = LogRecord.model_validate(row)
            start = start_of(record.entry)
            if record.end_unconfirmed:
                self._planned_ends.add(getattr(record.entry, "end", None))
            if record.withdrawn_by is None:
                self._overruled.pop(start, None)
            elif record.withdrawn_by != self._author:
                self._overruled[start] = record
            if record.withdrawn_by == self._author and start not in self._overruled:
                self._said.pop(start, None)
            else:
                self._said[start] = record

    def put_samples(self, times: Times, moisture_pct: Floats, *, only_changes: bool) -> None:
        """With `only_changes`, a value that merely repeats the one before is no new sample."""
        earlier = [start for start in self._said if start < to_datetime(times[0])]
        sample = self._said[max(earlier)].entry if earlier else None
        previous = sample.moisture_pct if isinstance(sample, MoistureSample) else None
        for time, value in zip(map(to_datetime, times), moisture_pct.tolist(), strict=True):
            if not only_changes or value != previous or time in self._said:
                self._put(time=time, moisture_pct=value)
            previous = value
        self._enter_new()

    def put_periods(self, spans: Spans, *, complete: bool = False) -> None:
        """A `complete` list also takes back what it lacks, except finished periods before it: sources purge those."""
        known, now = self._spans(), datetime.now(UTC)
        for start, end in spans.items():
            self._put(start=start, end=end, unconfirmed=end in self._planned_ends)
        self._enter_new()
        added = {start: end for start, end in spans.items() if start not in known and start <= now}
        for start in known.keys() - spans.keys() if complete else ():
            end = None if self._said[start].end_unconfirmed else known[start]
            moved = any(other < (end or FOR_EVER) and start < (until or FOR_EVER) for other, until in added.items())
            if self._kind in SEALED and start <= now and now - GAS_LINGERS < (end or now) and not moved:
                if known[start] is None:  # a row that is gone does not show that the gas is
                    self._put(start=start, end=now.replace(microsecond=0), unconfirmed=True)
            elif end is None or moved or (spans and start > min(spans)):
                self._take_back(start)

    def put_states(self, reported: Mapping[datetime, State]) -> None:
        were_on = self._times_on(load_states(self._connection, self._feed, min(reported), max(reported)))
        if save_states(self._connection, self._feed, reported):
            self.follow_states(min(reported), were_on)

    def follow_states(self, changed_from: datetime, were_on: frozenset[datetime] = frozenset()) -> None:
        """Works the periods out anew. One runs from an "on" to the next "off"."""
        since = last_time(self._connection, self._feed, "off", changed_from) or LONG_AGO
        states = load_states(self._connection, self._feed, since)
        spans: Spans = {}
        running, aired_at, now = None, FOR_EVER, datetime.now(UTC).replace(microsecond=0)
        for time, state in states.items():
            if state in ON and (running is None or time > aired_at):
                if running:
                    spans[running] = time
                running, aired_at = time, self._declared_over(time)
            if running and state != "unreadable":
                spans[running] = None if state in ON else spans.get(running) or time
            if running and state == "off":
                spans[running], running = max(min(time, now), running), None  # its clock may be a moment ahead
        for start, end in spans.items():
            self._put(start=start, end=end, unconfirmed=start == running)
        self._enter_new()
        for start in (self._said.keys() & (were_on | self._times_on(states))) - spans.keys():
            self._take_back(start)

    def hand_over_to(self, renamed: "SourceLog") -> None:
        """Takes everything back. The source has given it anew under another name, but not which ends were plans."""
        for start, record in self._said.items():
            if record.end_unconfirmed and (again := renamed._said.get(start)) and again.entry == record.entry:
                renamed._correct(again, again.entry, unconfirmed=True)
        drop_feed(self._connection, self._feed)
        for start in list(self._said):
            self._take_back(start)

    @staticmethod
    def _times_on(states: Mapping[datetime, State]) -> frozenset[datetime]:
        return frozenset(time for time, state in states.items() if state in ON)

    def _declared_over(self, start: datetime) -> datetime:
        """When a keeper said that this sealing was over, or had never been. An "on" after that is another one."""
        record = self._overruled.get(start)
        if self._kind not in SEALED or record is None or record.withdrawn_at is None:
            return FOR_EVER
        later = log_entries.select().filter_by(warehouse_id=self._warehouse_id)
        overruled_at, end = record.withdrawn_at, None
        while row := self._connection.execute(later.filter_by(corrects_id=record.id)).mappings().first():
            record = LogRecord.model_validate(dict(row))
            end = getattr(record.entry, "end", None)
        return min(overruled_at, end or FOR_EVER)

    def _spans(self) -> Spans:
        return {start: getattr(record.entry, "end", None) for start, record in self._said.items()}

    def _put(self, *, unconfirmed: bool = False, **stated: Any) -> None:
        entry = ENTRY.validate_python({"kind": self._kind, **_LOGGED_AS.get(self._kind, {}), **stated})
        start = start_of(entry).astimezone(UTC)
        old = self._said.get(start)
        if old is None:
            self._new.append((entry, unconfirmed))
        elif old.entry != entry:
            self._correct(old, entry, unconfirmed)

    def _correct(self, old: LogRecord, entry: LogEntry, unconfirmed: bool) -> None:
        start = start_of(entry)
        corrects_id = None if start in self._overruled else old.id
        if isinstance(entry, Sealing) and self._outlasts(entry.end, old):
            self._overruled.pop(start, None)
        self._said[start] = add_entry(
            self._connection,
            self._warehouse_id,
            entry,
            self._author,
            corrects_id=corrects_id,
            source_key=self._key,
            end_unconfirmed=unconfirmed,
        )
        if start in self._overruled:  # kept only so that the next pull knows what the source last said
            withdraw(self._connection, self._warehouse_id, self._said[start].id, self._author)
        else:
            self.changes += 1

    def _enter_new(self) -> None:
        add_entries(self._connection, self._warehouse_id, self._new, self._author, self._key)
        self.changes, self._new = self.changes + len(self._new), []

    @staticmethod
    def _outlasts(end: datetime | None, old: LogRecord) -> bool:
        """Whether a period that has changed is now said to go on for longer."""
        old_end = getattr(old.entry, "end", None)
        return end is None or end > max(datetime.now(UTC), old_end or LONG_AGO)

    def _take_back(self, start: datetime) -> None:
        if start not in self._overruled:
            withdraw(self._connection, self._warehouse_id, self._said.pop(start).id, self._author)
            self.changes += 1
