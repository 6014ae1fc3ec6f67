from datetime import date

import numpy as np
import pytest

from app.grain.buried import buried_sensors
from app.grain.daily import DailyHistory


def house(days, layers_in_air, noise_c=0.05):
    rng = np.random.default_rng(0)
    air_c = 25 + rng.normal(0, 2, days)
    field_c = 12 + 0.05 * np.arange(days)[:, None, None, None] + rng.normal(0, noise_c, (days, 3, 4, 4))
    field_c[..., :layers_in_air] = air_c[:, None, None, None]
    return DailyHistory(date(2024, 5, 1), field_c, air_c, air_c, np.full(days, 60.0))


@pytest.mark.parametrize("days", [1, 3, 8, 120])
@pytest.mark.parametrize("layers_in_air", [0, 1, 2])
def test_layers_that_follow_the_air_are_not_buried(days, layers_in_air):
    assert (buried_sensors(house(days, layers_in_air)) == (np.arange(4) >= layers_in_air)).all()


def test_noisy_sensors_are_still_buried():
    assert buried_sensors(house(60, 0, noise_c=0.5)).all()


def test_weeks_of_fanning_and_sparse_scans_change_nothing():
    history = house(120, 1)
    history.measured_c[60:, ..., 1:] += np.random.default_rng(1).normal(0, 2, (60, 1, 1, 1))
    history.measured_c[np.arange(120) % 3 > 0] = np.nan
    assert (buried_sensors(history) == [False, True, True, True]).all()


def test_a_low_corner_bares_its_own_cable_only():
    history = house(40, 0)
    history.measured_c[:, 0, 0, :2] = history.inside_c[:, None]
    history.measured_c[:, 2, 2, 2] = history.inside_c  # an erratic sensor under buried ones
    assert np.argwhere(~buried_sensors(history)).tolist() == [[0, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize("since", [0, 10])
def test_stuck_sensors_in_a_layer_of_air_are_not_buried(since):
    history = house(120, 1)
    history.measured_c[since:, 0, :3, 0] = 25
    assert (buried_sensors(history) == [False, True, True, True]).all()
