"""Where in the storage year a house stands, and what the climate is expected to bring."""

from datetime import date, timedelta

import numpy as np

from app.advice.climate import day_of_year
from app.advice.situation import Situation
from app.grain.arrays import Floats
from app.twin.equipment import STEP_DAYS, SUN_C

# In days after the climate's coldest one.
SPRING, WINTER_ENDS, MIDSUMMER, AUTUMN = 45, 60, 183, 270


def day_in_year(situation: Situation) -> int:
    return situation.climate.days_since_coldest(situation.today)


def outside_until_autumn_c(situation: Situation, first_day_in_year: int) -> Floats:
    """The climate's, for each step of the twin's summer."""
    climate = situation.climate
    return climate.mean_c(climate.coldest_day + np.arange(first_day_in_year + STEP_DAYS / 2, AUTUMN, STEP_DAYS))


def end_of_heat(situation: Situation, limit_c: float) -> date:
    """The first day after midsummer on which a closed headspace is expected to stay below the limit by itself."""
    climate, present = situation.climate, day_in_year(situation)
    days = np.arange(max(present, MIDSUMMER), max(present, AUTUMN) + 1.0)
    is_over = climate.mean_c(climate.coldest_day + days) + SUN_C < limit_c
    return situation.today + timedelta(days=int(days[is_over.argmax() if is_over.any() else -1]) - present)


def lowest_outside_c(situation: Situation) -> float | None:
    """Of the last week."""
    week_c = situation.last_air(days=7).outside_c
    return float(np.nanmin(week_c)) if np.isfinite(week_c).any() else None


def cold_air_from(situation: Situation, air_c: float, max_rh_pct: float, within_days: int) -> date | None:
    """When a tenth of a week is expected to be this cold and dry, if the last week's air moves on with the climate."""
    week = situation.last_air(days=7)
    week = week.select(np.isfinite(week.outside_c))
    if not len(week):
        return None
    is_damp = (week.outside_rh_pct > max_rh_pct) | (week.precipitation_mm > 0)
    coldest_c = np.sort(np.where(is_damp, np.inf, week.outside_c))[len(week) // 10]
    climate_c = situation.climate.mean_c(day_of_year(situation.today) + np.arange(within_days + 1.0))
    is_cold = coldest_c + climate_c - climate_c[0] <= air_c
    return situation.today + timedelta(days=int(is_cold.argmax())) if is_cold.any() else None
