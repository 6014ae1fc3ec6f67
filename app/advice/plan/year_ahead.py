"""What a tonne of grain will still cost over the next year, by its temperature, if the fans are run well.

The week's plan needs this to know whether an hour is worth using now, or whether the season will bring better air. It
is worked out backwards from the year's end, five days at a time, over the spells of weather that the climate makes
likely. Cost is electricity, water, warm days, and a penalty for missing a target or the storage class's limit.
"""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from app.advice.climate import HOURS_OF_DAY, LocalClimate, day_of_year
from app.advice.pile import Pile, class_limits_c
from app.advice.plan.fan_sets import FanSet
from app.advice.rules.permits import cooling_gap_c
from app.advice.settings import AdviceSettings
from app.grain.ageing import warm_days
from app.grain.arrays import Floats
from app.grain.facts import dated_targets
from app.twin.traits import USUAL_DEPTH_M

STEP_DAYS, STEPS = 5, 73
DRIFT_DAYS = 220  # in which a closed pile of the usual depth closes two thirds of its gap to the house around it
HOUSE_ABOVE_AIR_C = 2.0
TARGET_DAYS_AFTER_COLDEST, WINTER_ENDS_DAYS_AFTER_COLDEST = 45, 90
YEAR_ENDS_DAYS_AFTER_COLDEST = 255  # with the summer; the grain may well be gone by the winter after
# A degree above a target, and a degree above the storage limit for a day, in usual costs of a degree of cooling.
MISSED_TARGET, OVER_LIMIT_A_DAY = 1.0, 0.05


@dataclass(frozen=True)
class YearAhead:
    """Arrays are (step, temperature)."""

    today: date
    air_c: Floats  # (step,): the climate's mean
    grid_c: Floats
    cost: Floats  # from that step on
    next_c: Floats  # expected at the next step

    def cost_from(self, days_ahead: float, grain_c: Floats) -> Floats:
        step, part = divmod(days_ahead / STEP_DAYS, 1)
        cost = (1 - part) * self.cost[int(step)] + part * self.cost[int(step) + 1]
        return np.asarray(np.interp(grain_c, self.grid_c, cost))

    def expected_c(self, grain_c: float) -> Floats:
        """(step,)"""
        course_c = [grain_c]
        for next_c in self.next_c[:-1]:
            course_c.append(float(np.interp(course_c[-1], self.grid_c, next_c)))
        return np.array(course_c)

    def day(self, step: int) -> date:
        return self.today + timedelta(days=STEP_DAYS * int(step))


def year_ahead(today: date, pile: Pile, fans: FanSet, climate: LocalClimate, settings: AdviceSettings) -> YearAhead:
    target_c, days = pile.target_c(settings), day_of_year(today) + STEP_DAYS * (np.arange(STEPS) + 0.5)
    grid_c = np.arange(np.floor(min(*pile.layers_c, target_c)) - 3, max(*pile.layers_c, 26) + 2) + target_c % 1
    drop_c, spent = _cheapest_first(days, grid_c, pile, fans, climate, settings)
    air_c, drift = (
        climate.mean_c(days),
        STEP_DAYS / DRIFT_DAYS * USUAL_DEPTH_M / max(pile.facts.depth_m or USUAL_DEPTH_M, 2),
    )
    holding, penalties = _holding_cost(grid_c, pile, fans), _penalties(today, grid_c, pile, fans, climate, settings)
    cost, next_c = np.zeros((STEPS + 1, len(grid_c))), np.zeros((STEPS, len(grid_c)))
    last_step = (days_to_coldest(today, climate) + YEAR_ENDS_DAYS_AFTER_COLDEST) // STEP_DAYS
    for step in reversed(range(STEPS)):
        rested_c = grid_c + drift * (air_c[step] + HOUSE_ABOVE_AIR_C - grid_c)
        after_c = rested_c[:, None, None] - drop_c[step]
        total = spent[step] + np.interp(after_c, grid_c, cost[step + 1] + holding / 2 + penalties[step])
        best = total.argmin(2)[..., None]
        if step <= last_step:
            cost[step] = holding / 2 + np.take_along_axis(total, best, 2).mean((1, 2))
        next_c[step] = np.take_along_axis(after_c, best, 2).mean((1, 2))
    return YearAhead(today, air_c, grid_c, cost, next_c)


def days_to_coldest(today: date, climate: LocalClimate) -> int:
    """Below 0 late in the winter."""
    late = WINTER_ENDS_DAYS_AFTER_COLDEST
    return (climate.coldest_day - day_of_year(today) + late) % 365 - late


def _cheapest_first(
    days: Floats, grid_c: Floats, pile: Pile, fans: FanSet, climate: LocalClimate, settings: AdviceSettings
) -> tuple[Floats, Floats]:
    """(step, temperature, spell, choice): the cooling and the cost of using none, and then ever more, of its hours."""
    air_c, rh_pct = climate.likely_air(days)
    months = ((days % 365) // 30.5).astype(int)
    per_kwh = np.array([[fans.prices.per_kwh(month, hour) for hour in HOURS_OF_DAY] for month in range(1, 13)])[months]
    air_c, rh_pct, per_kwh = (
        np.broadcast_to(values, rh_pct.shape).reshape(STEPS, 1, rh_pct.shape[1], -1).astype(np.float32)
        for values in (air_c, rh_pct, per_kwh[:, None, :, None])
    )
    grain_c, hours = grid_c[:, None, None].astype(np.float32), 24 * STEP_DAYS / air_c.shape[-1]
    drop_c, cost = fans.hour(grain_c, air_c, rh_pct, per_kwh)
    run_gap_c, start_gap_c = cooling_gap_c(pile, running=True), cooling_gap_c(pile, running=False)
    usable = (grain_c - air_c >= (run_gap_c + start_gap_c) / 2) & (rh_pct <= settings.max_rh_pct) & (drop_c > 0)
    order = np.where(usable, cost / np.maximum(drop_c, 1e-6), np.inf).argsort()
    order += np.arange(0, order.size, order.shape[3]).reshape(*order.shape[:3], 1)
    # A choice adds two hours at a time. As a product of matrices, their sums are quick.
    sums = hours * (np.arange(order.shape[3])[:, None] < np.arange(0, order.shape[3] + 1, 2)).astype(np.float32)
    drop_c, cost = ((values * usable).take(order).reshape(-1, len(sums)) @ sums for values in (drop_c, cost))
    drop_c, cost = (values.reshape(*order.shape[:3], -1) for values in (drop_c, cost))
    # The rules stop the fans at the target, and when the grain nears the air.
    lowest_c = np.maximum(np.quantile(air_c, 0.3, 3, keepdims=True) + run_gap_c, pile.target_c(settings) - 1)
    used = np.minimum((grain_c - lowest_c).clip(0) / np.maximum(drop_c, 1e-6), 1)
    return used * drop_c, used * cost


def _holding_cost(grid_c: Floats, pile: Pile, fans: FanSet) -> Floats:
    """Of a step at each temperature."""
    limit_c = min(class_limits_c(pile.facts) or [np.inf])
    over_limit = OVER_LIMIT_A_DAY * fans.usual_cost_per_c * (grid_c - limit_c).clip(0)
    return np.asarray(STEP_DAYS * (fans.prices.warm_day_per_tonne * warm_days(grid_c) + over_limit))


def _penalties(
    today: date, grid_c: Floats, pile: Pile, fans: FanSet, climate: LocalClimate, settings: AdviceSettings
) -> Floats:
    """(step, temperature): at the end of the steps in which a target falls due."""
    targets = [
        (day_of_year(today) + days_to_coldest(today, climate) + TARGET_DAYS_AFTER_COLDEST, pile.target_c(settings))
    ]
    if stages := pile.facts.cooling_stages:
        targets += [(day_of_year(day), target_c) for day, target_c in dated_targets(stages)]
    penalties = np.zeros((STEPS, len(grid_c)))
    for day, target_c in targets:
        penalties[(day - day_of_year(today)) % 365 // STEP_DAYS] += (grid_c - target_c).clip(0)
    return MISSED_TARGET * fans.usual_cost_per_c * penalties
