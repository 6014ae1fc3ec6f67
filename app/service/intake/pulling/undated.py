"""Looks for a source's rows that have no usable time, since they may tell of gas, handling or rain."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from app.service.intake.pulling.cursor import OldUndated, Saver
from app.service.intake.source_reading import read_undated
from app.sources.database.mysql import MySqlTable
from app.sources.database.row_time import Part

BORDER_LAG = timedelta(days=28)  # with more, too many rows would count as near


def note_undated(saver: Saver, table: MySqlTable, border: datetime, until: datetime, *, everywhere: bool) -> None:
    """Rows with a real date before `border` take a scan to find, so as a rule they wait for a review, as if dated.

    Rain without a time is taken to fall when its row appears.
    """
    cursor, old = saver.cursor, saver.cursor.old_undated
    if old and (everywhere or old.withholds or not old.border <= border <= old.border + BORDER_LAG):
        old = None
    parts = [Part(old.border)] if old else [Part(border), Part(border, is_old=True)]
    counts = {part: table.count_undated(until, part) for part in parts}
    if any(table.has_times_off_their_date(until, part) for part in parts if counts[part]):
        table.stop_going_by_date()
        cursor.times_off_their_date, cursor.pace.rows_scanned = True, table.rows_scanned()
        note_undated(saver, table, border, until, everywhere=True)
        return
    cursor.undated, rainy_rows = (old.rows, old.rainy_rows) if old else (0, 0)
    for part, rows in counts.items():
        found = read_undated(saver.depot, saver.source, table, until, part) if rows else Counter()
        cursor.note_lasting(name := "old undated" if part.is_old else "undated", found)
        rainy = sum(count for unplaced, count in found.items() if unplaced.topic == "rain")
        cursor.undated, rainy_rows = cursor.undated + rows, rainy_rows + rainy
        if part.is_old:
            cursor.old_undated = OldUndated(
                border=border, rows=rows, rainy_rows=rainy, withholds=name in cursor.unplaced
            )
    if rainy_rows > cursor.undated_rain:
        cursor.unplaced_rain_at = datetime.now(UTC)
    cursor.undated_rain = rainy_rows
