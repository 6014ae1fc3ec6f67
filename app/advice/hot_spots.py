"""Heating: a rise that neither the layer, the weather, sensors that behave alike, nor fans account for.

Scores are rises divided by the largest rise that is still ordinary, so 1 is the threshold.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from app.grain.arrays import Flags, Floats, Integers
from app.grain.daily import DailyHistory
from app.grain.filling import interpolate_in_time

SPANS_DAYS = (7, 10, 14, 21, 30)
MIN_WATCHED_DAYS = 6
PAST_DAYS = 30
NOISE_C = 1.0  # two readings, each good to ±0.5 °C
DRIFT_C_PER_DAY = 0.16  # how fast conduction can part a sensor from its layer
SCATTER_C, SCATTER_C_PER_DAY = 0.7, 0.1  # a layer whose sensors move further apart than this is being worked on
TWINS = 3

LAYER_RISE_C, LAYER_DRIFT_C_PER_DAY = 1.0, 0.05
WARM_GROUND_C = 28.0  # below this, the floor may be what warms the bottom layer
STANDING_C, STANDING_ABOVE_C = 35.0, 8.0


@dataclass(frozen=True)
class Steps:
    """The changes from one scanned day to the next. Cables are numbered row by row."""

    days: Integers  # (scan,)
    fields_c: Floats  # (scan, cable, layer), gaps filled
    layers_c: Floats  # (scan, layer): the median of the buried sensors, or of all where none is buried
    layer_steps_c: Floats  # (step, layer): the median of their changes
    quiet: Flags  # (step, layer)
    air_c: Floats  # (step,): the mean outside, NaN if it was never measured

    @classmethod
    def of(cls, history: DailyHistory, buried: Flags, worked: Flags) -> Self:
        """`worked` marks the days whose changes fans, loading or an empty house are known to explain."""
        days = np.flatnonzero(history.scanned)
        days = days[np.searchsorted(days, days[-1] - SPANS_DAYS[-1] - PAST_DAYS) :]
        fields_c = history.filled_c[days].reshape(len(days), -1, history.grid.layers)
        gaps_days = np.diff(days)
        layers_c, layer_steps_c, scatter_c = [], [], []
        for layer, counted in enumerate(buried.reshape(fields_c.shape[1:]).T):
            layer_c = fields_c[:, counted | ~counted.any(), layer]
            changes_c = np.diff(layer_c, axis=0)
            layers_c.append(_ranked(layer_c, 0.5))
            layer_steps_c.append(_ranked(changes_c, 0.5))
            scatter_c.append(_ranked(np.abs(changes_c - layer_steps_c[-1][:, None]), 0.75))
        quiet = (np.array(scatter_c) <= SCATTER_C + SCATTER_C_PER_DAY * gaps_days) & (
            np.diff(worked.cumsum()[days]) == 0
        )
        air_c = np.diff(interpolate_in_time(history.outside_c).cumsum(dtype=float)[days]) / gaps_days
        return cls(days, fields_c, np.transpose(layers_c), np.transpose(layer_steps_c), quiet.T, air_c)

    @property
    def gaps_days(self) -> Floats:
        return np.diff(self.days).astype(np.float32)

    def since(self, days_back: int, end: int = -1) -> int:
        """The first step of a span. A span has at least three, so that no single one decides."""
        first = int(np.searchsorted(self.days, self.days[end] - days_back))
        return max(min(first, end % len(self.days) - 3), 0)

    def recent_air_c(self, days_back: int) -> Floats:
        return self.air_c[self.since(days_back) :]


def sensor_scores(steps: Steps, columns: int) -> Floats:
    """(cable, layer)"""
    scores = np.zeros(steps.fields_c.shape[1:])
    if len(steps.days) < 4:
        return scores
    quiet, gaps_days = steps.quiet[:, None], steps.gaps_days[:, None, None]
    changes_c = np.diff(steps.fields_c, axis=0)
    own_c, watched_days = (changes_c - steps.layer_steps_c[:, None]) * quiet, gaps_days * quiet
    pull_c = np.nan_to_num(steps.air_c[:, None, None] - steps.fields_c[:-1]) * quiet
    # Heating only raises a sensor, so its falls show how restless it is by nature.
    month = slice(steps.since(PAST_DAYS), None)
    falls_c = ((-np.maximum(own_c, changes_c) - 0.5).clip(0, 1) * quiet)[month].sum(0)
    restless_c = falls_c * 14 / np.maximum(watched_days[month].sum(0), 10)
    twins = _twins(steps, changes_c, columns)

    for first in {steps.since(span) for span in SPANS_DAYS}:
        span, past = slice(first, None), slice(steps.since(PAST_DAYS, first), first)
        # The share of its distance to the air that a sensor used to close in a day: large at a wall, nil in the core.
        coupling = (own_c[past].clip(-2, 2) * pull_c[past]).sum(0) / ((pull_c**2 * gaps_days)[past].sum(0) + 100)
        weather_c = (coupling.clip(0, 1) * (pull_c * gaps_days)[span].sum(0)).clip(0)
        evidence_c = [
            _steady_rise_c(own_c[span]) - weather_c,
            2 * (steps.fields_c[-1] - steps.fields_c[span].min(0)),  # it rose, and did not just cool more slowly
        ]
        if twins is not None:
            twins_c = (changes_c[span].reshape(-1, scores.size)[:, twins] * quiet[span, ..., None]).sum(0)
            evidence_c.append(1.5 * ((changes_c * quiet)[span].sum(0) - _ranked(twins_c, 0.5)))
        days = watched_days[span].sum(0)
        ordinary_c = NOISE_C + DRIFT_C_PER_DAY * days + restless_c
        scores = np.maximum(scores, np.min(evidence_c, 0) / ordinary_c * (days >= MIN_WATCHED_DAYS))
    return scores


def standing_heat(steps: Steps) -> Flags:
    """(cable, layer): so far above its layer and the month's air that it needs no history, and no fan explains it."""
    field_c = steps.fields_c[-1]
    least_c = np.fmax.reduce(steps.recent_air_c(PAST_DAYS) + STANDING_ABOVE_C / 2, initial=STANDING_C)
    return np.asarray((field_c >= least_c) & (field_c >= steps.layers_c[-1] + STANDING_ABOVE_C))


def layer_scores(steps: Steps) -> Floats:
    """(layer,). Peers hide heating that they share, so a layer is judged by where its heat could have come from."""
    scores = np.zeros(steps.layers_c.shape[1])
    if len(steps.days) < 4:
        return scores
    for first in {steps.since(span) for span in SPANS_DAYS[1:]}:
        quiet, gaps_days = steps.quiet[first:], steps.gaps_days[first:]
        layers_c, days = steps.layers_c[first:], gaps_days @ quiet
        # A median of changes would miss a slow rise that coarse sensors show one at a time.
        rise_c = np.minimum(_steady_rise_c(np.diff(layers_c, axis=0) * quiet), layers_c[-1] - layers_c[0])
        means_c = np.average(layers_c[1:], axis=0, weights=gaps_days)
        around_c = np.concatenate([means_c[:1], means_c, [WARM_GROUND_C]])
        sources_c = np.fmax(np.maximum(around_c[:-2], around_c[2:]), np.average(steps.air_c[first:], weights=gaps_days))
        uphill = np.where(means_c >= sources_c, rise_c / (LAYER_RISE_C + LAYER_DRIFT_C_PER_DAY * days), 0)
        # Conducted heat arrives weakened, so a layer cannot far outrun the one above it.
        above_c = np.append(np.inf, (layers_c[-1] - layers_c[0])[:-1].clip(0))
        outrunning = (rise_c - np.minimum(above_c, DRIFT_C_PER_DAY * days)) / (NOISE_C + DRIFT_C_PER_DAY * days)
        outrunning[np.minimum(above_c, rise_c) == rise_c] = 0
        scores = np.maximum(scores, np.maximum(uphill, outrunning) * (days >= 2 * MIN_WATCHED_DAYS))
    return scores


def _ranked(values: Floats, share: float) -> Floats:
    """A quantile along the last axis that rounds down, so that of two sensors the cooler is the yardstick."""
    return np.sort(values)[..., int(share * (values.shape[-1] - 1))]


def _steady_rise_c(changes_c: Floats) -> Floats:
    """The sum, with the largest step cut down to the second largest: one leap is a moved cable, not heating."""
    second_c, largest_c = np.sort(changes_c, 0)[-2:]
    rise_c: Floats = changes_c.sum(0) - (largest_c - second_c.clip(0)).clip(0)
    return rise_c


def _twins(steps: Steps, changes_c: Floats, columns: int) -> Integers | None:
    """(cable, layer, twin): the sensors whose ups and downs of the past month are most alike, wherever they hang.

    The last fortnight's trend is left out, and so are the nearest cables, or a wide hot spot would vouch for itself.
    """
    _, cables, layers = changes_c.shape
    row, column = np.divmod(np.arange(cables * layers, dtype=np.int16) // layers, columns)
    near = (np.abs(row[:, None] - row) <= 1) & (np.abs(column[:, None] - column) <= 1)
    if (~near).sum(1).min() < TWINS:
        return None
    first, recent = steps.since(PAST_DAYS), steps.since(14)
    shapes_c = changes_c.clip(-2, 2).reshape(len(changes_c), -1) * steps.quiet.any(1)[:, None]
    shapes_c[recent:] -= shapes_c[recent:].sum(0) * (steps.gaps_days[recent:] / steps.gaps_days[recent:].sum())[:, None]
    products = shapes_c[first:].T @ shapes_c[first:]
    distances = np.where(near, np.inf, products.diagonal() - 2 * products)
    return np.argpartition(distances, TWINS - 1)[:, :TWINS].reshape(cables, layers, TWINS)
