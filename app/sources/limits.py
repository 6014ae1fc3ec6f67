"""How much Granair takes in. Each lies far above real use."""

from datetime import timedelta

from app.grain.grid_limit import MAX_POINTS as MAX_POINTS

FUTURE_ALLOWANCE = timedelta(days=1)  # how far ahead a reading may be dated
MAX_INDEX = 500  # row, column or layer
USUAL_INDEX = 50  # no limit, but few houses have more along an axis
MAX_LABEL_CHARACTERS = 64
MAX_COLUMNS = 16_384
MAX_SHEET_CELLS = 20_000_000
MEGABYTE = 10**6
MAX_CSV_BYTES = 2000 * MEGABYTE
MAX_JSON_BYTES = 100 * MEGABYTE
MAX_WORKBOOK_BYTES = 100 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_LINE_CHARACTERS = 4 * MEGABYTE
MAX_REQUEST_BYTES = 64 * MEGABYTE
SMALL_REQUEST_BYTES = MEGABYTE  # a larger one is read by a process of its own,
MAX_REQUEST_MEMORY_BYTES = 700 * MEGABYTE  # which may grow to this
