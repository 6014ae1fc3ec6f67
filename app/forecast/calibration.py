"""Correcting a forecast by how the same network has lately done in the same house. Nothing is stored.

Hindcasts of the layers' means start from earlier days of the history, and are compared with the days since.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import torch

from app.forecast.base import BAND_SHARE
from app.forecast.cable_model import CableModel
from app.forecast.history_limits import MIN_HISTORY_DAYS
from app.forecast.windows import Timeline
from app.grain.arrays import Floats
from app.grain.field_forecast import HORIZON_DAYS
from app.grain.places.blocks import axis_groups

HINDCAST_EVERY_DAYS = 5
HINDCAST_DAYS = 200
# Evidence fades with these time constants, and is set against trust in the network. A day with a scan weighs 1.
GAIN_MEMORY_DAYS, GAIN_TRUST = 100, 20
BAND_MEMORY_DAYS, BAND_TRUST = 60, 15
_error_size = np.vectorize(lambda share: NormalDist().inv_cdf((1 + share) / 2))  # SciPy takes half a second to load
_RIGHT_BAND_RATIOS = _error_size((np.arange(200) + 0.5) / 200) / _error_size(BAND_SHARE)


class Correction(NamedTuple):
    gain: Floats  # (layer,): the share of its forecast change that a layer's mean has been making, from 0 to 1
    band_scale: Floats  # (block_z,)


def recent_correction(model: CableModel, timeline: Timeline) -> Correction:
    today, groups = len(timeline.grain_c) - 1, axis_groups(timeline.grain_c.shape[2])
    origins = timeline.origins(MIN_HISTORY_DAYS)
    origins = origins[origins >= today - HINDCAST_DAYS]
    if not len(origins):
        return Correction(np.ones(timeline.grain_c.shape[2]), np.ones(len(groups)))
    origins = origins[np.unique((today - origins) // HINDCAST_EVERY_DAYS, return_index=True)[1]]
    mean_cable, device = np.zeros((1, 1), int), model.network.device
    with torch.inference_mode():
        rolled = model(timeline.windows(origins, mean_cable, device), HORIZON_DAYS)
    measured = timeline.targets(origins, mean_cable, device)
    # From here on, arrays are (origin, lead, layer).
    forecast_c, half_band_c, measured_c = (x[:, :, 0].cpu().numpy() for x in (*rolled, measured))
    age_days = (today - origins[:, None] - np.arange(1, HORIZON_DAYS + 1))[..., None]
    evidence = np.isfinite(measured_c) * HINDCAST_EVERY_DAYS / HORIZON_DAYS

    last_c = timeline.grain_c[origins, :1]
    expected, made = (np.nan_to_num(x - last_c) / half_band_c for x in (forecast_c, measured_c))
    weights = evidence * np.exp(-age_days / GAIN_MEMORY_DAYS) * expected
    gain = ((weights * made).sum((0, 1)) + GAIN_TRUST) / ((weights * expected).sum((0, 1)) + GAIN_TRUST)

    errors_c, weights = np.nan_to_num(forecast_c - measured_c), evidence * np.exp(-age_days / BAND_MEMORY_DAYS)
    scales = [
        _band_scale(np.abs(errors_c[..., z].sum(-1)) / half_band_c[..., z].sum(-1), weights[..., z].min(-1))
        for z in groups
    ]
    return Correction(gain.clip(0, 1), np.array(scales))


def _band_scale(ratios: Floats, weights: Floats) -> float:
    """The factor that would have held nine in ten errors, pooled with those of a band that is just right."""
    trust = np.full(len(_RIGHT_BAND_RATIOS), BAND_TRUST / len(_RIGHT_BAND_RATIOS))
    pooled = np.append(ratios, _RIGHT_BAND_RATIOS)
    return float(np.quantile(pooled, BAND_SHARE, weights=np.append(weights, trust), method="inverted_cdf"))
