"""A table as rows of text, whatever format it came in."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import polars as pl

from app.errors import InputError, TooLargeError
from app.sources import limits
from app.sources.cells import excerpt
from app.sources.rows import LINE
from app.sources.table_reader import OVERFLOW
from app.wording.messages import Message, Term

HEAD_ROWS = 50
BATCH_CHARACTERS = 4_000_000
LINES = Term("line")
Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    name: str | None  # in a workbook
    head: list[Line]  # the first rows, among which the header is
    rest: Iterator[Line]
    unit: Term = LINES
    rest_as_frames: Callable[[int], Iterator[pl.DataFrame]] | None = None  # a quicker way than `rest`
    escaped: bool = False  # text that looks like a formula has an apostrophe before it

    def frames(self, after: int, width: int) -> Iterator[pl.DataFrame]:
        """The rows that follow the head's row `after`."""
        head = self.head[after + 1 :]
        if not self.rest_as_frames:
            yield from as_frames(chain(head, self.rest), width)
            return
        frames = chain(as_frames(head, width), self.rest_as_frames(width))
        if first := list(islice(frames, 2)):  # the head alone is too little to learn a table's habits from
            yield pl.concat(first)
        yield from frames


def as_frames(lines: Iterable[Line], width: int) -> Iterator[pl.DataFrame]:
    def frame() -> pl.DataFrame:
        try:
            return pl.DataFrame(batch, {LINE: pl.Int64, **text_columns(width)}, orient="row")
        except UnicodeEncodeError as error:  # JSON can spell half a character
            raise InputError(
                Message("half_a_character", "{text!r} is not valid text", text=excerpt(error.object))
            ) from None

    batch: list[list[Any]] = []
    size = 0
    for number, cells in lines:
        batch.append([number, *cells[:width], *[""] * (width - len(cells)), "".join(cells[width:])])
        size += sum(map(len, cells)) + 4 * width
        if size > BATCH_CHARACTERS:
            yield frame()
            batch, size = [], 0
    if batch:
        yield frame()


def text_columns(width: int) -> dict[str, type[pl.DataType]]:
    return dict.fromkeys([*map(str, range(width)), OVERFLOW], pl.String)


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise TooLargeError(
            Message(
                "file_too_large",
                "{what} may have at most {limit_mb:,} MB; split it",
                what=what,
                limit_mb=limit // limits.MEGABYTE,
            )
        )


def line_named(unit: Term, number: int, more: int = 0) -> Message:
    if more:
        return Message(
            "line_and_more", "{unit} {number} (and at least {more:,} more)", unit=unit, number=number, more=more
        )
    return Message("line", "{unit} {number}", unit=unit, number=number)


def cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)
