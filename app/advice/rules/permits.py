"""What the outside air must be like for each mode: LS/T 1202-2002 section 7, and guards for weather and core."""

import math

from app.advice.conditions import Condition, at_least, more_than, settled, unmet
from app.advice.pile import Air, Pile
from app.advice.reasons import Reason
from app.advice.settings import AdviceSettings
from app.grain.facts import WarehouseFacts
from app.grain.psychrometrics import GrainType

SHALLOW_M = 3.0
VERY_COLD_GAP_C = 20.0
DRYING_LEAD_PCT, CONDITIONING_LEAD_PCT = -1.0, 2.5  # the air must suit grain this much drier, or wetter
HEADSPACE_START_GAP_C, HEADSPACE_RUN_GAP_C = 3.0, 1.0
# Temperate and subtropical. Paddy takes the early crop's limit; milled rice has none, and takes the lowest.
FAN_DRYING_LIMIT_PCT: dict[GrainType, tuple[float, float]] = {
    "wheat": (16, 16),
    "paddy": (16, 15),
    "japonica_paddy": (18, 18),
    "corn": (20, 16),
    "soybean": (18, 18),
    "milled_rice": (15, 15),
}


def cooling_gap_c(pile: Pile, running: bool) -> float:
    """How far below the grain the air must be. The wider, temperate gap holds while the climate is not set."""
    start_c, run_c = (6.0, 3.0) if pile.facts.subtropical else (8.0, 4.0)
    return run_c if running else start_c


def cooling_starts_at_c(pile: Pile) -> float:
    return min(pile.mean_c - cooling_gap_c(pile, running=False), pile.coldest_c)


def for_cooling(pile: Pile, air: Air, running: bool) -> list[Condition]:
    conditions = [_colder_than_grain(pile, air, running)]
    if pile.moisture_pct is None or pile.moisture_pct > pile.safe_moisture_pct:
        conditions.append(_not_wetting("wetting_grain", air, pile.dew_points_c(pile.mean_c)))
    return conditions


def for_anti_condensation(pile: Pile, air: Air, running: bool) -> list[Condition]:
    return [
        _colder_than_grain(pile, air, running=True),
        _not_warming("air_against_coldest", air, pile.coldest_c),
        _not_wetting("wetting_grain", air, pile.dew_points_c(pile.mean_c)),
    ]


def for_drying(pile: Pile, air: Air, running: bool) -> list[Condition]:
    dew_c, limit_c = air.dew_point_c, min(pile.dew_points_c(air.temperature_c, DRYING_LEAD_PCT))
    return [
        _not_condensing(pile, air),
        more_than(limit_c - dew_c, "drying_air", dew_point_c=dew_c, limit_c=limit_c),
        _not_wetting("wetting_coldest", air, pile.dew_points_c(pile.coldest_c)),
    ]


def for_conditioning(pile: Pile, air: Air, running: bool) -> list[Condition]:
    dew_c, limit_c = air.dew_point_c, max(pile.dew_points_c(air.temperature_c, CONDITIONING_LEAD_PCT, "adsorption"))
    moist_enough = more_than(dew_c - limit_c, "moistening_air", dew_point_c=dew_c, limit_c=limit_c)
    return [_not_condensing(pile, air), moist_enough]


def for_headspace_airing(pile: Pile, air: Air, running: bool) -> list[Condition]:
    if pile.headspace_c is None:
        return [unmet("missing_headspace")]
    compare, needed_c = (more_than, HEADSPACE_RUN_GAP_C) if running else (at_least, HEADSPACE_START_GAP_C)
    values = {"air_c": air.temperature_c, "headspace_c": pile.headspace_c, "needed_c": needed_c}
    return [
        compare(pile.headspace_c - air.temperature_c - needed_c, "air_against_headspace", "°C", **values),
        _not_warming("air_against_top", air, pile.layers_c[0]),
        _not_wetting("wetting_top", air, pile.dew_points_c(pile.layers_c[0])),
    ]


def may_be_shallow(facts: WarehouseFacts) -> bool:
    return (facts.depth_m or 0) <= SHALLOW_M


def moisture_obstacles(pile: Pile) -> list[Condition]:
    """Why no air at all may be used to change the grain's moisture."""
    grain, depth_m = pile.facts.grain, pile.facts.depth_m
    known = {"missing_moisture": pile.moisture_pct, "missing_grain": grain, "missing_depth": depth_m}
    obstacles = [unmet(code) for code, fact in known.items() if fact is None]
    if depth_m and not may_be_shallow(pile.facts):
        obstacles.append(unmet("too_deep", depth_m=depth_m, limit_m=SHALLOW_M))
    return obstacles


def drying_obstacles(pile: Pile) -> list[Condition]:
    obstacles = moisture_obstacles(pile)
    if pile.facts.grain and pile.moisture_pct:
        limits_pct, subtropical = FAN_DRYING_LIMIT_PCT[pile.facts.grain], pile.facts.subtropical
        limit_pct = min(limits_pct) if subtropical is None else limits_pct[subtropical]
        if pile.moisture_pct > limit_pct:
            obstacles.append(unmet("too_wet_for_fans", moisture_pct=pile.moisture_pct, limit_pct=limit_pct))
    return obstacles


def cold_air_caution(pile: Pile, air: Air) -> list[Reason]:
    """No limit of the standard, and so no refusal."""
    gap_c = pile.mean_c - air.temperature_c
    return [Reason.of("very_cold_air", difference_c=gap_c)] if gap_c >= VERY_COLD_GAP_C else []


def rain_guard(air: Air) -> list[Condition]:
    return [unmet("precipitation", precipitation_mm=air.precipitation_mm)] if air.precipitation_mm else []


def cold_core_guards(pile: Pile, air: Air, settings: AdviceSettings) -> list[Condition]:
    """Air that suits the mean may still warm a cold core, or wet it past safe moisture."""
    if pile.mean_c - pile.coldest_c <= settings.cold_core_c:
        return []
    return [
        _not_warming("air_against_coldest", air, pile.coldest_c),
        _not_wetting("wetting_coldest", air, pile.core_limits_c()),
    ]


def _colder_than_grain(pile: Pile, air: Air, running: bool) -> Condition:
    gap_c, needed_c = settled(pile.mean_c - air.temperature_c), cooling_gap_c(pile, running)
    if gap_c < 0:
        return at_least(gap_c - needed_c, "air_above_grain", difference_c=-gap_c, needed_c=needed_c)
    # Rounded so that the sentence agrees with the verdict: 7.96 is not "8 below; 8 needed".
    if running:
        shown_c = math.ceil(settled(gap_c * 10)) / 10
        return more_than(gap_c - needed_c, "air_below_grain_running", difference_c=shown_c, needed_c=needed_c)
    shown_c = math.floor(settled(gap_c * 10)) / 10
    return at_least(gap_c - needed_c, "air_below_grain", difference_c=shown_c, needed_c=needed_c)


def _not_condensing(pile: Pile, air: Air) -> Condition:
    dew_c = air.dew_point_c
    return more_than(pile.mean_c - dew_c, "condensing_on_grain", dew_point_c=dew_c, limit_c=pile.mean_c)


def _not_warming(code: str, air: Air, grain_c: float) -> Condition:
    return more_than(grain_c - air.temperature_c, code, air_c=air.temperature_c, grain_c=grain_c)


def _not_wetting(code: str, air: Air, grain_dew_points_c: list[float]) -> Condition:
    limit_c = min(grain_dew_points_c)
    return at_least(limit_c - air.dew_point_c, code, dew_point_c=air.dew_point_c, limit_c=limit_c)
