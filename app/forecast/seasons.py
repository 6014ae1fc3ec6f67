"""The yearly curve of a temperature: a Bayesian fit of two harmonics, which a short history leaves near the prior."""

import math
from datetime import date

import numpy as np
import torch
from torch import Tensor

from app.grain.arrays import Floats
from app.grain.clock import has_southern_seasons
from app.grain.daily import DailyHistory

YEAR_DAYS = 365.2425
MIDSUMMER = date(2000, 7, 18)
# Level, then cosine and sine of the yearly and the half-yearly wave, in °C. The climate is a monsoon continent's:
# summers are much alike, so a colder place has a wider swing, and autumn falls faster than spring rises.
PRIOR_MEAN_C = (18.0, 10.5, 0.3, -1.0, 0.4)
PRIOR_SHARED_C = (-5.0, 3.5, -0.3, -0.2, 0.1)
PRIOR_OWN_C = (3.0, 1.5, 1.2, 0.5, 0.5)
DAY_VARIANCE_C2 = 60.0  # of 3 °C weather whose spells last about a week


def season_angles(first_day: date, outside_c: Floats, zone_is_southern: bool | None = None) -> Floats:
    """Each day's angle in the year, 0 at midsummer, be that in July or in January."""
    angles: Floats = 2 * np.pi * ((first_day - MIDSUMMER).days + np.arange(len(outside_c))) / YEAR_DAYS
    known = np.isfinite(outside_c)
    if has_southern_seasons(np.cos(angles[known]), outside_c[known], np.ones(known.sum()), zone_is_southern):
        angles += np.pi
    return angles % (2 * np.pi)


def harmonics(angle: Tensor, days: Tensor) -> Tensor:
    """(window, day, 5) for days counted from each window's `angle`."""
    angles = angle[:, None] + days * (2 * math.pi / YEAR_DAYS)
    return torch.stack(
        [torch.ones_like(angles), angles.cos(), angles.sin(), (2 * angles).cos(), (2 * angles).sin()], -1
    )


def fit_seasons(basis: Tensor, values_c: Tensor, known: Tensor) -> Tensor:
    """Coefficients (window, 5, series) of `values_c` (window, day, series) on the days `known` (window, day)."""
    mean, shared, own = (basis.new_tensor(x) for x in (PRIOR_MEAN_C, PRIOR_SHARED_C, PRIOR_OWN_C))
    covariance = shared.outer(shared) + own.square().diag()
    weighted = covariance @ (basis * known[..., None]).mT / DAY_VARIANCE_C2
    surprise = weighted @ (values_c.nan_to_num() - (basis @ mean)[..., None])
    shift: Tensor = torch.linalg.solve(torch.eye(len(mean), device=basis.device) + weighted @ basis, surprise)
    return mean[:, None] + shift


def usual_air_c(history: DailyHistory, leads: int) -> Floats:
    """The outside air's yearly curve on the days after a history; the top layer's, if that air was never measured."""
    measured = np.isfinite(history.outside_c).any()
    air_c = history.outside_c if measured else history.levelled.filled_c[..., 0].mean((1, 2))
    past_c = torch.tensor(air_c, dtype=torch.float32)[None]
    today = past_c.new_tensor(season_angles(history.first_day, history.outside_c, history.zone_is_southern)[-1:])
    past, ahead = harmonics(today, torch.arange(1 - len(history), leads + 1)).tensor_split([len(history)], 1)
    return (ahead @ fit_seasons(past, past_c[..., None], past_c.isfinite())).flatten().numpy()
