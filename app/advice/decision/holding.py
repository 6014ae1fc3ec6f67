"""Why a go-ahead that the rules allow is held back. Danger never waits for a price."""

from collections.abc import Iterable

import numpy as np

from app.advice.advice import Advice
from app.advice.clearance import Clearance
from app.advice.observation import Observation
from app.advice.reasons import Reason
from app.advice.rules.modes import MODES, PILE_MODES
from app.advice.rules.verdicts import ModeVerdict
from app.advice.situation import HEADSPACE_FANS, Situation
from app.advice.summer.summer import Bars


def is_in_danger(seen: Observation, clearance: Clearance, verdicts: Iterable[ModeVerdict]) -> bool:
    """Heating, moisture above safe, or the need for a mode that cannot wait."""
    is_wet = seen.pile is not None and (seen.pile.moisture_pct or 0) > seen.pile.safe_moisture_pct
    return bool(clearance.heating) or is_wet or any(each.needed and MODES[each.mode].averts_danger for each in verdicts)


def is_over_storage_limit(seen: Observation) -> bool:
    pile, buried_c = seen.pile, seen.buried_c
    return pile is not None and buried_c is not None and bool(pile.storage_limits_passed(float(np.nanmax(buried_c))))


def depot_busy(situation: Situation, advice: Advice) -> list[Reason]:
    """A cap is no price: it holds for every mode that uses the pile's fans."""
    return [Reason.of("depot_busy")] if advice.mode in PILE_MODES and not situation.is_allotted(situation.now) else []


def without_power(situation: Situation, advice: Advice) -> Bars:
    """For a go-ahead for the headspace fans. They count against the depot's cap once their power is stated."""
    if advice.mode == "none" or not situation.facts.headspace_fan_power_kw or situation.has_power_for(HEADSPACE_FANS):
        return {}
    return {advice.mode: Reason.of("depot_has_no_power")}
