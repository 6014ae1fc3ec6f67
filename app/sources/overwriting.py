"""Keeps an export from replacing a file of readings, which may be the only copy."""

from contextlib import suppress
from pathlib import Path

from app.errors import ConflictError, InputError
from app.sources.formats import read_sheets
from app.sources.headers import understand
from app.sources.report_sheet import is_report
from app.sources.settings import ReadOptions

HEADER_WITHIN_ROWS = 10  # further down, the daily report has a table of air too


def spare_readings(path: Path, exported: str | None = None) -> None:
    """An export of `readings` or `air` may replace a file of the same form."""
    if path.is_file() and (held := _held_by(path)) not in (None, exported):
        raise ConflictError(
            f"{path} holds {'air ' * (held == 'air')}readings, so it is left as it is; name another file"
        )


def _held_by(path: Path) -> str | None:
    with suppress(InputError):
        for sheet in read_sheets(path):
            if is_report(sheet.head):
                return "a report"
            for _, cells in sheet.head[:HEADER_WITHIN_ROWS]:
                with suppress(InputError):
                    shape = understand(cells, ReadOptions(), needs_warehouse=False).shape
                    return {None: "air", "point": "readings"}.get(shape, shape)
    return None
