"""The twin's band counts from now, but the grain has gone its own way since the last scan."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from app.twin.state import Twin
from app.twin.what_if import BAND_C_PER_ROOT_DAY, Band, Outcome

FRESH_H = 24  # the band already allows for the wait between daily scans


def widened_for_old_scan(outcome: Outcome, twin: Twin) -> Outcome:
    """By the model's own error over the unseen days, and by how far the grain may have drifted in them."""
    unseen_h = round(twin.house.now_h - float(twin.grain.sensors.times_h[-1])) - FRESH_H
    if unseen_h <= 0:
        return outcome
    resting_c, band = outcome.without_fans_c, outcome.temperature_c
    drift_c = np.abs(resting_c[: unseen_h + 1][-1] - resting_c[0])
    # The pace of that drift is only guessed, so it may be out by as much again.
    error_c = np.hypot(twin.misfit * BAND_C_PER_ROOT_DAY * np.sqrt(unseen_h / 24), drift_c[~outcome.in_air].mean())
    wider_c = drift_c + NormalDist().inv_cdf(0.95) * error_c
    low, high = (np.hypot(edge - band.value, wider_c) for edge in (band.low, band.high))
    return replace(outcome, temperature_c=Band(band.value, band.value - low, band.value + high))
