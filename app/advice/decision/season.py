"""The longer view: whether the season's air can do the job, and what helps when it cannot."""

import math
from dataclasses import dataclass

import numpy as np

from app.advice.advice import Action
from app.advice.conditions import Condition
from app.advice.pile import Pile, class_limits_c
from app.advice.reasons import Reason
from app.advice.rules.modes import ANTI_CONDENSATION, COOLING, DRYING, MODES
from app.advice.rules.permits import cooling_gap_c, cooling_starts_at_c
from app.advice.situation import Situation
from app.advice.summer.calendar import lowest_outside_c
from app.advice.summer.remedies import summer_remedies
from app.advice.summer.summer import Summer
from app.grain.arrays import Floats
from app.grain.log import Mode

REACH_C = 2.0  # a week's lowest air this near the starting limit makes waiting worthwhile; twice that, once waiting
INSECTS_BREED_C, INSECTS_THRIVE_C = 15.0, 20.0  # weevils, and most beetles (LS/T 1211-2008)
SUMMER_C = 20.0  # the week's mean air
DRYER_EXCESS_PCT = 3.0  # GB/T 29890


@dataclass(frozen=True)
class SeasonView:
    awaited: Mode | None  # the first needed mode whose air may come soon
    cannot_cool: list[Reason]  # one reason or none
    warnings: list[Reason]
    remedies: list[Reason]


def season_view(
    summer: Summer,
    pile: Pile,
    buried_c: Floats,
    needed: list[Mode],
    mode: Mode | None,
    previous: Action | None,
) -> SeasonView:
    situation, settings = summer.situation, summer.settings
    lowest_c = -np.inf if (week_c := lowest_outside_c(situation)) is None else week_c
    start_c = cooling_starts_at_c(pile)
    reach_c = lowest_c - REACH_C * (1 if previous in (None, "keep_closed") else 2)
    awaited = [
        each for each in needed if each not in summer.lasting_bars and MODES[each].worth_waiting_for(pile, reach_c)
    ]
    # Grain that hovers about its target would otherwise turn keep_closed into wait with every other scan.
    if previous == "keep_closed" and (COOLING.need(pile, False, settings).margin or 0) < settings.restart_margin_c:
        awaited = [each for each in awaited if not MODES[each].lowers_temperature]
    is_cooling = mode is not None and MODES[mode].lowers_temperature
    cannot_cool = COOLING.name in needed and not is_cooling and lowest_c > start_c
    warnings = _heat_warnings(pile, float(np.nanmax(buried_c)), summer.seen.hottest_is_filled)
    warm = bool(warnings) or pile.mean_c > INSECTS_BREED_C
    wet = pile.moisture_pct is not None and DRYING.name in needed
    excess_pct = (pile.moisture_pct or 0) - pile.safe_moisture_pct
    remedies = {
        "use_dryer": wet and (excess_pct > DRYER_EXCESS_PCT or bool(DRYING.obstacles(pile))),
        "sample": (cannot_cool and warm) or (wet and mode is None),
        "rake_surface": ANTI_CONDENSATION.name in needed and mode is None,
    }
    condenses, is_closed = ANTI_CONDENSATION.name in needed, mode is None
    for_summer = summer_remedies(summer, cannot_cool=cannot_cool, condenses=condenses, is_closed=is_closed)
    return SeasonView(
        awaited[0] if awaited else None,
        [Reason.of("air_cannot_cool", lowest_c=lowest_c, needed_c=start_c)] if cannot_cool else [],
        warnings,
        [*for_summer, *(Reason.of(code) for code, helps in remedies.items() if helps)],
    )


def in_summer_words(need: Condition, pile: Pile, situation: Situation) -> Condition:
    """The winter's target means nothing in July. The need is the same, and only its sentence changes."""
    lowest_c, week_c = lowest_outside_c(situation), situation.mean_outside_c(7)
    if need.code != "above_target" or lowest_c is None or week_c is None or week_c < SUMMER_C:
        return need
    reach_c = math.ceil(lowest_c + cooling_gap_c(pile, running=True))
    if reach_c < pile.mean_c - 1:
        return need._replace(code="above_seasons_reach", values={"grain_c": pile.mean_c, "reach_c": reach_c})
    return need._replace(code="cooled_in_cold_season", values={"grain_c": pile.mean_c})


def _heat_warnings(pile: Pile, hottest_c: float, filled: bool) -> list[Reason]:
    if class_limits_c(pile.facts):
        return pile.storage_limits_passed(hottest_c, filled=filled)
    too_warm = pile.mean_c > INSECTS_THRIVE_C
    return [Reason.of("warm_grain", grain_c=pile.mean_c, limit_c=INSECTS_THRIVE_C)] if too_warm else []
