"""Excel workbooks as rows of text."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from app.errors import InputError, TooLargeError
from app.sources import limits
from app.sources.files.sheets import HEAD_ROWS, Line, Sheet, cell_text, check_size
from app.wording.callers import NotForKeepers
from app.wording.messages import Message, Term


def workbook_sheets(path: Path) -> Iterator[Sheet]:
    try:
        if zipfile.is_zipfile(path):
            _check_unpacked_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for about in book.sheets_metadata:
                if about.visible != SheetVisibleEnum.Visible:
                    yield Sheet(about.name, [], iter(()))
                elif about.typ == SheetTypeEnum.WorkSheet:
                    sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                    if sheet.height:
                        rows = _sheet_rows(sheet)
                        yield Sheet(about.name, list(islice(rows, HEAD_ROWS)), rows, Term("row"))
                    del sheet  # before the next is loaded beside it
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            Message(
                "workbook_damaged",
                "the workbook cannot be opened{cause}; save it again as xlsx or CSV",
                cause=NotForKeepers(f" ({error})"),
            )
        ) from None


def _sheet_rows(sheet: CalamineSheet) -> Iterator[Line]:
    """A cell that is merged downwards, as a warehouse or a time often is, holds for each of its rows."""
    offset = sheet.start[1] if sheet.start else 0  # rows come without the empty columns on their left
    starting: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        starting.setdefault(top, []).append((left - offset, bottom))
    merged: dict[int, tuple[int, str]] = {}
    for index, row in enumerate(sheet.iter_rows()):
        cells = list(map(cell_text, row))
        for column, bottom in starting.get(index, ()):
            if 0 <= column < len(cells):
                merged[column] = bottom, cells[column]
        for column, (bottom, text) in merged.items():
            if index <= bottom:
                cells[column] = text
        yield index + 1, cells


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
