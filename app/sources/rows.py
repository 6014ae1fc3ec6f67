"""A batch of a table's rows while it is being read, with the reason for each row that cannot be used."""

from collections.abc import Callable

import numpy as np
import polars as pl

from app.grain.arrays import Flags, Floats, Integers
from app.sources.cells import no_number, numbers, trimmed
from app.sources.headers import Header
from app.sources.limits import MAX_INDEX
from app.sources.topics import Unplaced
from app.wording.messages import Message, Term

LINE = "line"


Reason = Message | Callable[[int], Message]
Claims = Callable[[], pl.DataFrame]  # each value that a batch gives, with its `row`, `key`, `sensor` and `value`


class Rows:
    """`frame` has the column LINE, and the table's columns as text under their index."""

    def __init__(self, frame: pl.DataFrame, header: Header) -> None:
        self.frame, self.header = frame, header
        self.usable = np.ones(len(frame), bool)
        self.refused: dict[int, Message] = {}  # by line: wrong, so a file is not imported
        self.left: dict[int, Message] = {}  # by line: no readings, or none with a believable time
        self.unplaced: list[tuple[int, Unplaced]] = []  # with their lines
        self.claims: Claims | None = None
        self._lines = frame[LINE].to_numpy()

    def has(self, meaning: str) -> bool:
        return meaning in self.header.place

    def text(self, meaning: str) -> pl.Series:
        return trimmed(self.frame[str(self.header.place[meaning])])

    def numbers(self, meaning: str, *, whole: bool = False) -> Floats:
        """NaN throughout if there is no such column."""
        if not self.has(meaning):
            return np.full(len(self.frame), np.nan)
        cells = self.text(meaning)
        values, unreadable = numbers(cells, whole=whole)
        self.refuse(unreadable, lambda at: no_number(Term(meaning), cells[at]))
        return values

    def refuse(self, which: Flags, reason: Reason, of: Integers | None = None) -> None:
        """`which` flags rows, or items that lie in the rows `of`; `reason` gets the position of the flag."""
        self._drop(self.refused, which, reason, of)

    def leave(self, which: Flags, reason: Callable[[int], Message]) -> None:
        self._drop(self.left, which, reason, None)

    def object_to(self, which: Flags, reason: Callable[[int], Message]) -> None:
        """Like `refuse` for a file; but from a source, the rest of such a row is still used."""
        usable = self.usable.copy()
        self.refuse(which, reason)
        self.usable[:] = usable

    def note_unplaced(self, at: int, unplaced: Unplaced, *, refuse: bool) -> None:
        """With `refuse`, a file that has this row is not imported, where it would have been left out."""
        line = int(self._lines[at])
        self.unplaced.append((line, unplaced))
        if refuse and line in self.left:
            self.refused[line] = Message(
                "report_unplaced",
                "it tells of {topic}, but {cause}",
                topic=Term(unplaced.topic),
                cause=self.left.pop(line),
            )

    def _drop(self, record: dict[int, Message], which: Flags, reason: Reason, of: Integers | None) -> None:
        flagged = np.flatnonzero(which & (self.usable if of is None else self.usable[of]))
        rows, first = np.unique(flagged if of is None else of[flagged], return_index=True)
        self.usable[rows] = False
        for row, at in zip(rows.tolist(), flagged[first].tolist(), strict=True):
            record[int(self._lines[row])] = reason if isinstance(reason, Message) else reason(at)


def outside_limit(grid: str | None) -> Message:
    """What a position lies outside of."""
    if grid:
        return Message("the_grid", "the grid {grid}", grid=grid)
    return Message("the_axis_limit", "the limit of {limit} an axis", limit=MAX_INDEX)


def size_text(sizes: Integers, mark: str = "x") -> str:
    return mark.join(map(str, sizes.tolist()))
