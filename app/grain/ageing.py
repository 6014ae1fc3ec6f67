"""How fast stored grain ages, and how much of that it can bear.

A warm day is a day of ageing at 20 °C; ageing doubles with every 5.7 °C. Grain's safe storage time, counted in warm
days, then depends on its kind and moisture alone.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel

from app.grain.arrays import Floats
from app.grain.daily import DailyHistory
from app.grain.psychrometrics import GrainType

LifeModelName = Literal["wheat_germination", "corn_mould"]
DOUBLING_C = 5.7


def warm_days(grain_c: Floats) -> Floats:
    """How many days at 20 °C age the grain as much as one at this temperature."""
    return np.asarray(np.exp2((grain_c - 20) / DOUBLING_C))


def temperature_ageing_c(warm_days_a_day: float) -> float:
    """The temperature at which grain ages at that pace."""
    return 20 + DOUBLING_C * math.log2(warm_days_a_day)


@dataclass(frozen=True)
class LifeModel:
    name: LifeModelName
    moisture_range_pct: tuple[float, float]
    safe_warm_days: Callable[[float], float]  # by moisture

    def fits(self, moisture_pct: float) -> bool:
        return self.moisture_range_pct[0] <= moisture_pct <= self.moisture_range_pct[1]


LIFE_MODELS: dict[GrainType, LifeModel] = {
    # Fraser and Muir 1981: days = 10^(6.234 - 0.2118 M - 0.0527 t), until germination falls to 95 %.
    "wheat": LifeModel("wheat_germination", (12, 19), lambda pct: 10 ** (6.234 - 0.2118 * pct - 0.0527 * 20)),
    # North Dakota State University: 90, 150 and 270 days at 26.7, 21.1 and 15.6 °C are 203, 171 and 158 warm days.
    "corn": LifeModel("corn_mould", (14.5, 15.5), lambda pct: 158),
}


class Ageing(BaseModel):
    """The warm days of one filling of a house, from `since` to the day before `until`."""

    since: date
    until: date
    filled_on: date | None = None  # as logged or seen; None if the grain is older than the readings
    begun_at_revision: int | None = None  # the warehouse's input revision when it was last summed from the start
    by_sensor: list[float] = []  # as in `field_c.ravel()`; empty before the first day
    by_month: dict[date, float] = {}  # of the pile's mean, by the month's first day

    def continued(self, history: DailyHistory, shares: Floats, until: date) -> Self:
        """`shares` are each sensor's of the grain. The history must reach this record; its last day is held."""
        index = np.arange((self.until - history.first_day).days, (until - history.first_day).days)
        if not len(index):
            return self
        fields_c = history.filled_c[index.clip(max=len(history) - 1)].reshape(len(index), -1)
        days, by_month = np.nan_to_num(warm_days(fields_c.astype(np.float64))), dict(self.by_month)
        for day, mean in zip(index.tolist(), (days @ shares.ravel()).tolist(), strict=True):
            month = history.day(day).replace(day=1)
            by_month[month] = round(by_month.get(month, 0) + mean, 3)
        by_sensor = (days.sum(0) + (self.by_sensor or 0)).round(3).tolist()
        return self.model_copy(update={"until": until, "by_sensor": by_sensor, "by_month": by_month})
