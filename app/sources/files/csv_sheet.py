"""CSV as rows of text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TextIO

import polars as pl

from app.errors import InputError
from app.sources import limits
from app.sources.files.sheets import (
    BATCH_CHARACTERS,
    HEAD_ROWS,
    LINES,
    Line,
    Sheet,
    as_frames,
    check_size,
    line_named,
    text_columns,
)
from app.sources.rows import LINE
from app.wording.callers import NotForKeepers
from app.wording.messages import Message, Term


def csv_sheet(text: TextIO) -> Sheet:
    csv.field_size_limit(limits.MAX_LINE_CHARACTERS)
    lines = iter(partial(_read_line, text), "")
    first = list(islice(lines, HEAD_ROWS))
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in first]
    # Decimal commas and packed points put commas in every row but the header, so lines are counted, not marks.
    separator = max("\t;,", key=lambda mark: [sum(line.count(mark) > few for line in unquoted) for few in (1, 0)])

    def parse(source: Iterable[str], done: int) -> Iterator[Line]:
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
        number = done + 1
        try:
            for cells in reader:
                yield number, cells
                number = done + reader.line_num + 1
        except csv.Error as error:
            cause = Message("quotes_unpaired", "the quotes do not pair up{cause}", cause=NotForKeepers(f" ({error})"))
            raise InputError(cause.at(line_named(LINES, number))) from None

    def blocks(width: int) -> Iterator[pl.DataFrame]:
        done = HEAD_ROWS
        while block := text.read(BATCH_CHARACTERS) + _read_line(text):
            if '"' in block:  # quoted cells may span lines and blocks
                yield from as_frames(parse(chain(io.StringIO(block), lines), done), width)
                return
            frame = pl.read_csv(
                block.encode(),
                has_header=False,
                separator=separator,
                schema=text_columns(width),
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
            )
            yield frame.select(pl.int_range(done + 1, done + 1 + len(frame)).alias(LINE), pl.all())
            done += block.count("\n")

    rows = parse(chain(first, lines), 0)
    head = list(islice(rows, HEAD_ROWS))
    a_line_a_row = [number for number, _ in head] == list(range(1, HEAD_ROWS + 1)) and not first[-1].count('"') % 2
    return Sheet(None, head, rows, rest_as_frames=blocks if a_line_a_row else None, escaped=True)


def _read_line(text: TextIO) -> str:
    line = text.readline(limits.MAX_LINE_CHARACTERS + 1)
    check_size(len(line), limits.MAX_LINE_CHARACTERS, Term("a line"))
    return line
