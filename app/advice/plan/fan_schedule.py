"""Rolls the mode rules forward over the hours ahead, while the twin cools the pile."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from app.advice.advice import Stop
from app.advice.decision.fans import restart_guards
from app.advice.observation import HOUR
from app.advice.pile import Air, Pile
from app.advice.rules.modes import MODES
from app.advice.settings import AdviceSettings
from app.grain.log import Mode
from app.twin.stepper import HourlyPile

MIN_WINDOW_H = 3


class FanHour(NamedTuple):
    ahead: int  # hours after the first
    mode: Mode
    air: Air
    after: Pile
    drop_c: float
    water_lost_share: float  # of the grain's mass


@dataclass(frozen=True)
class Prospect:
    first_hour: datetime
    airs: Sequence[Air | None]
    pile: Pile
    twin: HourlyPile | None  # None while the airflow is unknown; the pile then stays as it is
    room_pct: float | None  # how far a layer may rise above the pile's present moisture; None for no limit
    modes: Sequence[Mode]  # those that may be planned, in order of preference
    advised: Mode | None  # what the rules allow now, on the measured air
    last_stop: Stop | None
    settings: AdviceSettings
    wetting_room_pct: float = math.inf  # the same room for conditioning, which keeps to it in its thinnest layer
    wetting_hours: float = math.inf  # the most that it may have


def roll(prospect: Prospect, left_out: Container[int] = ()) -> list[FanHour]:
    """Every hour that the rules would use. Cooling skips those `left_out`, unless there is danger by then."""
    pile, stop, settings, airs = prospect.pile, prospect.last_stop, prospect.settings, prospect.airs
    hours: list[FanHour] = []
    running: Mode | None = None
    twin, has_other_modes = prospect.twin, any(not MODES[mode].lowers_temperature for mode in prospect.modes)

    def waits(mode: Mode, air: Air) -> bool:
        """In an hour that is left out. Cooling that is held back keeps the fans off for conditioning too."""
        planned = [MODES[each] for each in prospect.modes]
        if MODES[mode].averts_danger or any(r.averts_danger and r.need(pile, False, settings).met for r in planned):
            return False
        cooling = (rules for rules in planned if rules.lowers_temperature)
        return MODES[mode].lowers_temperature or any(rules.may_run(pile, air, False, settings) for rules in cooling)

    def is_wet_enough() -> bool:
        if sum(MODES[hour.mode].adds_water for hour in hours) >= prospect.wetting_hours:
            return True
        return twin is not None and twin.gains_pct.max() >= prospect.wetting_room_pct

    def suits(mode: Mode, index: int, is_running: bool) -> bool:
        if (air := airs[index]) is None or (index in left_out and waits(mode, air)):
            return False
        if index and MODES[mode].adds_water and is_wet_enough():
            return False
        return MODES[mode].may_run(pile, air, is_running, settings)

    def may_start(mode: Mode, index: int, air: Air) -> bool:
        following = range(index + 1, min(index + MIN_WINDOW_H, len(airs)))
        return (
            suits(mode, index, False)
            and not restart_guards(mode, pile, air, stop, prospect.first_hour + index * HOUR, settings)
            and (running is not None or all(suits(mode, later, True) for later in following))
        )

    for index, air in enumerate(airs):
        mode = None
        if air and index == 0:
            mode = prospect.advised if prospect.advised and suits(prospect.advised, 0, True) else None
        elif air and (index not in left_out or has_other_modes):
            fitting = (
                m for m in prospect.modes if (suits(m, index, True) if m == running else may_start(m, index, air))
            )
            mode = next(fitting, None)
        after = twin.after_an_hour(air.temperature_c, air.rh_pct) if twin and mode and air else None
        if twin and after and wets_too_far(prospect, twin, after) and index:
            mode = None
        if mode and air:
            cooled, lost_share = pile, 0.0
            if twin and after and prospect.twin:
                cooled = prospect.pile.changed_by(*after.change_since(prospect.twin))
                twin, lost_share = after, after.water_lost_share - twin.water_lost_share
            hours.append(FanHour(index, mode, air, cooled, pile.mean_c - cooled.mean_c, lost_share))
            pile, stop = cooled, None
        elif running:
            stop = Stop(time=prospect.first_hour + index * HOUR, mode=running)
        running = mode
    return hours


def wets_too_far(prospect: Prospect, before: HourlyPile, after: HourlyPile) -> bool:
    """Whether an hour adds water to a layer that it leaves above safe moisture."""
    if prospect.room_pct is None:
        return False
    return after.wettest_gain_pct > max(prospect.room_pct, before.wettest_gain_pct + 1e-3)
