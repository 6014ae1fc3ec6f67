"""Silent, stuck and leaping sensors in a silo whose cables differ in length. Its lowest six levels are buried."""

from datetime import UTC

import numpy as np
import pytest

from app.grain.buried import buried_sensors
from app.grain.daily import daily_history
from app.grain.places.layout import Cable, Layout
from app.grain.quality.scans import Verdict, check_scans
from app.grain.readings import AirReadings, Scans
from tests.silos import in_one_row

SILO = in_one_row((1, 14), (6, 12), (10, 10))
BURIED = SILO.fitted & (SILO.levels >= 8)
DAYS = np.arange(50)[:, None, None, None]


def readings_c(buried=BURIED, cooling_c=0.02):
    rng = np.random.default_rng(1)
    air_c = 8 - 0.15 * DAYS + rng.normal(0, 2.5, DAYS.shape)
    noise_c = rng.normal(0, 0.05, (len(DAYS), *SILO.grid))
    field_c = np.where(buried, 14 + 0.4 * SILO.levels - cooling_c * DAYS + noise_c, air_c + 3 * noise_c)
    return np.where(SILO.fitted, field_c, np.nan).round(1)


def checked(field_c, layout=SILO.layout):
    return check_scans(Scans(np.datetime64("2025-11-01T06:00:00") + DAYS.ravel().astype("m8[D]"), field_c), layout)


def buried_in(field_c):
    return buried_sensors(daily_history(checked(field_c), AirReadings.empty(), UTC, layout=SILO.layout))


def rejected(field_c, layout=SILO.layout):
    """The cables and layers that have a value which is not believed."""
    return np.argwhere((checked(field_c, layout).verdicts > Verdict.MISSING).any((0, 1))).tolist()


@pytest.mark.parametrize("silent", [np.s_[40:], np.s_[5:], np.s_[:48], np.s_[:49], np.s_[20:47], np.s_[::2]])
@pytest.mark.parametrize("cables", [np.s_[:1], np.s_[:3], np.s_[-1:]])
def test_filled_values_are_no_sign_of_grain(silent, cables):
    field_c = readings_c()
    field_c[silent, 0, cables] = np.nan
    assert (buried_in(field_c) == BURIED).all()


@pytest.mark.parametrize("level", [4, 11])
def test_a_silent_cable_follows_the_level_of_the_others(level):
    field_c, later = readings_c(), SILO.fitted & (SILO.levels >= level)
    field_c[30:] = readings_c(later)[30:]
    field_c[25:, 0, 0] = np.nan
    assert (buried_in(field_c) == later).all()


@pytest.mark.parametrize(("cables", "layer"), [(np.s_[1:4], 4), (np.s_[7:12], 0), (np.s_[:1], 0)])
def test_a_stuck_sensor_above_air_is_in_the_air(cables, layer):
    field_c = readings_c()
    field_c[:, 0, cables, layer] = 8.0
    assert (buried_in(field_c) == BURIED).all()


@pytest.mark.parametrize("since", [0, 20, 35])
@pytest.mark.parametrize("cables_and_layers", [np.s_[2:5, 5], np.s_[2, 3:6]])
def test_sensors_that_are_stuck_just_above_the_grain_are_in_the_air(since, cables_and_layers):
    field_c, stuck = readings_c(), np.zeros(SILO.grid, bool)
    stuck[0][cables_and_layers] = True
    field_c[since:, stuck] = field_c[since, stuck]
    assert (buried_in(field_c) == BURIED).all()


def test_a_heap_is_buried_though_its_sensors_read_in_coarse_steps():
    heaped = BURIED.copy()
    heaped[0, 0, 5:] = True
    assert (buried_in(np.round(2 * readings_c(heaped, cooling_c=0.03)) / 2) == heaped).all()


def test_a_cable_whose_lower_part_never_answered_hangs_in_the_air():
    field_c, expected = readings_c(), BURIED.copy()
    field_c[:, 0, 8:10, 4:], expected[0, 8:10] = np.nan, False
    assert (buried_in(field_c) == expected).all()


def test_air_in_a_duct_hides_no_grain_above_it():
    assert (buried_in(readings_c(BURIED & (SILO.levels < 12))) == BURIED).all()


def test_a_silent_or_noisy_sensor_in_a_heap_hides_no_grain():
    heaped = BURIED.copy()
    heaped[0, 0, 4:] = True
    field_c = readings_c(heaped)
    field_c[20:, 0, 0, 7] = np.nan
    field_c[:, 0, 0, 6] += np.random.default_rng(2).normal(0, 2, len(DAYS))
    assert (buried_in(field_c) == heaped).all()


@pytest.mark.parametrize("layer", [0, 12, 13])
def test_a_stuck_sensor_of_the_longest_cable_is_found(layer):
    field_c = readings_c(cooling_c=0.12)
    field_c[:, 0, 0, layer] = 20.0
    assert rejected(field_c) == [[0, layer]]


def test_a_resting_short_cable_is_not_frozen_because_longer_ones_reach_the_air():
    field_c = readings_c(SILO.fitted & (SILO.levels >= 3), cooling_c=0)
    field_c[:, 0, 7:] = field_c[0, 0, 7:]
    assert rejected(field_c) == []


def test_the_longest_cable_is_found_frozen():
    field_c = readings_c()
    field_c[15:, 0, 0] = field_c[15, 0, 0]
    assert rejected(field_c) == [[0, layer] for layer in range(14)]


@pytest.mark.parametrize("placed", [True, False])
def test_a_resting_core_is_believed_when_labelled_cables_are_stored_in_one_row(placed):
    field_c = 18 - 0.1 * DAYS + 0.5 * np.arange(6) + np.zeros((1, 25, 1))
    field_c[:, :, [12]] = 20 - DAYS * np.array([0.1, 0.06, 0.03, 0.004, 0.03, 0.06])
    field_c[:, :, [7, 11]] = 20 - 0.04 * DAYS
    places = [{"x_m": n // 5, "y_m": n % 5} if placed else {} for n in range(25)]
    layout = Layout(cables=[Cable(row=1, column=n, name=f"K{n}", **place) for n, place in enumerate(places, 1)])
    assert rejected(np.round(2 * field_c) / 2, layout) == []


@pytest.mark.parametrize("level", [2, 8])
def test_the_leaps_of_the_air_are_believed(level):
    buried = SILO.fitted & (SILO.levels >= level)
    field_c = readings_c(buried)
    field_c[4::5] += 30 * ~buried
    assert rejected(field_c) == []
    field_c[-1, 0, 8, 7] += 30
    assert rejected(field_c) == [[8, 7]]


def test_a_leap_in_the_air_is_doubted_if_it_is_alone_or_hot_or_the_grain_leaps_too():
    alone, hot, everywhere = readings_c(), readings_c(), readings_c()
    alone[20, 0, 3, 1] += 30
    hot[20] += 70 * ~BURIED
    everywhere[20] += 30
    assert rejected(alone) == [[3, 1]]
    assert rejected(hot) == np.argwhere((SILO.fitted & ~BURIED)[0]).tolist()
    assert rejected(everywhere) == np.argwhere(SILO.fitted[0]).tolist()
