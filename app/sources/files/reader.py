"""Reads files and folders. One wrong row stops the import; what is passed over is reported."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta, timezone, tzinfo
from heapq import nsmallest
from itertools import chain, pairwise
from pathlib import Path
from string import punctuation
from zoneinfo import ZoneInfo

import polars as pl

from app.errors import InputError
from app.sources.collector import Delivery
from app.sources.files.ambiguity import UnreadColumns
from app.sources.files.export import unescaped
from app.sources.files.formats import NOT_TEXT, read_sheets
from app.sources.files.report_sheet import is_report, report_tables
from app.sources.files.sheets import Line, Sheet, as_frames, line_named
from app.sources.headers import SOURCE_LABELS, header_score, no_such_column, plain, understand, unmatched_columns
from app.sources.notes import EXAMPLES
from app.sources.table_reader import Intake, TableReader
from app.wording.messages import Joined, Message, Term

SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".xlsm", ".json", ".jsonl")
EMPTY = Message("file_empty", "it is empty")


class NoTableError(InputError):
    """Nothing in a sheet looks like a header."""


class FileReader:
    def __init__(self, intake: Intake) -> None:
        self.intake, self.options = intake, intake.options
        self.notes: list[Message] = []
        self._unread: list[tuple[str, UnreadColumns]] = []  # of each table of grain, with its label
        self._unmatched = set(self.options.columns)

    def read_paths(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if not path.exists():
                raise InputError(f"{path}: there is no such file or folder")
            for file in self._files_in(path) if path.is_dir() else [path]:
                self.read_file(file, str(file))

    def read_file(self, path: Path, label: str) -> None:
        """A workbook may have sheets of other things beside its readings."""
        others, read = [], False
        with _located(label):
            for sheet in read_sheets(path):
                named = Message("sheet", "sheet {name!r}", name=sheet.name)
                whole = Message("sheet_of_file", "{file}, {sheet}", file=label, sheet=named)
                try:
                    with _located(named if sheet.name else ""):
                        self.read_sheet(sheet, whole if sheet.name else label)
                    read = True
                except NoTableError as error:
                    others.append(error)
                    left = Message(
                        "sheet_left", "left the sheet {name!r}, which is hidden or no known table", name=sheet.name
                    )
                    self.notes.append(left.at(label))
            if not read:
                raise others[0] if others else InputError(EMPTY)

    def read_sheet(self, sheet: Sheet, label: str) -> None:
        if not any(cell.strip() for _, cells in sheet.head for cell in cells):
            raise NoTableError(EMPTY)
        if is_report(sheet.head):
            for names, points in report_tables(chain(sheet.head, sheet.rest), sheet.name):
                self._read_table(names, as_frames(points, len(names)), sheet, label)
            return
        scores = [header_score(cells, self.options) for _, cells in sheet.head]
        at = scores.index(max(scores))
        if scores[at + 1 : at + 2] == [scores[at]]:  # of a header's two rows, the lower names the points
            at += 1
        names = sheet.head[at][1]
        if scores[at] < 2 and (sheet.name or not scores[at]):
            shown = ", ".join(cell[:30] for cell in max((cells for _, cells in sheet.head), key=len)[:12])
            if "\x00" in shown:
                raise InputError(NOT_TEXT)
            try:
                understand(names, self.options)
            except InputError:
                raise NoTableError(
                    Message(
                        "header_unknown",
                        "no row has known column names, such as warehouse and time (found: {found!r}); "
                        "name them with {option} and the like",
                        found=shown,
                        option=self.options.column_hint("time"),
                    )
                ) from None
        self._read_table(names, sheet.frames(at, len(names)), sheet, label, _stated_zone(sheet.head[:at]))

    def finish(self) -> dict[str, Delivery]:
        for meaning in sorted(self._unmatched):
            raise InputError(no_such_column(meaning, self.options))
        collector = self.intake.collector
        deliveries = collector.finish()
        if collector.left_out:
            raise collector.left_out[0]
        if collector.conflicts:
            for label, unread in self._unread:
                with _located(label):
                    unread.check()
            self.notes.append(
                Message(
                    "points_came_again",
                    "{count:,} points came again with the same time and another value; the later one counts",
                    count=collector.conflicts,
                )
            )
        self._unread.clear()
        alike = defaultdict(list)
        for name in sorted(self.intake.known):
            alike[name.casefold().strip(punctuation + "。")].append(name)
        self.notes += [
            Message(
                "warehouses_alike",
                "{names} are kept as different warehouses; check the spelling",
                names=Joined(map(repr, names), " and "),
            )
            for names in alike.values()
            if len(names) > 1 and deliveries.keys() & names
        ]
        return deliveries

    def _files_in(self, folder: Path) -> list[Path]:
        found = [
            path
            for path in sorted(folder.rglob("*"))
            if path.is_file() and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        ]
        tables = [path for path in found if path.suffix.lower() in SUFFIXES]
        no_table = Message("file_left", "left, as it is no table")
        self.notes += [no_table.at(str(path)) for path in found if path.suffix.lower() not in SUFFIXES]
        if not tables:
            raise InputError(f"{folder}: the folder has no {', '.join(SUFFIXES)} file")
        return tables

    def _read_table(
        self, names: list[str], frames: Iterable[pl.DataFrame], sheet: Sheet, label: str, zone: tzinfo | None = None
    ) -> None:
        header = understand(names, self.options)
        self._unmatched &= unmatched_columns(header, self.options)
        reader, taken = TableReader(self.intake, header, from_workbook=sheet.name is not None, zone=zone), False
        unread = UnreadColumns(header, self.options, sheet.unit)
        texts = [str(header.place[each]) for each in ("warehouse", "cable", *SOURCE_LABELS) if each in header.place]
        left: dict[int, Message] = {}  # the first few
        left_count = 0
        for frame in frames:
            if sheet.escaped:
                frame = frame.with_columns(unescaped(pl.col(texts)))
            rows = reader.read(frame)
            if rows.refused:
                line = min(rows.refused)
                raise InputError(rows.refused[line].at(line_named(sheet.unit, line, len(rows.refused) - 1)))
            left, left_count = dict(nsmallest(EXAMPLES, (left | rows.left).items())), left_count + len(rows.left)
            unread.add(frame, rows.claims)
            taken |= bool(rows.usable.any())
        reader.check_one_warehouse()
        if header.shape:  # checked at the end, and only if any point came twice, since they are so many
            self._unread.append((label, unread))
        else:
            unread.check()
        notes = _what_was_left(left, left_count, sheet.unit, header.unused)
        notes += [] if taken else [Message("table_without_readings", "it has no readings")]
        self.notes += [note.at(label) for note in (*notes, *sorted(reader.points.remarks))]


def _what_was_left(examples: dict[int, Message], count: int, unit: Term, columns: list[str]) -> list[Message]:
    notes = [
        Message("line_left", "left {line}: {cause}", line=line_named(unit, line), cause=cause)
        for line, cause in examples.items()
    ]
    if count > EXAMPLES:
        notes.append(Message("more_lines_left", "left {count:,} more such {unit}s", count=count - EXAMPLES, unit=unit))
    if columns:
        notes.append(Message("columns_left", "left the columns {columns}", columns=Joined(columns[:20])))
    return notes


def _stated_zone(above_header: list[Line]) -> tzinfo | None:
    """Downloads of weather begin with a small table about the place."""
    for (_, names), (_, cells) in pairwise(above_header):
        about = {plain(name): cell.strip() for name, cell in zip(names, cells, strict=False)}
        with suppress(KeyError, ValueError, OverflowError):
            return timezone(timedelta(seconds=float(about["utcoffsetseconds"])))
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(about["timezone"])
    return None


@contextmanager
def _located(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(error.message.at(place)) from None
