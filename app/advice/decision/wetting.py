"""Ends conditioning before it takes any layer past safe moisture.

Its air suits far wetter grain, so the water gathers where the air comes in, and a sample of the mean hardly shows it.
Nor do the scans show such a run, since it need not cool. So the advice keeps its own count of the go-aheads it gave.
"""

import math
from collections.abc import Iterable

import numpy as np

from app.advice.advice import Advice
from app.advice.decision.fans import MEMORY
from app.advice.observation import HOUR, Observation
from app.advice.pile import Pile
from app.advice.reasons import Reason
from app.advice.rules.modes import CONDITIONING
from app.advice.rules.verdicts import ModeVerdict, Wetting
from app.advice.settings import AdviceSettings
from app.advice.situation import Situation
from app.grain.arrays import Floats
from app.grain.log import FanRun, MoistureSample
from app.twin.cells import CELLS, DEPTHS, THICKNESS
from app.twin.house import FanHours, to_hours
from app.twin.state import Twin
from app.twin.stepper import hourly_pile

BLIND_H_PER_PCT = 4.0  # without an estimate, each point below the limit allows this many hours
MARGIN_PCT = 0.1  # for the estimate's own error
RESUME_PCT = 0.2  # below the limit, before a bar is lifted


def wetting_limit_pct(pile: Pile) -> float:
    return pile.safe_moisture_pct - MARGIN_PCT


def wetting_of(verdicts: Iterable[ModeVerdict]) -> Wetting | None:
    return next((verdict.wetting for verdict in verdicts if verdict.wetting), None)


def with_wetting(advice: Advice, wetting: Wetting | None) -> Advice:
    modes = [v.model_copy(update={"wetting": wetting}) if v.mode == CONDITIONING.name else v for v in advice.modes]
    return advice.model_copy(update={"modes": modes})


def follow_wetting(
    situation: Situation, seen: Observation, last: Advice | None, twin: Twin | None, settings: AdviceSettings
) -> Wetting | None:
    """For the hourly job. None unless this lot is, or was, to be conditioned."""
    known, pile, sample = _of_this_lot(situation, last), seen.pile, seen.sample
    advised_h = _advised_h(situation, last)
    if known:
        known = known.model_copy(update={"unfollowed_h": known.unfollowed_h + advised_h})
    if pile is None or sample is None or not (known or _is_wanted(situation)):
        return known
    wetting = _resting_on(sample, known or _even(situation, sample, advised_h))
    if twin is None or twin.moisture_pct is None or twin.fans.known_from == "assumption" or not twin.knows_its_pace:
        return _by_hours(wetting, situation, pile)

    estimate_pct = twin.moisture_pct + twin.unevenness_pct
    advised_pct = np.array(wetting.advised_pct) if wetting.advised_pct else None
    start_pct = estimate_pct if advised_pct is None else max(estimate_pct, advised_pct, key=lambda pct: pct[0])
    if (earlier_h := wetting.unfollowed_h - advised_h) > 1e-6:  # their air is forgotten, so it is the moistest allowed
        start_pct = advised_pct = _blown(twin, start_pct, earlier_h, pile.mean_c, settings.max_conditioning_rh_pct)
    if last and last.air_c is not None and last.air_rh_pct is not None:
        if advised_h:
            advised_pct = _blown(twin, start_pct, advised_h, last.air_c, last.air_rh_pct)
        elif advised_pct is not None and (logged_h := _logged_h(twin, last)):  # only logged fans may dry it again
            advised_pct = _blown(twin, advised_pct, logged_h, last.air_c, last.air_rh_pct)
    wettest_pct = estimate_pct if advised_pct is None else max(estimate_pct, advised_pct, key=np.max)
    is_wet = wettest_pct.max() >= wetting_limit_pct(pile) - RESUME_PCT * (_wet_bar(wetting) is not None)
    return wetting.model_copy(
        update={
            "moisture_pct": wettest_pct.round(4).tolist(),
            "advised_pct": None if advised_pct is None else advised_pct.round(4).tolist(),
            "unfollowed_h": 0.0,
            "hours_left": None,
            "bar": _wet_layer(wettest_pct, pile, twin) if is_wet else None,
        }
    )


def recall_wetting(seen: Observation, last: Advice | None) -> Wetting | None:
    """For readers, who keep to the job's estimate. A new sample or limit may set a bar, and nothing lifts one."""
    wetting = wetting_of(last.modes) if last else None
    if wetting is None or wetting.bar or seen.pile is None or seen.sample is None:
        return wetting
    wetting = _resting_on(seen.sample, wetting)
    if max(wetting.moisture_pct) >= wetting_limit_pct(seen.pile):
        return wetting.model_copy(update={"bar": _wet_layer(np.array(wetting.moisture_pct), seen.pile, None)})
    return wetting


def conditioning_bar(wetting: Wetting | None, situation: Situation, jobs_advice: Advice | None) -> Reason | None:
    """Until the job has made an estimate, a reader may not turn its go-ahead for another mode into conditioning."""
    if wetting:
        return wetting.bar
    is_for_another = jobs_advice is not None and jobs_advice.mode not in ("none", CONDITIONING.name)
    return Reason.of("advice_pending") if is_for_another and _is_wanted(situation) else None


def _is_wanted(situation: Situation) -> bool:
    return situation.facts.target_moisture_pct is not None and CONDITIONING.suits(situation.facts)


def _of_this_lot(situation: Situation, last: Advice | None) -> Wetting | None:
    """Only a logged unloading and loading count: a shallow pile that has had much air can look like an empty house."""
    wetting, loading = wetting_of(last.modes) if last else None, situation.oldest_loading
    unloaded = (each.start for lot in situation.lots for each in lot.unloadings)
    return None if wetting and loading and any(wetting.since < at < loading.start for at in unloaded) else wetting


def _advised_h(situation: Situation, last: Advice | None) -> float:
    """Of conditioning, since the last advice."""
    if last is None or last.mode != CONDITIONING.name:
        return 0
    return max(min(situation.now - last.time, MEMORY) / HOUR, 0)


def _logged_h(twin: Twin, last: Advice) -> float:
    """Of the pile's fans, since the last advice."""
    return twin.house.logged_fans.as_main_between(to_hours(last.time), to_hours(last.time + MEMORY))


def _even(situation: Situation, sample: MoistureSample, unfollowed_h: float) -> Wetting:
    return Wetting(
        since=situation.now,
        sample_time=sample.time,
        sample_pct=sample.moisture_pct,
        moisture_pct=[sample.moisture_pct] * CELLS,
        unfollowed_h=unfollowed_h,
    )


def _resting_on(sample: MoistureSample, wetting: Wetting) -> Wetting:
    """A new sample sets the mean, and leaves the differences between the layers."""
    if (sample.time, sample.moisture_pct) == (wetting.sample_time, wetting.sample_pct):
        return wetting
    layers = {
        name: (np.array(pct) - THICKNESS @ pct + sample.moisture_pct).round(4).tolist()
        for name, pct in (("moisture_pct", wetting.moisture_pct), ("advised_pct", wetting.advised_pct))
        if pct
    }
    return wetting.model_copy(update={"sample_time": sample.time, "sample_pct": sample.moisture_pct, **layers})


def _blown(twin: Twin, moisture_pct: Floats, hours: float, air_c: float, rh_pct: float) -> Floats:
    mean_pct, steps = twin.moisture_pct or 0, math.ceil(hours)
    pile = hourly_pile(twin).with_gains(moisture_pct - mean_pct).with_airflow(hours / steps)
    for _ in range(steps):
        pile = pile.after_an_hour(air_c, rh_pct)
    return mean_pct + pile.gains_pct


def _by_hours(wetting: Wetting, situation: Situation, pile: Pile) -> Wetting:
    now, loading = situation.now, situation.oldest_loading
    runs = [run for run in situation.log if isinstance(run, FanRun) and run.mode == CONDITIONING.name]
    logged = FanHours([(to_hours(run.start), to_hours(run.end or now)) for run in runs])
    hours = max(wetting.unfollowed_h, logged.between(to_hours(loading.start) if loading else 0, to_hours(now)))
    left_h = max(BLIND_H_PER_PCT * (wetting_limit_pct(pile) - max(wetting.moisture_pct)) - hours, 0)
    bar = _wet_bar(wetting) or (None if left_h else Reason.of("conditioned_blindly", hours=round(hours)))
    return wetting.model_copy(update={"hours_left": left_h, "bar": bar})


def _wet_bar(wetting: Wetting) -> Reason | None:
    return wetting.bar if wetting.bar and wetting.bar.code != "conditioned_blindly" else None


def _wet_layer(moisture_pct: Floats, pile: Pile, twin: Twin | None) -> Reason:
    direction = twin.fans.direction if twin else None
    share = DEPTHS[moisture_pct.argmax()]
    if 0.25 < share < 0.75:
        layer = "middle"
    elif direction:
        layer = "top" if (share < 0.5) == (direction == "down") else "bottom"
    else:
        layer = "inlet" if share < 0.5 else "outlet"
    return Reason.of(f"wet_{layer}_layer", moisture_pct=float(moisture_pct.max()), safe_pct=pile.safe_moisture_pct)
