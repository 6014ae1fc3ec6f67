"""How much of a source each pull looks at, so that the depot's server has little to do."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from pydantic import BaseModel

from app.grain.log import GAS_LINGERS
from app.sources.database.mysql import Hour, MySqlTable
from app.sources.times import EARLIEST
from app.wording.messages import Message

NEWEST_ROWS = 5_000  # these are checked by every pull; a smaller table is checked whole
ROW_BYTES = 400  # so many bytes cost the server as much as one more row
RECENT, RECENT_EVERY = timedelta(hours=12), timedelta(hours=1)
REVIEW_EVERY = timedelta(hours=22)  # less than a day, even after the longest rest
QUERY_ROWS, QUERY_SPAN = 100_000, timedelta(days=7)  # no query checks more than both
SCANNED_ROWS_A_PULL = 200_000  # without an index, pulls are left out to stay near this
LONGEST_REST = timedelta(hours=1)
REST_A_TIMEOUT = 20  # times as long as the query that timed out


class Pace(BaseModel):
    newest_from: datetime = EARLIEST  # on the source's clock, as is the next
    review_from: datetime | None = None  # None between two reviews
    review_began: datetime | None = None
    recent_checked: datetime | None = None
    last_change: str | None = None
    rows_scanned: int = 0  # by any query, for want of an index
    pulls_to_rest: int = 0

    @property
    def is_unindexed(self) -> bool:
        return lacks_index(self.rows_scanned)

    def rest_in_pulls(self, pull_interval_s: int) -> int:
        pulls = 2 * self.rows_scanned // SCANNED_ROWS_A_PULL if self.is_unindexed else 0  # each scans twice
        return pulls_within(timedelta(seconds=pull_interval_s * pulls), pull_interval_s)

    def has_changed(self, last_change: str | None) -> bool:
        return last_change is None or last_change != self.last_change

    def recent_is_due(self, now: datetime) -> bool:
        return self.recent_checked is None or abs(now - self.recent_checked) >= RECENT_EVERY

    def review_is_due(self, now: datetime) -> bool:
        return self.review_began is None or (self.review_from is None and abs(now - self.review_began) >= REVIEW_EVERY)

    def check_from(self, table: MySqlTable, now: datetime, *, may_forbid: bool) -> datetime:
        """Where this pull starts. What may forbid the fans is looked for at least as far back as gas lingers."""
        newest_from = min(self.newest_from, full_hour(table.now()))  # the clock may have been set back
        if not may_forbid or newest_from == EARLIEST:
            return newest_from - RECENT * self.recent_is_due(now)
        starts = EARLIEST, newest_from - 2 * GAS_LINGERS
        affordable = (start for start in starts if not table.has_more_than(_query_rows(table), start, newest_from))
        return next(affordable, newest_from - GAS_LINGERS)

    def note_newest(self, hours: list[Hour], now: datetime) -> None:
        """Given, in order, the hours that this pull has checked so far. Rows dated ahead must push no others out."""
        rows = 0.0
        for hour in reversed(hours):
            rows += (hour.rows + hour.size_bytes / ROW_BYTES) * (hour.start <= now)
            if rows > NEWEST_ROWS:
                self.newest_from = hour.start
                return

    def spans(self, table: MySqlTable, since: datetime, until: datetime) -> Iterator[tuple[datetime, datetime]]:
        """The time in between, halved until each part makes a short query."""
        most_rows = max(_query_rows(table), self.rows_scanned // 4)  # without an index, each part costs a scan
        if until - since > QUERY_SPAN and table.has_more_than(most_rows, since, until):
            middle = full_hour(since + (until - since) / 2)
            yield from self.spans(table, since, middle)
            yield from self.spans(table, middle, until)
        elif since < until:
            yield since, until


def lacks_index(rows_scanned: int) -> bool:
    """A small table does no harm without one."""
    return rows_scanned > SCANNED_ROWS_A_PULL


def index_warning(rows_scanned: int) -> Message:
    return Message(
        "source_unindexed",
        "the server reads {rows:,} rows for each query, so Granair asks less often, and new readings may take an "
        "hour. Index the time column; it must be of a date type, and a query must pass it on unchanged",
        rows=rows_scanned,
    )


def pulls_within(rest: timedelta, pull_interval_s: int) -> int:
    """How many pulls to leave out, so that the next one comes after this rest, or after the longest."""
    return max(min(rest, LONGEST_REST) // timedelta(seconds=pull_interval_s) - 1, 0)


def full_hour(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0)


def _query_rows(table: MySqlTable) -> int:
    """Fewer where each row holds a whole scan."""
    return QUERY_ROWS if table.header.shape in ("point", None) else QUERY_ROWS // 10
