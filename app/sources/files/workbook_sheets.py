"""Excel workbooks as rows of text."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from app.errors import InputError, TooLargeError
from app.sources import limits
from app.sources.files.sheets import BATCH_CHARACTERS, HEAD_ROWS, Sheet, cell_text, check_size, text_columns
from app.sources.rows import LINE
from app.wording.callers import NotForKeepers
from app.wording.messages import Message, Term

ROWS_AT_ONCE = 1000
CellRows = Iterator[list[Any]]  # all of one length


def workbook_sheets(path: Path) -> Iterator[Sheet]:
    try:
        if zipfile.is_zipfile(path):
            _check_unpacked_size(path)
        merges = _may_have_merged_cells(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for about in book.sheets_metadata:
                if about.visible != SheetVisibleEnum.Visible:
                    yield Sheet(about.name, [], iter(()))
                elif about.typ == SheetTypeEnum.WorkSheet:
                    sheet = book.get_sheet_by_name(about.name, load_merged_cells=merges)
                    if sheet.height:
                        yield _as_sheet(about.name, _unmerged(sheet) if merges else sheet.iter_rows())
                    del sheet  # before the next is loaded beside it
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(
            Message(
                "workbook_damaged",
                "the workbook cannot be opened{cause}; save it again as xlsx or CSV",
                cause=NotForKeepers(f" ({error})"),
            )
        ) from None


def _as_sheet(name: str, rows: CellRows) -> Sheet:
    lines = ((number, list(map(cell_text, row))) for number, row in enumerate(rows, 1))
    return Sheet(name, list(islice(lines, HEAD_ROWS)), lines, Term("row"), partial(_frames_after_head, rows))


def _frames_after_head(rows: CellRows, width: int) -> Iterator[pl.DataFrame]:
    """A column at a time, which is several times quicker than a row at a time."""
    done, parts, size, texts = HEAD_ROWS, [], 0.0, _Texts()
    while some := list(islice(rows, ROWS_AT_ONCE)):
        columns, blank = [list(map(texts.__getitem__, column)) for column in zip(*some, strict=True)], [""] * len(some)
        overflow = list(map("".join, zip(blank, *columns[width:], strict=True)))
        columns = [*columns[:width], *[blank] * (width - len(columns)), overflow]
        part = pl.DataFrame(columns, text_columns(width), orient="col")
        parts.append(part.insert_column(0, pl.Series(LINE, range(done + 1, done + 1 + len(some)))))
        done, size = done + len(some), size + part.estimated_size()
        if size + 4 * width * ROWS_AT_ONCE * len(parts) > BATCH_CHARACTERS:
            yield pl.concat(parts, rechunk=True)
            parts, size, texts = [], 0, _Texts()
    if parts:
        yield pl.concat(parts, rechunk=True)


class _Texts(dict[object, str]):
    """Most cells repeat an earlier one."""

    def __missing__(self, cell: object) -> str:
        text = cell_text(cell)
        return text if cell in (0, 1) else self.setdefault(cell, text)  # as keys, these are also False and True


def _unmerged(sheet: CalamineSheet) -> CellRows:
    """A cell that is merged downwards, as a warehouse or a time often is, holds for each of its rows."""
    offset = sheet.start[1] if sheet.start else 0  # rows come without the empty columns on their left
    starting: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        starting.setdefault(top, []).append((left - offset, bottom))
    merged: dict[int, tuple[int, Any]] = {}
    for index, cells in enumerate(sheet.iter_rows()):
        for column, bottom in starting.get(index, ()):
            if 0 <= column < len(cells):
                merged[column] = bottom, cells[column]
        for column, (bottom, cell) in merged.items():
            if index <= bottom:
                cells[column] = cell
        yield cells


def _may_have_merged_cells(path: Path) -> bool:
    """The reader would parse an xlsx a second time to find out, which takes four times as long as this search."""
    if not zipfile.is_zipfile(path):
        return True
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as part:
                text = b""
                while chunk := part.read(limits.MEGABYTE):
                    if b"mergeCell" in (text := text[-8:] + chunk):
                        return True
        return "xl/workbook.xml" not in archive.namelist()


def _check_unpacked_size(path: Path) -> None:
    """Before the reader makes room for every cell between a sheet's corners."""
    with zipfile.ZipFile(path) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), limits.MAX_UNPACKED_BYTES, Term("unpacked, it"))
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1])) if corner else 0
            if corner and columns * int(corner[2]) > limits.MAX_SHEET_CELLS:
                raise TooLargeError(
                    Message(
                        "sheet_too_large",
                        "a sheet reaches to cell {cell}, past the limit of {limit:,} cells; "
                        "delete stray cells, or save it as CSV",
                        cell=f"{corner[1].decode()}{int(corner[2])}",
                        limit=limits.MAX_SHEET_CELLS,
                    )
                )
