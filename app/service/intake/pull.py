"""Pulls the depot's databases.

A checksum of each hour's rows is stored with what was read from them, and an hour is read whenever its checksum is
new. So late rows, corrections and an interrupted pull need no handling of their own. Which hours a pull checks is
decided in source_pace.
"""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from app.errors import GranairError, InputError, UnavailableError
from app.grain.log import SEALED
from app.service.depot import Depot
from app.service.intake.imports import save_delivery
from app.service.intake.reported_log import drop_vanished_states
from app.service.intake.source_pace import REST_A_TIMEOUT, Pace, index_warning, pulls_within
from app.service.intake.source_reading import (
    EVERY_WAREHOUSE,
    Reading,
    believable_span,
    read_periods,
    read_span,
    read_undated,
)
from app.service.intake.source_state import SourceState, save_source_state, settings_digest, source_states
from app.sources.collector import Delivery
from app.sources.database.mysql import HOUR, Hour, MySqlTable, open_table
from app.sources.database.session import SlowQueryError
from app.sources.database.settings import SourceSettings
from app.sources.settings import RUNS
from app.sources.times import EARLIEST
from app.sources.topics import TOPICS, Unplaced
from app.store.notes import note_names, read_note, write_note
from app.store.reported_states import Reread, drop_unreadable
from app.store.source_log import SourceLog
from app.wording.messages import Message
from app.wording.schema import STORED, Spoken

WEEK = timedelta(days=7)  # the checksums of each are kept in one note
ONE_HOUR = timedelta(hours=1)
REVIEW_BUDGET_S = 5.0  # a pull spends this on older rows, and the next one goes on from there
CHUNK_BYTES = 4_000_000
CHUNK_READINGS = 5_000  # stored in one transaction, for which a keeper's entry may have to wait
_UNREAD = ["", 0]  # in place of an hour's checksum and skipped rows

logger = logging.getLogger(__name__)


class _Cursor(BaseModel):
    options: str = ""  # a hash of the settings that the rows were read with
    pace: Pace = Pace()
    first_hour: datetime | None = None  # that had rows, when last seen
    skipped: dict[str, int] = {}  # by week
    zone_refusal: Spoken | None = None
    undated: int = 0
    undated_rain: int = 0  # those of them that tell of rain
    unplaced: dict[str, list[Unplaced]] = {}  # by hour, without rain
    unplaced_rain_at: datetime | None = None
    delivered: bool = False  # whether any row was usable
    reasons: list[Spoken] = []

    def write(self, connection: sa.Connection, source: str) -> None:
        write_note(connection, _note(source, "cursor"), self.model_dump(mode="json", context=STORED))


def pull_sources(depot: Depot) -> dict[str, str]:
    """Returns the failures by source."""
    sources = depot.settings.sources
    with ThreadPoolExecutor(max(len(sources), 1)) as pool:  # so that a hung source holds up no other
        known = depot.warehouses()
        failures = dict(zip(sources, pool.map(lambda name: _pull_and_note(depot, name), sources), strict=True))
        if depot.warehouses() != known:  # sources for all warehouses must also reach those that are new
            shared = [name for name, source in sources.items() if source.all_warehouses]
            failures |= dict(zip(shared, pool.map(lambda name: _pull_and_note(depot, name), shared), strict=True))
    return {name: failure for name, failure in failures.items() if failure}


def _pull_and_note(depot: Depot, name: str) -> str | None:
    source, failure = depot.settings.sources[name], None
    with depot.store.read() as connection:
        state = source_states(connection, depot.settings)[name]
    if state.pulls_to_skip:
        state.pulls_to_skip -= 1
        with depot.store.write() as connection:
            save_source_state(connection, name, state)
        return state.last_error
    was_not_stored, state.rows_not_stored = state.rows_not_stored, False
    pull, started = _Pull(depot, name, source), datetime.now(UTC)
    if state.last_error:
        pull.cursor.pace.pulls_to_rest = 0
    try:
        with open_table(source, depot.zone) as table:
            state.learn_columns(source, table.header.place)
            pull.run(table)
    except SlowQueryError as error:
        rest = timedelta(seconds=REST_A_TIMEOUT * source.timeout_s)
        state.pulls_to_skip = pulls_within(rest, depot.settings.pull_interval_s)
        failure, state.rows_not_stored = error.message, True
    except UnavailableError as error:  # what was read before it stands for a while
        failure, state.rows_not_stored = error.message, was_not_stored
    except GranairError as error:
        state.pulls_to_skip = pull.cursor.pace.rest_in_pulls(depot.settings.pull_interval_s)
        failure, state.rows_not_stored = error.message, True
    except Exception as error:
        logger.exception("pulling the source %s failed", name)
        failure = Message("pull_failed", "an unexpected {error}; the log has the cause", error=type(error).__name__)
        state.rows_not_stored = True
    if failure:
        state.last_error, state.last_error_at = failure, datetime.now(UTC)
    else:
        state.last_error, state.last_success, state.served = None, started, pull.shared_by
    pace = pull.cursor.pace
    if pace.is_unindexed and not state.warning:
        logger.warning("source %s: %s", name, index_warning(pace.rows_scanned))
    state.warning = index_warning(pace.rows_scanned) if pace.is_unindexed else None
    _note_what_was_skipped(state, pull.cursor, pull_failed=bool(failure))
    with depot.store.write() as connection:
        save_source_state(connection, name, state)
    return failure


def _note_what_was_skipped(state: SourceState, cursor: _Cursor, *, pull_failed: bool) -> None:
    state.skipped_rows = sum(cursor.skipped.values()) + cursor.undated
    state.skipped_examples = list(cursor.reasons) if any(cursor.skipped.values()) else []
    if cursor.undated:
        state.skipped_examples.append(
            Message(
                "rows_undated", "{count:,} rows have no time, a placeholder or one in the future", count=cursor.undated
            )
        )
    state.unplaced = sorted(set(state.unplaced if pull_failed else ()).union(*cursor.unplaced.values()), key=str)
    state.unplaced_rain_at = cursor.unplaced_rain_at


class _Pull:
    def __init__(self, depot: Depot, name: str, source: SourceSettings) -> None:
        self.depot, self.name, self.source = depot, name, source
        self.shared_by = depot.warehouses() if source.all_warehouses else []
        self._first_row: datetime | None = None  # asked for only when it is needed
        options = settings_digest(source, depot.zone.key, self.shared_by)
        with depot.store.read() as connection:
            cursor = _Cursor.model_validate(read_note(connection, _note(name, "cursor")) or {})
        self.cursor = cursor if cursor.options == options else _Cursor(options=options)

    def run(self, table: MySqlTable) -> None:
        cursor = self.cursor
        if self.source.period:
            self._check_zone(table)
            self._pull_periods(table, believable_span(self.source, table)[0])
        else:
            self._pull_if_due(table)
        with self.depot.store.write() as connection:
            cursor.write(connection, self.name)
        if cursor.undated and cursor.first_hour is None:
            raise InputError(
                Message(
                    "no_row_dated", "no row has a time that MySQL can read; convert it in a query, as with STR_TO_DATE"
                )
            )
        if any(cursor.skipped.values()) and not cursor.delivered:
            raise InputError(Message("no_row_usable", "no row can be used: {cause}", cause=cursor.reasons[0]))
        self._take_back_renamed(table)

    def _check_zone(self, table: MySqlTable) -> None:
        """The refusal stands until the settings change, since the sign of it passes when the feed pauses."""
        if self.cursor.zone_refusal:
            raise InputError(self.cursor.zone_refusal)
        try:
            table.check_zone()
        except InputError as error:
            self.cursor.zone_refusal = error.message
            with self.depot.store.write() as connection:
                self.cursor.write(connection, self.name)
            raise

    def _pull_if_due(self, table: MySqlTable) -> None:
        """A source that tells of gas, handling or rain is never left waiting if it may have changed."""
        pace, now, last_change = self.cursor.pace, datetime.now(UTC), table.last_change()
        has_changed, guards = pace.has_changed(last_change), bool(table.header.place.keys() & TOPICS.keys())
        may_forbid = guards and has_changed
        if was_resting := pace.pulls_to_rest > 0:
            pace.pulls_to_rest -= 1
            if not may_forbid:
                return
        elif pace.is_unindexed or pace.review_is_due(now):
            pace.rows_scanned = table.rows_scanned()
        if has_changed or guards or pace.recent_is_due(now) or pace.review_is_due(now) or pace.review_from:
            pace.last_change = None  # until all is read
            self._pull_hours(table, now, may_forbid=may_forbid)
            pace.last_change = last_change
        if not was_resting:
            pace.pulls_to_rest = pace.rest_in_pulls(self.depot.settings.pull_interval_s)

    def _pull_hours(self, table: MySqlTable, now: datetime, *, may_forbid: bool) -> None:
        self._check_zone(table)
        pace = self.cursor.pace
        since, until = believable_span(self.source, table)
        start = max(since, pace.check_from(table, now, may_forbid=may_forbid))
        if may_forbid or start == since or pace.review_is_due(now):
            self._note_undated(table, until)
        self._check_newest(table, start, until)
        if pace.review_is_due(now):
            pace.review_began, pace.review_from = now, since
        self._review(table, start)
        self._drop_purged_doubts(table)
        if pace.recent_is_due(now):
            pace.recent_checked = now

    def _check_newest(self, table: MySqlTable, start: datetime, until: datetime) -> None:
        hours = []
        for span in self.cursor.pace.spans(table, start, until):
            hours += self._check(table, *span)
            self.cursor.pace.note_newest(hours, table.now())

    def _review(self, table: MySqlTable, until: datetime) -> None:
        """Goes on through the older rows, if that is under way."""
        pace, deadline = self.cursor.pace, time.monotonic() + REVIEW_BUDGET_S
        for start, stop in pace.spans(table, pace.review_from or until, until):
            self._check(table, start, stop)
            pace.review_from = stop
            if stop < until and time.monotonic() > deadline and not pace.is_unindexed:  # which has too few pulls
                return
        pace.review_from = None

    def _first_row_of(self, table: MySqlTable) -> datetime:
        """What the table had before this was purged, not taken back."""
        if self._first_row is None:
            since, until = believable_span(self.source, table)
            hint = self.cursor.first_hour  # a search of the whole table may have to sort it
            ends = [min(hint + ONE_HOUR, until), min(hint + WEEK, until), until] if hint else [until]
            self.cursor.first_hour = next(filter(None, (table.edge("first", since, end) for end in ends)), None)
            self._first_row = self.cursor.first_hour or until
        return self._first_row

    def _drop_purged_doubts(self, table: MySqlTable) -> None:
        """Deleting a row that cannot be read settles it, even if it was the table's first."""
        if first_row := self._first_row:  # otherwise no row has changed or gone
            unplaced = self.cursor.unplaced
            self.cursor.unplaced = {hour: rows for hour, rows in unplaced.items() if hour >= f"{first_row:{HOUR}}"}
            with self.depot.store.write() as connection:
                drop_unreadable(connection, self.name, _in_utc(table, first_row))

    def _note_undated(self, table: MySqlTable, until: datetime) -> None:
        """Rain without a time is taken to fall when its row appears."""
        cursor = self.cursor
        cursor.undated = table.count_undated(EARLIEST, until)
        found = read_undated(self.depot, self.source, table, until) if cursor.undated else {}
        self._note_lasting("undated", found)
        rainy_rows = sum(count for unplaced, count in found.items() if unplaced.topic == "rain")
        if rainy_rows > cursor.undated_rain:
            cursor.unplaced_rain_at = datetime.now(UTC)
        cursor.undated_rain = rainy_rows

    def _note_lasting(self, hour: str, found: Collection[Unplaced]) -> None:
        self.cursor.unplaced.pop(hour, None)
        if lasting := [(topic, name) for topic, name in found if topic != "rain"]:
            self.cursor.unplaced[hour] = [Unplaced(t, None if name == EVERY_WAREHOUSE else name) for t, name in lasting]

    def _check(self, table: MySqlTable, since: datetime, until: datetime) -> list[Hour]:
        """Reads whatever has changed in between, and returns the hours that have rows."""
        hours, by_week = table.hours(since, until), defaultdict(list)
        for hour in hours:
            by_week[_week_of(hour.start)].append(hour)
        if hours:
            self.cursor.first_hour = min(hours[0].start, self.cursor.first_hour or until)
        first, last = _week_of(since), _week_of(until - ONE_HOUR)
        with self.depot.store.read() as connection:
            noted = {name.rpartition(":")[2] for name in note_names(connection, _note(self.name, ""))}
        for week in sorted(week for week in {*by_week, *noted} if first <= week <= last):
            self._check_week(table, week, by_week[week], since, until)
        return hours

    def _check_week(self, table: MySqlTable, week: str, hours: list[Hour], since: datetime, until: datetime) -> None:
        """Only its part between these times, of which these hours have rows."""
        cursor, note_name = self.cursor, _note(self.name, week)
        with self.depot.store.read() as connection:
            note = read_note(connection, note_name) or {"hours": {}}
        # An hour's checksum and skipped rows. One read with other settings is kept without them, to be read again.
        is_current = note.get("options") == cursor.options
        done: dict[str, Any] = note["hours"] if is_current else dict.fromkeys(note["hours"], _UNREAD)

        def save(reading: Reading, first: str, last: str) -> None:
            times = _hour_start(first), _hour_start(last) + ONE_HOUR, self._first_row_of(table)
            with self._saving(reading) as connection:
                span = Reread(*(_in_utc(table, time) for time in times))
                drop_vanished_states(connection, self.name, span, self._by_warehouse(reading))
                write_note(connection, note_name, {"options": cursor.options, "hours": done})

        most_rows = math.inf if table.header.shape == "point" else CHUNK_READINGS / max(len(self.shared_by), 1)
        for chunk in _chunks(hours, lambda hour: done.get(hour.name, _UNREAD)[0] == hour.checksum, most_rows):
            reading = read_span(self.depot, self.source, table, chunk[0].start, chunk[-1].start + ONE_HOUR)
            for hour in chunk:
                done[hour.name] = [hour.checksum, reading.skipped[hour.name]]
                self._note_unplaced(table, hour.name, reading.unplaced[hour.name])
            save(reading, chunk[0].name, chunk[-1].name)
        vanished = [name for name in done.keys() - {hour.name for hour in hours} if since <= _hour_start(name) < until]
        purged = [name for name in vanished if _hour_start(name) + ONE_HOUR <= self._first_row_of(table)]
        for name in sorted({*vanished} - {*purged}):
            del done[name]
            self._note_unplaced(table, name, ())
            save(Reading(), name, name)
        if any(done[name] != _UNREAD for name in purged):  # still noted, in case the table is filled again without them
            done |= dict.fromkeys(purged, _UNREAD)
            with self.depot.store.write() as connection:
                write_note(connection, note_name, {"options": cursor.options, "hours": done})
        cursor.skipped.pop(week, None)
        if skipped := sum(count for _, count in done.values()):
            cursor.skipped[week] = skipped

    def _note_unplaced(self, table: MySqlTable, hour: str, found: Collection[Unplaced]) -> None:
        self._note_lasting(hour, found)
        if any(unplaced.topic == "rain" for unplaced in found):
            rained_at = min(_in_utc(table, _hour_start(hour) + ONE_HOUR), datetime.now(UTC))
            self.cursor.unplaced_rain_at = max(rained_at, self.cursor.unplaced_rain_at or rained_at)

    def _pull_periods(self, table: MySqlTable, since: datetime) -> None:
        """Such tables are short, and a row's start may be corrected, so they are read whole."""
        reading = read_periods(self.depot, self.source, table, since)
        self.cursor.skipped = {"all": reading.skipped.total()}
        complete = self.source.period not in RUNS or not reading.skipped  # other skipped rows withhold by themselves
        self._note_lasting("all", set().union(*reading.unplaced.values()))
        unmentioned = set(self.depot.warehouses()) - self._by_warehouse(reading).keys()
        with self._saving(reading, all_periods=complete) as connection:
            for name in sorted(unmentioned) if complete else []:
                SourceLog(connection, name, self.name, str(self.source.period)).put_periods({}, complete=True)

    def _take_back_renamed(self, table: MySqlTable) -> None:
        """Sealings that were stored under a code before `rename` was set now stand under the right name."""
        kinds = [kind for kind in SEALED if kind == self.source.period or kind in table.header.place]
        codes = self.source.rename.keys() - self.source.rename.values()
        if kinds and (known := codes.intersection(self.depot.warehouses())):
            with self.depot.store.write() as connection:
                for code in sorted(known):
                    for kind in kinds:
                        renamed = SourceLog(connection, self.source.rename[code], self.name, kind)
                        SourceLog(connection, code, self.name, kind).hand_over_to(renamed)

    def _by_warehouse(self, reading: Reading) -> dict[str, Delivery]:
        if self.source.all_warehouses and reading.deliveries:
            return dict.fromkeys(self.shared_by, reading.deliveries[EVERY_WAREHOUSE])
        return reading.deliveries

    @contextmanager
    def _saving(self, reading: Reading, *, all_periods: bool = False) -> Iterator[sa.Connection]:
        """Stores the reading, then the cursor, in one transaction, which it yields."""
        self.cursor.reasons = reading.reasons or self.cursor.reasons
        self.cursor.delivered |= reading.has_values
        with self.depot.store.write() as connection:
            for name, delivery in self._by_warehouse(reading).items():
                save_delivery(connection, name, delivery, self.name, all_periods=all_periods)
            yield connection
            self.cursor.write(connection, self.name)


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


def _note(source: str, part: str) -> str:
    return f"source:{source}:{part}"
