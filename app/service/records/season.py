"""A season's account of energy and water, by lot."""

from datetime import UTC, date, datetime

from pydantic import BaseModel

from app.advice.observation import DAY
from app.advice.records.lots import LotAccount
from app.errors import InputError
from app.grain.clock import FIRST_YEAR, end_of_day, start_of_day
from app.service.depot import Depot
from app.service.records.books import open_books
from app.wording.messages import Message

FIRST_MONTH = 9  # the autumn's cooling, the winter's cold and the summer that spends it then fall in one season


class SeasonAccount(BaseModel):
    first_day: date
    last_day: date
    lots: list[LotAccount]


def season_account(depot: Depot, year: int | None = None, warehouse_id: str | None = None) -> SeasonAccount:
    """From 1 September of that year; by default the present season, for the whole depot."""
    today = depot.day(datetime.now(UTC))
    present = today.year - (today.month < FIRST_MONTH)
    if not FIRST_YEAR <= (year := present if year is None else year) <= present:
        raise InputError(
            Message(
                "no_such_season",
                "a season is named by the year in which it begins, from {first} to {last}",
                first=FIRST_YEAR,
                last=present,
            )
        )
    first, last, lots = date(year, FIRST_MONTH, 1), date(year + 1, FIRST_MONTH, 1) - DAY, []
    for each in depot.warehouses(warehouse_id):
        with open_books(depot, each) as books:
            lots += books.accounts(start_of_day(first, depot.zone), end_of_day(last, depot.zone))
    return SeasonAccount(first_day=first, last_day=min(last, today), lots=lots)
