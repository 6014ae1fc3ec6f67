"""Which of several modes proves best when each is run in the twin, under the weather that really followed.

The pile's modes share one set of fans, and differ in when their rules stop them. Airing the headspace leaves the pile
closed meanwhile. The twin has no headspace fans, so it counts neither their cost nor their effect.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from app.advice.climate import LocalClimate
from app.advice.pile import Air, Pile
from app.advice.plan.cheapest import Week
from app.advice.plan.choice import WORTH_STOPPING
from app.advice.plan.fan_schedule import FanHour, Prospect, roll
from app.advice.plan.fan_sets import FanSet, fan_sets
from app.advice.plan.year_ahead import year_ahead
from app.advice.prices import Prices
from app.advice.rules.modes import ANTI_CONDENSATION, MODES, PILE_MODES
from app.advice.settings import AdviceSettings
from app.grain.arrays import Floats
from app.grain.clock import to_datetime64
from app.grain.facts import WarehouseFacts
from app.grain.log import Mode, MoistureSample
from app.grain.quality.scans import CheckedScans
from app.grain.readings import AirReadings
from app.twin.house import House
from app.twin.state import Twin, follow
from app.twin.stepper import HourlyPile, hourly_pile

TRIAL_HOURS = 48


class Result(NamedTuple):
    """Of one mode's trial. The harms are means over its hours."""

    cost: float  # as plans count it, in usual costs of a degree of cooling
    condensation_c: float  # by which the surface is too near the dew point
    wetness_pct: float  # by which the wettest quarter of the depth lies above safe moisture

    def is_more_harmful_than(self, other: "Result") -> bool:
        """By more than the twin can resolve."""
        return self.condensation_c > other.condensation_c + 0.02 or self.wetness_pct > other.wetness_pct + 0.005


def shares(results: Mapping[Mode, Result]) -> dict[Mode, float]:
    """The modes come in the rules' order. Harm decides before money, and the order where neither does.

    Each place in the order is worth the saving for which a plan stops running fans, so equal modes share 73 to 27.
    """
    first = next(iter(results.values()))
    safe = {mode: result for mode, result in results.items() if not result.is_more_harmful_than(first)}
    best = {mode: result for mode, result in safe.items() if first.is_more_harmful_than(result)} or safe
    scores = [-result.cost / WORTH_STOPPING - place for place, result in enumerate(best.values())]
    return dict(zip(best, softmax(scores).tolist(), strict=True))


def resting_twin(now: datetime, facts: WarehouseFacts, samples: Sequence[MoistureSample], buried_c: Floats) -> Twin:
    """From one scan, with NaN where no sensor is buried. It has learned from no fan run."""
    scans = CheckedScans(
        np.array([to_datetime64(now)]), np.nan_to_num(buried_c)[None], np.zeros((1, *buried_c.shape), np.uint8)
    )
    return follow(House(now, facts, samples, scans, AirReadings.empty(), np.isfinite(buried_c)))


@dataclass(frozen=True)
class Trial:
    """One hour of one warehouse, from which each mode is tried."""

    twin: Twin
    pile: Pile
    airs: Sequence[Air]  # hourly, from now
    climate: LocalClimate
    zone: tzinfo
    settings: AdviceSettings

    def label(self, modes: Sequence[Mode]) -> dict[str, float]:
        """A share for each of these modes, which are needed and allowed now."""
        won = shares(self.results(modes))
        return {mode: won.get(mode, 0.0) for mode in modes}

    def results(self, modes: Sequence[Mode]) -> dict[Mode, Result]:
        prospects = {mode: self._prospect(mode) for mode in modes}
        if len({tuple(hour.ahead for hour in roll(prospect)) for prospect in prospects.values()}) == 1:
            return dict.fromkeys(modes, Result(0, 0, 0))  # the same fan hours, as in most trials: nothing to weigh
        today = self.twin.house.now.astimezone(self.zone).date()
        year, results = year_ahead(today, self.pile, self._fans, self.climate, self.settings), {}
        for mode, prospect in prospects.items():
            schedule = Week(prospect, self._fans, year, self.zone).whenever_allowed
            results[mode] = Result(schedule.cost / self._fans.usual_cost_per_c, *self._harms(schedule.hours))
        return results

    @cached_property
    def _fans(self) -> FanSet:
        return fan_sets(self.twin, Prices(), self.pile.safe_moisture_pct)[0]

    @cached_property
    def _start(self) -> HourlyPile:
        return hourly_pile(self.twin)

    def _prospect(self, mode: Mode) -> Prospect:
        """The mode runs now, and until its rule stops it. The pile's other modes fill the hours that it leaves."""
        pile, settings = self.pile, self.settings
        needed = [each for each in PILE_MODES if MODES[each].need(pile, True, settings).met]
        prospect = Prospect(self.twin.house.now, self.airs, pile, self._start, None, needed, None, None, settings)
        if mode in PILE_MODES:
            return replace(prospect, modes=[mode, *(each for each in needed if each != mode)], advised=mode)
        stops = (hour for hour, air in enumerate(self.airs) if not MODES[mode].may_run(pile, air, True, settings))
        aired_h = next(stops, len(self.airs))
        return replace(prospect, airs=[*[None] * aired_h, *self.airs[aired_h:]])

    def _harms(self, hours: Sequence[FanHour]) -> tuple[float, float]:
        piles, columns = [self.pile, *(hour.after for hour in hours)], [self._start]
        for hour in hours:
            columns.append(columns[-1].after_an_hour(hour.air.temperature_c, hour.air.rh_pct))
        risks = (ANTI_CONDENSATION.need(pile, True, self.settings) for pile in piles)
        room_pct = self.pile.safe_moisture_pct - self._fans.moisture_pct
        harms = [
            [(risk.margin or 0) * risk.met for risk in risks],
            [max(column.wettest_gain_pct - room_pct, 0) for column in columns],
        ]
        lasting_h = np.diff([0, *(hour.ahead for hour in hours), len(self.airs)])
        condensation_c, wetness_pct = np.average(harms, 1, lasting_h).tolist()
        return condensation_c, wetness_pct
