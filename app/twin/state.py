"""The twin of one house, brought up to the present.

twin = follow(house, learned)  # every hour
learned = twin.learned  # worth storing once a day
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from app.grain.arrays import Floats
from app.grain.log import MoistureSample
from app.twin.air import OutsideAir
from app.twin.cells import CELLS, THICKNESS
from app.twin.fit import Fit, equally_likely, fit_run, mover, start_piles
from app.twin.house import FanHours, House, to_hours, to_moment
from app.twin.learned import MOST_RUNS, Learned, PastRun, basis, share_after, still_true, wetted_since
from app.twin.piles import Grain, Piles
from app.twin.pores import USUAL_GRAIN, USUAL_MOISTURE_PCT, pores
from app.twin.runs import LONGEST_PAUSE_H, WINDOW_H, Run, earliest_h, find_runs
from app.twin.sensors import CORE, EDGES, Sensors
from app.twin.traits import Belief, Prior, Trait, first_prior, next_prior, pile_depth_m

SURE = 0.9  # the chance at which a direction is named
UNSEEN_H = 36  # for this long after the last scan, unlogged fans that it showed are taken to go on


class Range(NamedTuple):
    """The median and the 90 % band."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, candidates: Floats) -> "Range":
        low, value, high = np.quantile(candidates, [0.05, 0.5, 0.95]).tolist()
        return cls(value, low, high)


@dataclass(frozen=True)
class Profile:
    """By buried layer, top first."""

    temperature_c: tuple[float, ...]
    moisture_pct: tuple[float, ...] | None  # an estimate; None without a sample


@dataclass(frozen=True)
class Fans:
    airflow_m3_h_t: Range
    direction: Literal["up", "down"] | None
    duty: float  # the share of the time for which they run, in a run that is not logged
    known_from: Literal["runs", "facts", "assumption"]


@dataclass(frozen=True)
class Twin:
    house: House
    grain: Grain
    air: OutsideAir
    learned: Learned
    prior: Prior  # before the present run, or else the next
    run: Run | None  # under way, or resting for under three days
    fit: Fit | None  # of that run

    @property
    def sample(self) -> MoistureSample | None:
        return self.house.samples[-1] if self.house.samples else None

    @property
    def misfit(self) -> float:
        """How much further than expected this house's scans have strayed, at least 1."""
        misfits = [run.misfit for run in self.learned.runs] + ([self.fit.misfit] if self.fit else [])
        return max(float(np.mean(misfits[-3:] or [1.0])), 1.0)

    @property
    def knows_its_pace(self) -> bool:
        """Without a stated airflow or a logged run, the pace of a front is known only with the fans' pauses in it."""
        return bool(self.house.airflow_m3_h_t or self.house.logged_fans.spans)

    @property
    def moving_unlogged(self) -> bool:
        """Whether the newest scans show fans that the log lacks."""
        if not self.run or not self.run.unlogged.spans:
            return False
        seen_h, scan_h = self.run.unlogged.spans[-1][1], self.grain.sensors.times_h[-1]
        logged_since_h = self.house.logged_fans.between(seen_h, self.house.now_h)
        return bool(scan_h - seen_h < WINDOW_H and self.house.now_h - scan_h < LONGEST_PAUSE_H and not logged_since_h)

    @cached_property
    def piles(self) -> Piles:
        """Equally likely candidates, now. Their `wetted_pct` counts from the last sample."""
        since_h = to_hours(self.sample.time) if self.sample else np.inf
        return replace(self._moved_piles, grain=self.grain, wetted_pct=self._wetted_pct(since_h))

    def wetted_pct(self, since: datetime) -> float:
        """The points of moisture that the fan runs have added to the whole pile since then."""
        return float(self._moved_piles.whole(self._wetted_pct(to_hours(since))).mean())

    def _wetted_pct(self, since_h: float) -> Floats:
        share = share_after(since_h, self.run.start_h, self.run.end_h) if self.run and self.sample else 1.0
        return share * self._moved_piles.wetted_pct + wetted_since(list(self.learned.runs), since_h)[..., None]

    @cached_property
    def _moved_piles(self) -> Piles:
        """Their `wetted_pct` is that of the present run."""
        sensors, house = self.grain.sensors, self.house
        if self.fit:
            piles = self.fit.piles
        else:
            piles = start_piles(self.grain, self.prior, sensors.zone_means(sensors.last_c))
            piles = equally_likely(piles, self.prior.downward)
        scan_h = float(sensors.times_h[-1])
        stood = self.fit and self.fit.stood and self.fit.stood[-1][1] == scan_h
        if self.run and house.now_h > scan_h and not stood:
            unseen = FanHours([(scan_h, scan_h + UNSEEN_H)] * self.moving_unlogged)
            piles = mover(self.air, (scan_h, house.now_h), house.logged_fans, unseen)(piles)
        return piles

    @property
    def moisture_pct(self) -> float | None:
        """Of the whole pile: an estimate, carried on from the last sample."""
        if not self.sample:
            return None
        return self.sample.moisture_pct + self.wetted_pct(self.sample.time)

    @property
    def unevenness_pct(self) -> Floats:
        """(cell,) from the inlet on: the moisture above the mean that all known runs have left. No sample undoes it."""
        piles, shares = self._moved_piles, self.grain.sensors.mass_share
        wetted_pct = piles.along_air(piles.wetted_pct).mean(2) @ shares
        for run in self.learned.runs:
            wetted_pct = wetted_pct + _from_inlet(np.reshape(run.wetted_pct, (-1, 2)) @ shares, run.belief.downward)
        return np.asarray(wetted_pct - THICKNESS @ wetted_pct)

    @property
    def core(self) -> Profile | None:
        """None if every cable stands at a wall."""
        return self._profile(CORE) if self.grain.sensors.has_core else None

    @property
    def edges(self) -> Profile:
        return self._profile(EDGES)

    @property
    def fans(self) -> Fans:
        beliefs = [run.belief for run in self.learned.runs] + ([self.fit.belief] if self.fit else [])
        downward = beliefs[-1].downward if beliefs else self.prior.downward
        fitted = self.learned.runs or (self.fit and self.run and self.fit.time_h > self.run.start_h)
        return Fans(
            Range.of(self.piles.airflow_m3_h_t),
            "down" if downward >= SURE else "up" if downward <= 1 - SURE else None,
            float(self.piles.traits[Trait.DUTY].clip(0, 1).mean()),
            "runs" if fitted else "facts" if self.house.airflow_m3_h_t else "assumption",
        )

    def _profile(self, zone: int) -> Profile:
        grain_c, wetted_pct = self.piles.read(np.stack([self.piles.grain_c, self.piles.wetted_pct]))[:, :, zone].mean(2)
        moisture_pct = tuple((self.sample.moisture_pct + wetted_pct).tolist()) if self.sample else None
        return Profile(tuple(grain_c.tolist()), moisture_pct)


def follow(house: House, learned: Learned | None = None) -> Twin:
    """Fits the runs that `learned` lacks. Raises TooFewReadingsError without a usable scan of buried grain."""
    sensors, air = Sensors(house), OutsideAir(house.air)
    prior = first = first_prior(house, top_in_air=sensors.first_layer > 0)
    since_h = earliest_h(house, sensors)
    past = still_true(learned or Learned(), house, since_h)
    for earlier in past:
        prior, since_h = next_prior(prior, earlier.belief, first), max(since_h, to_hours(earlier.end))
    present = fit = None
    for run in find_runs(house, sensors, air, since_h) if air else []:
        grain = _grain(house, sensors, past, run.start_h)
        if house.now_h - run.end_h <= LONGEST_PAUSE_H or sensors.times_h[-1] < run.end_h:
            present, fit = run, fit_run(run, grain, prior, air, house.logged_fans, house.now_h)
        else:
            past.append(_past_run(house, run, fit_run(run, grain, prior, air, house.logged_fans, run.end_h)))
            prior = next_prior(prior, past[-1].belief, first)
    learned = Learned(basis=basis(house), runs=tuple(past[-MOST_RUNS:]))
    return Twin(house, _grain(house, sensors, [], house.now_h), air, learned, prior, present, fit)


def _from_inlet(wetted_pct: Floats, downward: float) -> Floats:
    """A run of unknown direction is stored with its water shared between both ends, though one end has it all."""
    if max(downward, 1 - downward) >= SURE:
        return wetted_pct if downward > 0.5 else wetted_pct[::-1]
    half = CELLS // 2
    middle_pct = wetted_pct[half - 1 : half + 1].mean()
    return np.append((wetted_pct + wetted_pct[::-1])[:half] - middle_pct, np.full(half, middle_pct))


def _grain(house: House, sensors: Sensors, past: list[PastRun], time_h: float) -> Grain:
    """By the last sample before that time, or else the first after it, and the past runs since."""
    kind = house.facts.grain or USUAL_GRAIN
    moisture_pct = USUAL_MOISTURE_PCT[kind]
    if house.samples:
        sample = next((s for s in reversed(house.samples) if to_hours(s.time) <= time_h), house.samples[0])
        wetted_pct = THICKNESS @ wetted_since(past, to_hours(sample.time)) @ sensors.mass_share
        moisture_pct = sample.moisture_pct + float(wetted_pct)
    return Grain(pores(kind), moisture_pct, pile_depth_m(house), sensors)


def _past_run(house: House, run: Run, fit: Fit) -> PastRun:
    belief = fit.belief
    return PastRun(
        start=to_moment(run.start_h),
        end=to_moment(run.end_h),
        logged_h=round(house.logged_fans.as_main_between(run.start_h, run.end_h), 3),
        unlogged_h=round(fit.unlogged_h, 1),
        belief=Belief(
            downward=round(belief.downward, 4), means=_rounded(belief.means), deviations=_rounded(belief.deviations)
        ),
        misfit=round(fit.misfit, 2),
        wetted_pct=_rounded(fit.piles.wetted_pct.mean(2).ravel().tolist()),
    )


def _rounded(values: Iterable[float]) -> tuple[float, ...]:
    return tuple(round(value, 3) for value in values)
