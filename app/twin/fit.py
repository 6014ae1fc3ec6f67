"""Follows one run from scan to scan, with a set of candidates for each direction of the air."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app.grain.arrays import Floats
from app.twin.air import OutsideAir, Steps
from app.twin.cells import unseen_shapes
from app.twin.house import FanHours, Span, joined
from app.twin.kalman import renew, under_way, weigh, weigh_pause
from app.twin.piles import Grain, Piles
from app.twin.runs import Run, unlogged_between
from app.twin.traits import PER_DIRECTION, Belief, Prior, Trait, normal_draws

STEP_H = 3
MOST_SCANS = 48  # of a longer run, every second or third scan is used
DRIFT_C_PER_ROOT_DAY = 0.15  # what the model leaves out, at rest
SLIP = 0.07  # and as a share of what the grain moved
EVIDENCE = 0.8  # the scans' errors are not independent, so each counts for less
DECIDED = 7.0  # log odds past which the other direction is dropped
STILL_C, EXPECTED_C = 0.35, 1.0  # logged fans stand when no deep layer moves by the first, and the second was due


@dataclass(frozen=True)
class Fit:
    piles: Piles  # equally likely, at the last scan that was used
    time_h: float  # of that scan
    belief: Belief
    unlogged_h: float  # the fan hours that the readings suggest, besides the log's
    stood: list[Span]  # logged fans moved no front
    misfit: float  # 1 if the scans came as expected; 2 if they missed by twice as much


def start_piles(grain: Grain, prior: Prior, read_c: Floats) -> Piles:
    """Both directions' candidates, each with its own guess at the grain between the (layer, zone) readings."""
    shapes = unseen_shapes(grain.depth_m)
    size_c = 0.3 + 0.6 * read_c.std(0).mean()
    bends_c = size_c * shapes @ normal_draws()[len(Trait) : len(Trait) + shapes.shape[1]]
    grain_c = np.tile(read_c.mean() + bends_c[:, None], (1, 2, 2))
    downward, ground_c = np.arange(2 * PER_DIRECTION) >= PER_DIRECTION, float(read_c[-1].mean())
    return Piles(grain, ground_c, prior.candidates(), downward, grain_c, np.zeros_like(grain_c)).through(read_c)


def equally_likely(piles: Piles, downward: float) -> Piles:
    """As many candidates of each direction as its chance deserves."""
    if len(piles.downward) == PER_DIRECTION:
        return piles
    upward = 2 * round((1 - downward) * PER_DIRECTION / 2)
    index = np.arange(PER_DIRECTION)
    return piles.select(np.where(index < upward, index, index + PER_DIRECTION))


def mover(
    air: OutsideAir,
    span: Span,
    logged: FanHours,
    unlogged: FanHours,
    duty: Callable[[Piles, Steps], Floats] = Piles.duty,
) -> Callable[[Piles], Piles]:
    """Takes piles through the span. Logged fans never pause; the others do, as each candidate has it."""
    steps = air.steps(*span, FanHours([*logged.spans, *unlogged.spans]), STEP_H)
    edges_h = span[0] + np.append(0, steps.hours.cumsum())
    sure_h = np.diff(logged.as_main_until(edges_h))[:, None]
    unsure_h = (steps.fan_hours - np.diff(logged.until(edges_h)))[:, None].round(6)
    return lambda piles: piles.blow(steps, sure_h + unsure_h * duty(piles, steps)).rest(steps)


def fit_run(run: Run, grain: Grain, prior: Prior, air: OutsideAir, logged: FanHours, until_h: float) -> Fit:
    """From the last scan before the run to the first at or after `until_h`, or else the newest."""
    sensors, rng = grain.sensors, np.random.default_rng(1)
    first = int(np.searchsorted(sensors.times_h, run.start_h, "right")) - 1
    last = min(int(np.searchsorted(sensors.times_h, until_h)), len(sensors.times_h) - 1)
    scans = np.unique(np.append(np.arange(first, last, (last - first) // MOST_SCANS + 1), last))
    reads_c = sensors.zone_means(sensors.filled_c(first, last + 1)[scans - first])
    times_h, course_c = sensors.times_h[scans], sensors.course_c[scans, sensors.deep]
    piles, odds = start_piles(grain, prior, reads_c[0]), _log_odds(prior.downward)
    possible, paused = unlogged_between(run, sensors, scans, logged)
    stood: list[Span] = []
    unlogged_h, surprises, tested = 0.0, [1.0], 0
    for scan in range(1, len(scans)):
        span = float(times_h[scan - 1]), float(times_h[scan])
        hours = span[1] - span[0]
        if scan > tested and logged.between(*span):
            still = np.logical_and.accumulate(np.abs(course_c[scan:] - course_c[scan - 1]).max(1) < STILL_C).sum()
            tested = scan - 1 + int(still)
            if still and _would_move(piles, air, (span[0], float(times_h[tested])), logged):
                stood.append((span[0], float(times_h[tested])))
        fans = FanHours([]) if stood and span[0] < stood[-1][1] else logged
        piles, unlogged, duty = renew(piles, prior, hours, rng), possible, Piles.duty
        if began := scan == 1 and bool(possible.between(*span)):
            duty = Piles.first_duty
        elif paused[scan - 1]:
            piles, unlogged = weigh_pause(piles, air.steps(*span, possible, STEP_H)), FanHours([])
        elif scan > 2 and paused[scan - 2]:
            piles = under_way(piles, rng)
        step = mover(air, span, fans, unlogged, duty)
        moved_c = float(np.sqrt(np.mean((reads_c[scan] - reads_c[scan - 1]) ** 2)))
        drift_c = float(np.hypot(DRIFT_C_PER_ROOT_DAY * np.sqrt(hours / 24), SLIP * moved_c))
        piles, evidence, surprise = weigh(piles, step, reads_c[scan], drift_c, rng)
        if unlogged.between(*span):
            steps = air.steps(*span, unlogged, STEP_H)
            unlogged_h += float(steps.fan_hours @ duty(equally_likely(piles, _chance(odds)), steps).mean(1))
        if began:
            piles = under_way(piles, rng)
        surprises += [surprise] * (moved_c > STILL_C)
        if len(evidence) == 2 and abs(odds := odds + EVIDENCE * (evidence[1] - evidence[0])) > DECIDED:
            piles = piles.select(piles.downward == (odds > 0))
    downward = _chance(np.clip(odds, -DECIDED, DECIDED))
    piles = equally_likely(piles, downward).through(reads_c[-1])
    fitted = Belief(downward=downward, means=piles.traits.mean(1).tolist(), deviations=piles.traits.std(1).tolist())
    return Fit(piles, float(times_h[-1]), fitted, unlogged_h, joined(stood), float(np.sqrt(np.mean(surprises))))


def _log_odds(chance: float) -> float:
    return math.copysign(math.inf, chance - 0.5) if chance in (0, 1) else math.log(chance / (1 - chance))


def _chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def _would_move(piles: Piles, air: OutsideAir, span: Span, logged: FanHours) -> bool:
    """Whether nine candidates in ten expect the logged hours to show in the deep layers."""
    sensors, steps = piles.grain.sensors, air.steps(*span, logged, STEP_H)
    change_c = piles.read(piles.blow(steps, steps.fan_hours[:, None]).grain_c - piles.grain_c)
    largest_c = np.abs(sensors.layer_means(np.moveaxis(change_c, -1, 0))[:, sensors.deep]).max(1)
    return bool(np.quantile(largest_c, 0.1) >= EXPECTED_C)
