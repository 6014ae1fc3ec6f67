"""A row's time in SQL, and conditions on it in the forms that an index can serve."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

_CHINESE_MARKS = {"年": "-", "月": "-", "日": " ", "时": ":", "点": ":", "分": ":", "秒": "", "：": ":"}
_SECOND, _DAY = timedelta(seconds=1), timedelta(days=1)

# whole: one column of a date type. split: a date of such a type, and a TIME. mixed: such a date, and text that is a
# time of day or a whole time on that date. text: anything else, which no index can serve.
Form = Literal["whole", "split", "mixed", "text"]


class Part(NamedTuple):
    """Of the rows without a usable time. The old part has a real date before the border; the near part is the rest."""

    border: datetime
    is_old: bool = False


@dataclass(frozen=True)
class RowTime:
    form: Form
    time: str
    date: str | None = None

    @property
    def goes_by_date(self) -> bool:
        """Rows are then found by the column of dates."""
        return self.form in ("split", "mixed")

    @property
    def value(self) -> str:
        if self.form == "whole":
            return self.time
        if not self.date:
            return as_time(self.time)
        joined = f"TIMESTAMP(DATE({self.date if self.goes_by_date else as_time(self.date)}), {self.time})"
        return joined if self.form == "split" else f"IF({is_time_of_day(self.time)}, {joined}, {as_time(self.time)})"

    def around(self, since: datetime, until: datetime) -> str:
        """Also true of some rows just outside, but an index alone can answer it."""
        if not self.goes_by_date:
            return self._between(since, until)
        return f"{self.date} >= '{_first_day(since)}' AND {self.date} < '{(until - _SECOND + _DAY).date()}'"

    def during(self, since: datetime, until: datetime) -> str:
        exactly = [self._between(since, until)] * self.goes_by_date
        return " AND ".join([self.around(since, until), *exactly, self._is_real])

    def outside(self, since: datetime, until: datetime, part: Part | None = None) -> str:
        """The rows that `during` leaves out. Where they go by date, an index finds only the near part."""
        left_out = f"({self.during(since, until)}) IS NOT TRUE"
        if part and self.date and self.goes_by_date:
            places = f"{'NOT ' * part.is_old}({_strange_or_from(self.date, since, until, _first_day(part.border))})"
        elif part and part.is_old:
            return "FALSE"
        elif self.form == "whole":
            places = f"({_strange_or_from(self.time, since, until, until)})"
        else:
            return left_out
        return f"{left_out} AND {places}"  # in this order, or a scan would try each place on each row

    def _between(self, since: datetime, until: datetime) -> str:
        return f"{self.value} >= '{since}' AND {self.value} < '{until}'"

    @property
    def _is_real(self) -> str:
        day = self.date if self.goes_by_date else self.value
        is_real = f"DAY({day}) BETWEEN 1 AND DAY(LAST_DAY({day}))"
        in_the_day = f"TIME_TO_SEC({self.time}) BETWEEN 0 AND {_DAY // _SECOND}"
        if self.form == "mixed":
            in_the_day = f"IF({is_time_of_day(self.time)}, {in_the_day}, DATE({self.value}) = DATE({self.date}))"
        return f"{is_real} AND {in_the_day}" if self.goes_by_date else is_real


def _first_day(since: datetime) -> date:
    return (since - _SECOND).date()  # midnight may be written as 24:00 of the day before


def _strange_or_from(column: str, since: datetime, until: datetime, first: date) -> str:
    """A date such as 2026-12-00 or 2026-02-30 sorts between two months."""
    months = [datetime(year, month, 1) for year in range(since.year, until.year + 1) for month in range(1, 13)]
    places = [f"{column} IS NULL", f"{column} < '{since}'", f"{column} >= '{first}'"]
    return " OR ".join(places + [f"{column} > '{month - _SECOND}' AND {column} < '{month}'" for month in months])


def is_time_of_day(column: str) -> str:
    return f"LOCATE(':', {column}) IN (2, 3)"


def as_time(column: str) -> str:
    """Also of text such as 2027年1月2日 14时30分."""
    text = plain = f"CONVERT({column} USING utf8mb4)"
    for mark, sign in _CHINESE_MARKS.items():
        plain = f"REPLACE({plain}, '{mark}', '{sign}')"
    return f"CAST(IF(LOCATE('年', {text}), TRIM(TRAILING ':' FROM TRIM({plain})), {text}) AS DATETIME)"
