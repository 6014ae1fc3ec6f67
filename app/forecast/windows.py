"""Histories cut into the windows that the `default` preset reads and learns from.

A house is a set of cables. Cable 0 is made up: each layer's mean, which is forecast like any other cable and is
every sensor's horizontal neighbour. So any few cables can be forecast without the rest. A silo's layers are its levels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from app.forecast.history_limits import HISTORY_DAYS
from app.forecast.seasons import season_angles
from app.grain.arrays import Flags, Floats, Integers
from app.grain.daily import DailyHistory
from app.grain.field_forecast import HORIZON_DAYS
from app.grain.interventions import disturbed_days


class Windows(NamedTuple):
    """HISTORY_DAYS up to an origin. Days before the history began repeat its first temperatures."""

    grain_c: Tensor  # (window, day, cable, layer), without gaps
    air_c: Tensor  # (window, day, 2): headspace and outside, NaN where unknown
    begun: Tensor  # (window, day), like the next two
    scanned: Tensor
    disturbed: Tensor
    season: Tensor  # (window,): the origin's angle in the year


@dataclass(frozen=True)
class Timeline:
    """The days of one house, or of several with the same numbers of cables and layers, end to end."""

    grain_c: Floats  # (day, cable, layer)
    measured: Flags  # same shape
    air_c: Floats
    disturbed: Flags  # as the readings show it
    quiet_days_ahead: Integers  # before the next intervention or the house's last day
    age_days: Integers  # since the house's first day
    season: Floats

    @classmethod
    def of(cls, history: DailyHistory, unlearned: Flags | bool = False) -> Self:
        """No target lies on or beyond a day that the readings show disturbed, or that is `unlearned`."""
        days, layers, cables = len(history), history.grid.layers, history.geometry.for_networks.cables
        grain_c = history.levelled.filled_c.reshape(days, -1, layers).take(cables, 1)
        measured = np.isfinite(history.levelled.measured_c).reshape(days, -1, layers).take(cables, 1)
        disturbed = disturbed_days(history)
        ends = np.append(np.flatnonzero(disturbed | unlearned), days)
        age_days = np.arange(days)
        return cls(
            np.concatenate([grain_c.mean(1, keepdims=True), grain_c], 1, dtype=np.float32),
            np.concatenate([measured.any(1, keepdims=True), measured], 1),
            np.column_stack([history.inside_c, history.outside_c]).astype(np.float32),
            disturbed,
            ends[np.searchsorted(ends, age_days, "right")] - age_days - 1,
            age_days,
            season_angles(history.first_day, history.outside_c, history.zone_is_southern).astype(np.float32),
        )

    @classmethod
    def joined(cls, timelines: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(x, part.name) for x in timelines]) for part in fields(cls)))

    def origins(self, min_days: int) -> Integers:
        """Scanned days with that much history and a quiet day after them."""
        return np.flatnonzero(
            self.measured[:, 0].any(1) & (self.age_days >= min_days - 1) & (self.quiet_days_ahead > 0)
        )

    def draw(self, origins: Integers, sensors: int, rng: np.random.Generator) -> tuple[Integers, Integers]:
        """A training batch of about so many sensors: random origins, each with the mean cable and one other."""
        _, cables, layers = self.grain_c.shape
        count = max(sensors // (2 * layers), 1)
        return rng.choice(origins, count), rng.integers([0, 1], [1, cables], (count, 2))

    def windows(
        self, origins: Integers, cables: Integers, device: torch.device, history_days: Integers | int = HISTORY_DAYS
    ) -> Windows:
        """`cables` is (window, cable), or one row for all, and starts with cable 0."""
        days = origins[:, None] + np.arange(1 - HISTORY_DAYS, 1)
        scanned = self.measured[days.clip(0), 0].any(-1)
        scanned &= days >= (origins - np.minimum(self.age_days[origins], history_days - 1))[:, None]
        begun = np.logical_or.accumulate(scanned, 1)
        first = origins - begun.sum(1) + 1
        days = np.maximum(days, first[:, None])
        arrays = (
            self.grain_c[days[..., None], cables[:, None]],
            np.where(begun[..., None], self.air_c[days], np.float32("nan")),
            begun,
            scanned,
            self.disturbed[days] & (days > first[:, None]),
            self.season[origins],
        )
        return Windows(*(torch.as_tensor(array, device=device) for array in arrays))

    def targets(self, origins: Integers, cables: Integers, device: torch.device) -> Tensor:
        """(window, lead, cable, layer); NaN unless measured, then and at the origin, with no intervention between."""
        leads = np.arange(1, HORIZON_DAYS + 1)
        cells = ((origins[:, None] + leads).clip(max=len(self.grain_c) - 1)[..., None], cables[:, None])
        quiet = leads <= self.quiet_days_ahead[origins, None]
        usable = self.measured[cells] & self.measured[origins[:, None], cables][:, None] & quiet[..., None, None]
        return torch.as_tensor(np.where(usable, self.grain_c[cells], np.float32("nan")), device=device)
