from datetime import datetime
from itertools import chain
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from app.errors import InputError
from app.sources.files import workbook_sheets as module
from app.sources.files.sheets import as_frames
from app.sources.files.workbook_sheets import workbook_sheets

CELLS = [1, True, 0, False, "1", 17.25, None, datetime(2025, 5, 1, 14), "东 1", -0.0, 1e-5]
BOOK = Path("book.xlsx")


def write(rows, merged=None):
    with xlsxwriter.Workbook(BOOK, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        for row in range(rows):
            sheet.write_row(row + 2, 1, [CELLS[(row + 3 * column) % len(CELLS)] for column in range(4)])
        if merged:
            sheet.merge_range(merged, "一号仓")


def frames(width):
    return [frame for sheet in workbook_sheets(BOOK) for frame in sheet.frames(-1, width)]


@pytest.mark.parametrize("width", [2, 4, 6])
def test_a_long_sheet_reads_by_column_as_it_does_by_row(width, monkeypatch):
    monkeypatch.setattr(module, "BATCH_CHARACTERS", 30_000)
    write(3500)
    by_row = [frame for sheet in workbook_sheets(BOOK) for frame in as_frames(chain(sheet.head, sheet.rest), width)]
    assert len(by_column := frames(width)) > 1
    assert pl.concat(by_column).equals(pl.concat(by_row))
    assert {"1", "True", "0", "False"} < set(by_column[-1]["0"])


def test_a_cell_that_is_merged_far_down_holds_for_its_rows():
    write(1200, merged="F1000:F1100")
    assert pl.concat(frames(5))["4"].to_list() == [""] * 999 + ["一号仓"] * 101 + [""] * 102


def test_a_workbook_that_is_damaged_far_inside_is_refused():
    write(20_000)
    content = bytearray(BOOK.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 50] = bytes(range(50))
    BOOK.write_bytes(content)
    with pytest.raises(InputError, match="cannot be opened"):
        frames(4)
