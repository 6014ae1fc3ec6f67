"""What a table tells of fumigation, other work and rain. Losing any of it could open a house, so none is dropped."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np

from app.grain.arrays import Flags, Floats, Times
from app.grain.clock import to_datetime, to_datetime64, to_local
from app.grain.log import END_BEFORE_START, GAS_LINGERS, SEALED
from app.sources.cells import excerpt, no_number, rain_mm, report_a_fault, says_no_end, states
from app.sources.headers import STATES
from app.sources.rows import Rows
from app.sources.settings import RUNS, ReadOptions
from app.sources.times import EARLIEST, TimeReader
from app.sources.topics import RAIN
from app.sources.units import rain_in_mm
from app.wording.messages import Message, Term

NEVER = np.datetime64("2100-01-01")  # an end from here on, such as 9999-12-31, stands for none


@dataclass(frozen=True)
class StateColumn:
    """A column of states or of rain."""

    values: Floats  # NaN where a cell gives none
    unreadable: Flags
    unknown: Flags  # unreadable, or reported as a fault

    @property
    def alarming(self) -> Flags:
        return (self.values > 0) | self.unknown


def read_state_columns(rows: Rows, options: ReadOptions) -> dict[str, StateColumn]:
    """By meaning, and of every row, usable or not."""
    columns: dict[str, StateColumn] = {}
    for meaning in () if options.period else filter(rows.has, (RAIN, *STATES)):
        cells = rows.text(meaning)
        values, unreadable = rain_mm(cells) if meaning == RAIN else states(cells, meaning)
        if meaning == RAIN:
            values[np.isin(values, options.fault_values)] = np.nan
            values = rain_in_mm(values, options)
        columns[meaning] = StateColumn(values, unreadable, unreadable | report_a_fault(cells))
    return columns


def object_to_unreadable(rows: Rows, meaning: str, column: StateColumn) -> None:
    cells = rows.text(meaning)

    def reason(at: int) -> Message:
        cause = no_number(Term(meaning), cells[at])
        if meaning == RAIN:
            return Message("rain_unreadable", "{cause}; write millimetres, or 0 for none", cause=cause)
        return Message("state_unreadable", "{cause}; write 1 while it goes on, and 0 otherwise", cause=cause)

    rows.object_to(column.unreadable, reason)


def read_ends(rows: Rows, starts: Times, times: TimeReader, kind: str) -> list[datetime | None]:
    """Of periods; None while one goes on. A period that keeps the fans off also goes on if its end is unreadable."""
    cells = rows.text("end")
    ends = times.read(cells)
    goes_on = np.array([text is None or says_no_end(text, kind) for text in cells], bool)
    ended = (ends >= np.datetime64(EARLIEST)) & (ends < NEVER)
    if rows.has(kind):  # the row's own state outweighs its end, which may be a plan
        values, unreadable = states(rows.text(kind), kind)
        ended &= ~((values > 0) | (unreadable & (ends > _long_ago())))
    # A date alone includes that day. So does midnight for a sealing: that is how a DATETIME column holds a date.
    whole_day = cells.str.contains(r"^\d{4}\D*\d\d?\D*\d\d? ?日?$").fill_null(False).to_numpy()
    if kind in SEALED:
        ended &= ends != starts  # what some systems write until it is over
        whole_day = whole_day | _at_midnight(np.where(ended, ends, np.datetime64(EARLIEST, "s")), times.zone)
    ends = ends + whole_day * np.timedelta64(timedelta(days=1), "s")
    backwards = ended & (ends < starts)
    complain = rows.refuse if kind in RUNS else rows.object_to
    complain(
        np.isnat(ends) & ~goes_on, lambda at: Message("end_unreadable", "{text!r} is no time", text=excerpt(cells[at]))
    )
    complain(backwards, lambda _: END_BEFORE_START)
    return [to_datetime(end) if known else None for end, known in zip(ends, ended & ~backwards, strict=True)]


def long_over(rows: Rows, times: TimeReader) -> Flags:
    """Periods whose end lies so far back that they cannot matter, whatever else their row says."""
    ends = times.read(rows.text("end"))
    return np.asarray((ends >= np.datetime64(EARLIEST)) & (ends < _long_ago()))


def _long_ago() -> np.datetime64:
    return to_datetime64(datetime.now(UTC) - 2 * GAS_LINGERS)


def _at_midnight(times: Times, zone: tzinfo) -> Flags:
    local = to_local(times, zone)
    return np.asarray(local == local.astype("datetime64[D]"))
