"""Pulls the depot's databases. Which hours a pull checks is decided in source_pace."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from app.errors import GranairError, InputError, UnavailableError
from app.grain.log import SEALED
from app.service.depot import Depot
from app.service.intake.pulling.checksums import Checksums
from app.service.intake.pulling.cursor import Cursor, Saver
from app.service.intake.pulling.undated import note_undated
from app.service.intake.source_pace import REST_A_TIMEOUT, index_warning, pulls_within
from app.service.intake.source_reading import believable_span, read_periods
from app.service.intake.source_state import SourceState, save_source_state, source_states
from app.sources.database.mysql import MySqlTable, open_table
from app.sources.database.session import SlowQueryError
from app.sources.database.settings import SourceSettings
from app.sources.settings import RUNS
from app.sources.topics import TOPICS
from app.store.source_log import SourceLog
from app.wording.messages import Message

REVIEW_BUDGET_S = 5.0  # a pull spends this on older rows, and the next one goes on from there

logger = logging.getLogger(__name__)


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
        state.last_error, state.last_success, state.served = None, started, pull.saver.shared_by
    pace = pull.cursor.pace
    if pace.is_unindexed and not state.warning:
        logger.warning("source %s: %s", name, index_warning(pace.rows_scanned))
    state.warning = index_warning(pace.rows_scanned) if pace.is_unindexed else None
    _note_what_was_skipped(state, pull.cursor, pull_failed=bool(failure))
    with depot.store.write() as connection:
        save_source_state(connection, name, state)
    return failure


def _note_what_was_skipped(state: SourceState, cursor: Cursor, *, pull_failed: bool) -> None:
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
        self.saver = Saver(depot, name, source)
        self.cursor = self.saver.cursor

    def run(self, table: MySqlTable) -> None:
        cursor = self.cursor
        if cursor.times_off_their_date:
            table.stop_going_by_date()
        if self.source.period:
            self._check_zone(table)
            self._pull_periods(table, believable_span(self.source, table)[0])
        else:
            self._pull_if_due(table)
        self.saver.save_cursor()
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
            self.saver.save_cursor()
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
        everywhere, checksums = start == since or pace.review_is_due(now), Checksums(self.saver, table)
        if may_forbid or everywhere:
            note_undated(self.saver, table, start, until, everywhere=everywhere)
        self._check_newest(checksums, start, until)
        if pace.review_is_due(now):
            pace.review_began, pace.review_from = now, since
        self._review(checksums, start)
        checksums.drop_purged_doubts()
        if pace.recent_is_due(now):
            pace.recent_checked = now

    def _check_newest(self, checksums: Checksums, start: datetime, until: datetime) -> None:
        table, hours = checksums.table, []
        for span in self.cursor.pace.spans(table, start, until):
            hours += checksums.check(*span)
            self.cursor.pace.note_newest(hours, table.now())

    def _review(self, checksums: Checksums, until: datetime) -> None:
        """Goes on through the older rows, if that is under way."""
        pace, deadline = self.cursor.pace, time.monotonic() + REVIEW_BUDGET_S
        for start, stop in pace.spans(checksums.table, pace.review_from or until, until):
            checksums.check(start, stop)
            pace.review_from = stop
            if stop < until and time.monotonic() > deadline and not pace.is_unindexed:  # which has too few pulls
                return
        pace.review_from = None

    def _pull_periods(self, table: MySqlTable, since: datetime) -> None:
        """Such tables are short, and a row's start may be corrected, so they are read whole."""
        reading = read_periods(self.depot, self.source, table, since)
        self.cursor.skipped = {"all": reading.skipped.total()}
        complete = self.source.period not in RUNS or not reading.skipped  # other skipped rows withhold by themselves
        self.cursor.note_lasting("all", set().union(*reading.unplaced.values()))
        unmentioned = set(self.depot.warehouses()) - self.saver.by_warehouse(reading).keys()
        with self.saver.saving(reading, all_periods=complete) as connection:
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
