"""From a ModeInput to the network's two arrays: the pile as a short sequence, and everything else as a vector."""

from collections.abc import Sequence

import numpy as np

from app.classifier.inputs import CLASSES, ModeInput
from app.grain.arrays import Floats
from app.grain.psychrometrics import air_dew_point_c

GRAINS = ("wheat", "paddy", "japonica_paddy", "corn", "soybean", "milled_rice")  # those that the weights know
DEPTHS, RANKS = 4, 4
PROFILE_CHANNELS = 3
MEASURES = 23  # these come first among the facts, scaled so that 0 to 8 spans what matters


def encode(inputs: Sequence[ModeInput]) -> tuple[Floats, Floats]:
    """(example, PROFILE_CHANNELS, DEPTHS * RANKS) and (example, fact)."""
    profiles_c = np.array([_profile_c(example.field_c) for example in inputs])
    air_c, mean_c = _column(inputs, "air_c")[:, None], _column(inputs, "mean_c")[:, None]
    position = np.broadcast_to(np.linspace(-1, 1, DEPTHS * RANKS), profiles_c.shape)
    profiles = np.stack([(profiles_c - air_c) / 10, (profiles_c - mean_c) / 5, position], 1)
    return profiles.astype(np.float32), _facts(inputs).astype(np.float32)


def _profile_c(field_c: Floats) -> Floats:
    """Any grid as DEPTHS layers from the top, each as RANKS temperatures from its coldest to its warmest."""
    layers_c = np.sort(field_c.reshape(-1, field_c.shape[-1]), axis=0)  # NaN goes last
    counts = np.isfinite(layers_c).sum(0)
    buried = np.flatnonzero(counts)
    layers = buried[np.arange(DEPTHS) * len(buried) // DEPTHS, None]
    return np.asarray(layers_c[np.arange(RANKS) * (counts[layers] - 1) // (RANKS - 1), layers].ravel())


def _column(inputs: Sequence[ModeInput], name: str) -> Floats:
    return np.array([getattr(example, name) for example in inputs], np.float64)  # None becomes NaN


def _facts(inputs: Sequence[ModeInput]) -> Floats:
    """The quantities that the rules compare. How they combine, and at which thresholds, the network has to find.

    A new fact goes last: a stored network reads only as many as it was trained on.
    """
    air_c, rh_pct, mean_c, top_c, coldest_c, warmest_c, surface_c, headspace_c = (
        _column(inputs, name)
        for name in ("air_c", "air_rh_pct", "mean_c", "top_c", "coldest_c", "warmest_c", "surface_c", "headspace_c")
    )
    moisture_pct, safe_pct, goal_pct, depth_m = (
        _column(inputs, name) for name in ("moisture_pct", "safe_moisture_pct", "target_moisture_pct", "depth_m")
    )
    grains = np.array([example.grain or "" for example in inputs])
    air_dew_c = _column(inputs, "air_dew_point_c")
    measures = [
        *(np.array([mean_c, top_c, coldest_c, headspace_c]) - air_c),
        *(_column(inputs, "grain_dew_points_c").T - air_dew_c),
        surface_c - _column(inputs, "warmest_dew_point_c"),
        warmest_c - surface_c,
        mean_c - air_dew_c,
        mean_c - coldest_c,
        mean_c - _column(inputs, "target_c"),
        _column(inputs, "spread_c"),
        warmest_c,
        headspace_c - 20,
        (rh_pct - 70) / 5,
        moisture_pct - 13,
        3 * (moisture_pct - safe_pct),
        3 * (goal_pct - moisture_pct),
        3 * depth_m - 4,
    ]
    flags = [
        *np.isnan([headspace_c, moisture_pct, goal_pct, depth_m]),
        _column(inputs, "raining"),
        _column(inputs, "subtropical"),
        *(grains == grain for grain in ("", *GRAINS)),
        *([mode in example.running for example in inputs] for mode in CLASSES[:-1]),
    ]
    inside_rh_pct = _column(inputs, "headspace_rh_pct")
    inside_dew_c = air_dew_point_c(headspace_c, inside_rh_pct)
    humidity = [(inside_rh_pct - 60) / 20, (inside_dew_c - air_dew_c) / 10, (top_c - inside_dew_c) / 10]
    inside = [np.isnan(inside_rh_pct), *np.nan_to_num(humidity)]
    facts: Floats = np.nan_to_num(np.array([*measures, *flags, *inside]).T, nan=-1).clip(-15, 20)
    return facts
