"""The air above the pile: whether something is cooling it, and how warm the grain can bear it to be."""

import math
from dataclasses import dataclass

import numpy as np

from app.advice.pile import Pile
from app.advice.settings import AdviceSettings
from app.advice.situation import Situation
from app.grain.arrays import Floats
from app.twin.equipment import SUN_C, top_response

TREND_DAYS, AHEAD_DAYS = 7, 14
TREND_LASTS_DAYS = 10  # a trend slows, so it is carried on for less than the days ahead
POINT_MARGIN_C, LAYER_MARGIN_C, MEAN_MARGIN_C = 0.2, 0.5, 0.1
MEAN_TRENDS = 2  # the mean answers slowly, so its trend is carried on for this much longer
ABOVE_LIMIT_C = 1.0  # the most by which a setpoint passes the limit: no sensor sees the very surface
LOWEST_SETPOINT_C = 16.0
HELD_DAYS, STILL_C = 10, 0.8
LAGS_DAYS, RECOVERED_C = 7, 0.5
OUTSIDE_COLDER_C = 2.0  # than a cooled headspace, for the fans to take over from what cools it
COOLED_C, FAR_COOLED_C, HOT_DAYS_C = 1.5, 4.0, 24.0


def is_cooled(situation: Situation, pile: Pile) -> bool:
    """A headspace lies between the outside air and the grain. Only a machine takes it below both, or far down."""
    inside_c, day_c, days_c = situation.mean_headspace_c(1), situation.mean_outside_c(1), situation.mean_outside_c(4)
    if inside_c is None or day_c is None or days_c is None or pile.headspace_c is None:
        return False
    inside_c, outside_c = max(inside_c, pile.headspace_c), min(day_c, days_c)
    if outside_c >= HOT_DAYS_C and inside_c <= outside_c - FAR_COOLED_C:
        return True
    is_within_reach = inside_c >= LOWEST_SETPOINT_C - 0.5  # winter's clear nights, too, can chill a roof
    is_below_grain = inside_c <= pile.mean_c - COOLED_C and inside_c < pile.layers_c[0]
    is_below_air = inside_c <= outside_c - COOLED_C or _is_held_below_air(situation, inside_c)
    return is_within_reach and is_below_grain and is_below_air and not _lags_behind_warm_spell(situation)


def _lags_behind_warm_spell(situation: Situation) -> bool:
    """The air itself was lately cold enough to take the headspace this low, and it has been warming since."""
    inside_c = situation.mean_headspace_c(1)
    days = ((situation.mean_headspace_c(1, ago), situation.mean_outside_c(1, ago)) for ago in range(1, LAGS_DAYS + 1))
    return inside_c is not None and any(
        then_c is not None and air_c is not None and air_c < inside_c and then_c < inside_c - RECOVERED_C
        for then_c, air_c in days
    )


def _is_held_below_air(situation: Situation, inside_c: float) -> bool:
    """It has stood still, as under a thermostat, since days that were well warmer. So a mild night proves nothing."""
    if not (history := situation.history):
        return False
    insides_c, outsides_c = (values[::-1][:HELD_DAYS] for values in (history.inside_c, history.outside_c))
    is_still = ~np.logical_or.accumulate(np.abs(insides_c - inside_c) > STILL_C)
    return bool((is_still & (insides_c <= outsides_c - COOLED_C)).sum() >= 2)


def headspace_c(situation: Situation, days: int) -> float | None:
    """Its mean. Without a sensor of its own, by those that hang in it, or else by the outside air."""
    if (inside_c := situation.mean_headspace_c(days)) is not None:
        return inside_c
    tops = situation.geometry.cable_tops
    if situation.history and (in_air := tops & ~situation.buried).sum() > tops.sum() / 2:
        return float(situation.history.filled_c[-days:, in_air].mean())
    outside_c = situation.mean_outside_c(days)
    return None if outside_c is None else outside_c + SUN_C


def driest_setpoint_c(pile: Pile, settings: AdviceSettings) -> int:
    """The lowest at which moisture from the warmest layer is not about to condense on top."""
    return math.floor(max(pile.dew_points_c(max(pile.layers_c))) + settings.condensation_margin_c) + 1


@dataclass(frozen=True)
class Bearable:
    """The warmest headspace under which the next two weeks keep within the limits."""

    for_top_c: float
    for_mean_c: float  # infinite if the headspace cannot keep the mean's limit
    top_c: float  # the top's hottest point, now
    top_limit_c: float


def bearable(situation: Situation, pile: Pile, buried_c: Floats, lately_c: float, *, reaches_deep: bool) -> Bearable:
    """It starts from what the last week's headspace, `lately_c`, does to the grain.

    Unless the equipment `reaches_deep`, the top is not held below deeper points that a wall has heated past the limit.
    """
    (mean_limit_c, point_limit_c), buried = pile.limits_c, situation.buried
    change_c = np.zeros_like(buried_c)
    if (history := situation.history) and (days := min(TREND_DAYS, len(history) - 1)):
        change_c = (history.filled_c[-1] - history.filled_c[-1 - days]) * TREND_LASTS_DAYS / TREND_DAYS
    top = buried & (buried.cumsum(-1) == 1)
    ahead_c, response = buried_c + change_c, top_response(AHEAD_DAYS)
    deep_c = float(buried_c[buried & ~top].max(initial=-np.inf))
    ceiling_c = point_limit_c - POINT_MARGIN_C if deep_c <= point_limit_c else deep_c
    watched = buried if reaches_deep and deep_c <= point_limit_c else top
    room_c = min(
        ceiling_c - ahead_c[watched].max(),
        point_limit_c - LAYER_MARGIN_C - float(situation.geometry.mean(ahead_c, top)),
    )
    mean_room_c = (
        mean_limit_c - MEAN_MARGIN_C - pile.mean_c - MEAN_TRENDS * float(np.nansum(change_c * situation.grain_shares))
    )
    is_kept = pile.mean_c <= mean_limit_c and deep_c <= point_limit_c
    return Bearable(
        min(lately_c + float(room_c) / response, point_limit_c + ABOVE_LIMIT_C),
        lately_c + mean_room_c * len(pile.layers_c) / response if is_kept else math.inf,
        float(buried_c[top].max()),
        max(point_limit_c, deep_c),
    )
