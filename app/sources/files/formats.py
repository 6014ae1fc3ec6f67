"""Opens a file as sheets. The content tells the format, since uploads have no suffix."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from app.errors import InputError
from app.sources import limits
from app.sources.files.csv_sheet import csv_sheet
from app.sources.files.json_sheet import json_items, records_sheet
from app.sources.files.sheets import BATCH_CHARACTERS, Sheet, check_size
from app.sources.files.workbook_sheets import workbook_sheets
from app.wording.messages import Message, Term

NOT_TEXT = Message("not_text", "it is neither a workbook nor text in UTF-8 or GB18030; save it as CSV UTF-8 or xlsx")


def is_workbook(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_sheets(path: Path) -> Iterator[Sheet]:
    with path.open("rb") as file:
        start = file.read(4096)
    if is_workbook(start):
        check_size(path.stat().st_size, limits.MAX_WORKBOOK_BYTES, Term("a workbook"))
        yield from workbook_sheets(path)
        return
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*[\[{\]])', start) or path.suffix.lower() == ".json"
    limit, what = (limits.MAX_JSON_BYTES, "JSON") if is_json else (limits.MAX_CSV_BYTES, "CSV")
    check_size(path.stat().st_size, limit, what)
    try:
        with _open_text(path) as text:
            yield records_sheet(partial(json_items, text.read())) if is_json else csv_sheet(text)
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
