"""CSV, Excel and JSON files as rows of text. The content tells the format, since uploads have no suffix."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from app.errors import InputError, TooLargeError
from app.sources import limits
from app.sources.rows import LINE
from app.sources.table_reader import OVERFLOW

HEAD_ROWS = 50
BATCH_CHARACTERS = 4_000_000
NOT_TEXT = "it is neither a workbook nor text in UTF-8 or GB18030; save it as CSV UTF-8 or xlsx"
TOO_DEEP = "the JSON is nested too deeply"
Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    name: str | None  # in a workbook
    head: list[Line]  # the first rows, among which the header is
    rest: Iterator[Line]
    unit: str = "line"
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


def read_sheets(path: Path) -> Iterator[Sheet]:
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        _check_size(path.stat().st_size, limits.MAX_WORKBOOK_BYTES, "a workbook")
        yield from _workbook(path)
        return
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*[\[{\]])', start) or path.suffix.lower() == ".json"
    limit, what = (limits.MAX_JSON_BYTES, "JSON") if is_json else (limits.MAX_CSV_BYTES, "CSV")
    _check_size(path.stat().st_size, limit, what)
    try:
        with _open_text(path) as text:
            yield records_sheet(_json_values(text.read())) if is_json else _csv(text)
    except UnicodeDecodeError:
        raise InputError(NOT_TEXT) from None


def _open_text(path: Path) -> TextIO:
    try:
        with path.open(encoding="utf-8-sig") as text:
            while text.read(BATCH_CHARACTERS):
                pass
    except UnicodeDecodeError:
        return path.open(encoding="gb18030")  # what Chinese Excel saves
    return path.open(encoding="utf-8-sig")


def as_frames(lines: Iterable[Line], width: int) -> Iterator[pl.DataFrame]:
    def frame() -> pl.DataFrame:
        try:
            return pl.DataFrame(batch, {LINE: pl.Int64, **_text_columns(width)}, orient="row")
        except UnicodeEncodeError as error:  # JSON can spell half a character
            raise InputError(f"{error.object[:60]!r} is not valid text") from None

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


def _text_columns(width: int) -> dict[str, type[pl.DataType]]:
    return dict.fromkeys([*map(str, range(width)), OVERFLOW], pl.String)


def _check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise TooLargeError(f"{what} may have at most {limit // limits.MEGABYTE:,} MB; split it")


def _csv(text: TextIO) -> Sheet:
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
            raise InputError(f"line {number}: the quotes do not pair up ({error})") from None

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
                schema=_text_columns(width),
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
    _check_size(len(line), limits.MAX_LINE_CHARACTERS, "a line")
    return line


def _workbook(path: Path) -> Iterator[Sheet]:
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
                        yield Sheet(about.name, list(islice(rows, HEAD_ROWS)), rows, "row")
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"the workbook cannot be opened ({error})") from None


def _sheet_rows(sheet: CalamineSheet) -> Iterator[Line]:
    """A cell that is merged downwards, as a warehouse or a time often is, holds for each of its rows."""
    offset = sheet.start[1] if sheet.start else 0  # rows come without the empty columns on their left
    starting: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        starting.setdefault(top, []).append((left - offset, bottom))
    merged: dict[int, tuple[int, str]] = {}
    for index, row in enumerate(sheet.iter_rows()):
        cells = list(map(_text, row))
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
        _check_size(sum(part.file_size for part in archive.infolist()), limits.MAX_UNPACKED_BYTES, "unpacked, it")
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1])) if corner else 0
            if corner and columns * int(corner[2]) > limits.MAX_SHEET_CELLS:
                raise TooLargeError(
                    f"a sheet reaches to cell {corner[1].decode()}{int(corner[2])}, past the limit of "
                    f"{limits.MAX_SHEET_CELLS:,} cells; delete stray cells, or save it as CSV"
                )


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def _json_values(text: str) -> list[Any]:
    """One value, or one a line."""
    decoder, values, space = json.JSONDecoder(parse_int=str, parse_float=str), [], re.compile(r"\s*")
    position = len(text) - len(text.lstrip())
    try:
        while position < len(text):
            value, position = decoder.raw_decode(text, position)
            values.append(value)
            position = space.match(text, position).end()  # type: ignore[union-attr]
        return values
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def _unwrapped(value: Any, outer: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Records inherit the plain values around them, such as a scan's time around its points."""
    if isinstance(value, list):
        for item in value:
            yield from _unwrapped(item, outer)
    elif isinstance(value, dict):
        own = {**outer, **{key: item for key, item in value.items() if not isinstance(item, list | dict)}}
        inner = [item for item in value.values() if _holds_records(item)]
        for item in value.values():
            if isinstance(item, dict) and not _holds_records(item):
                own = {**item, **own}
        yield from _unwrapped(inner, own) if inner else [own]
    elif value is not None:
        raise InputError(f"JSON records must be objects with named values, not {str(value)[:40]!r}")


def _holds_records(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_records, value.values()))
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def records_sheet(parsed: object) -> Sheet:
    """A list of records, one record, or a list inside an envelope such as {"data": [...]}."""
    try:
        records = list(_unwrapped(parsed, {}))
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) > limits.MAX_COLUMNS or len(names) * len(records) > limits.MAX_SHEET_CELLS:
        raise TooLargeError(f"the records have more than {limits.MAX_SHEET_CELLS:,} values or too many keys")
    rows = ((number, [_text(record.get(name)) for name in names]) for number, record in enumerate(records, 1))
    return Sheet(None, [(0, names)], rows, "record")
