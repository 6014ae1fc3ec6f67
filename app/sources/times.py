"""Times in the spellings that depots and spreadsheets use."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np
import polars as pl

from app.grain.arrays import Times
from app.grain.clock import FIRST_YEAR, to_utc
from app.sources.cells import fill_in, folded

_EPOCH = datetime(1970, 1, 1)
_EXCEL_EPOCH = datetime(1899, 12, 30)
EARLIEST = datetime(FIRST_YEAR, 1, 1)
_PLACEHOLDER_S = 0
_LATEST_S = 2**33 - 1

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = (
    r"(?:[ t_,]*(?P<half>上午|下午)? *(?P<hour>\d{1,2})[:时点](?:(?P<minute>\d{1,2})分?)?"
    r"(?::?(?P<second>\d{1,2}(?:[.,]\d+)?)秒?)?"
    r" *(?P<meridiem>[ap]m)? *(?P<utc>z|utc|gmt)?(?P<offset>[-+]\d\d?(?::?\d\d)?)?)?"
)
_YEAR_LAST = r"(?P<first>\d{1,2})(?P<mark>[-/.])(?P<next>\d{1,2})[-/.](?P<year>\d{4})"
_SPELLINGS = [
    re.compile(day + _CLOCK)
    for day in (
        r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d{1,2}) ?[-/.月] ?(?P<day>\d{1,2})(?!\d) ?日?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        _YEAR_LAST,
        r"(?P<day>\d{1,2})[- ](?P<name>[a-z]{3})[a-z]*\.?[- ,]+(?P<year>\d{4})",
        r"(?P<name>[a-z]{3})[a-z]*\.? (?P<day>\d{1,2}),? (?P<year>\d{4})",
    )
]


class TimeReader:
    """Reads one table's times, and remembers whether its dates put the day or the month first."""

    def __init__(self, zone: tzinfo, date_order: str | None) -> None:
        self.zone, self.date_order = zone, date_order

    def read(self, cells: pl.Series) -> Times:
        """UTC; NaT where a cell is blank or unreadable, and 1970 for a zero date."""
        texts = cells.drop_nulls().unique()
        usual = texts.set(~texts.str.contains(r"^(199|20\d)\d-\d\d-\d\d \d\d:\d\d:[0-5]\d$"), None)
        local = usual.str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False)
        self._learn_order(texts.filter(local.is_null()))
        utc = to_utc(local.fill_null(EARLIEST).to_numpy().astype("datetime64[s]"), self.zone)
        seconds, _ = fill_in(pl.Series(utc.astype(np.int64)).set(local.is_null(), None), texts, self._seconds)
        found = cells.replace_strict(texts, seconds, default=None, return_dtype=pl.Int64)
        return found.fill_null(np.iinfo(np.int64).min).to_numpy().astype("datetime64[s]")

    def is_ambiguous(self, text: str) -> bool:
        return self.date_order is None and bool(re.match(_YEAR_LAST, folded(text)))

    def _learn_order(self, texts: pl.Series) -> None:
        dates = [] if self.date_order else [match for text in texts if (match := re.match(_YEAR_LAST, folded(text)))]
        day_first = any(int(match["first"]) > 12 or match["mark"] == "." for match in dates)
        if day_first != any(int(match["next"]) > 12 for match in dates):
            self.date_order = "dmy" if day_first else "mdy"

    def _seconds(self, text: str) -> int | None:
        text = folded(text).lstrip("'")
        if re.match(r"0000|0$", text):
            return _PLACEHOLDER_S
        try:
            moment = self._moment(text)
        except (ValueError, OverflowError):
            return None
        offset = moment.replace(tzinfo=moment.tzinfo or self.zone).utcoffset() or timedelta()
        return min(max(round((moment.replace(tzinfo=None) - _EPOCH - offset).total_seconds()), 0), _LATEST_S)

    def _moment(self, text: str) -> datetime:
        if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):
            return _EXCEL_EPOCH + timedelta(days=float(text.replace(",", ".")))
        if re.fullmatch(r"1\d{9}(\d{3}|\.\d+)?", text):
            return datetime.fromtimestamp(float(text) / (1000 if text.isdigit() and len(text) > 10 else 1), UTC)
        text = re.sub(r"^(\d{8})[ t]?(\d\d)(\d\d)(\d\d)?(z?)$", r"\1 \2:\3\4\5", text)
        parts = next((match.groupdict() for spelling in _SPELLINGS if (match := spelling.fullmatch(text))), None)
        if parts is None or ("first" in parts and not self.date_order and int(parts["first"]) != int(parts["next"])):
            raise ValueError(text)
        if "first" in parts:
            parts["day"], parts["month"] = (parts["first"], parts["next"])[:: -1 if self.date_order == "mdy" else 1]
        month = _MONTHS.index(parts["name"]) + 1 if "name" in parts else int(parts["month"])
        hour, minute = int(parts["hour"] or 0), int(parts["minute"] or 0)
        second = float((parts["second"] or "0").replace(",", "."))
        if half := parts["half"] or parts["meridiem"]:
            hour = hour % 12 + (12 if half in ("下午", "pm") else 0)
        if minute > 59 or second >= 61 or hour * 60 + minute > 24 * 60:
            raise ValueError(text)
        zone = UTC if parts["utc"] else None
        if offset := parts["offset"]:
            offset = re.sub(r"^([-+])(\d)(?=:|$)", r"\g<1>0\2", offset)
            zone = datetime.fromisoformat(f"2000-01-01T00:00{offset}").tzinfo  # type: ignore[assignment]
        day = datetime(int(parts["year"]), month, int(parts["day"]), tzinfo=zone)
        return day + timedelta(hours=hour, minutes=minute, seconds=second)
