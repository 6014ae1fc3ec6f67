"""Sensors that a logged unloading has freed hang in the air, and say nothing of the grain."""

from dataclasses import replace

import numpy as np
import pytest

from app.grain.daily import daily_history
from app.grain.log import Handling
from app.grain.quality.scans import check_air, check_scans
from tests.advice.scenes import ACROSS_C, DAY, HOUR, NOW, ZONE, advice_for, air_of, cleared, codes, scans_of, scene
from tests.silos import END, SILO, history_of, simulated_silo


def unloading(before_scan):
    return Handling(kind="unloading", start=before_scan - 26 * HOUR, end=before_scan - 22 * HOUR)


@pytest.mark.parametrize("days", [1, 4, 6])
def test_a_silos_mean_is_of_the_grain_that_is_left(days):
    house, after = (simulated_silo(40, depth_m=depth_m, temperature_c=20) for depth_m in (9, 4.5))
    house.scans.temperatures_c[-days:] = after.scans.temperatures_c[-days:]
    situation = replace(
        scene(now=END, log=[unloading(END - (days - 1) * DAY)]),
        scans=check_scans(house.scans, SILO.layout),
        air=check_air(house.air),
        history=history_of(house),
    )
    in_grain = SILO.fitted & ~after.in_air
    assert (situation.buried == in_grain).all()
    true_c = situation.geometry.mean(after.true_c[-1], in_grain)
    assert cleared(situation)[0].pile.mean_c == pytest.approx(true_c, abs=0.3)


def flat_house(days, top_c, inside_c=np.nan):
    """Grain at 10 °C in air at 5, which is too warm to start cooling it. Its top has read `top_c` for `days`."""
    times = [NOW - ago * DAY for ago in range(29, -1, -1)]
    fields_c = np.array([ACROSS_C + np.full(4, 10.0)] * len(times))
    fields_c += np.random.default_rng(0).normal(0, 0.15, fields_c.shape)
    fields_c[-days:, ..., :2] += np.reshape(top_c, (-1, 1, 1, 1)) - 10
    scans, air = scans_of(times, fields_c), air_of(NOW, np.full(48, 5.0), 40, inside_c)
    situation = scene(log=[unloading(times[-days])])
    return replace(situation, scans=scans, air=air, history=daily_history(scans, air, ZONE))


def test_freed_sensors_in_a_warm_headspace_do_not_start_the_fans():
    advice = advice_for(flat_house(1, 20, inside_c=20))
    assert (advice.mode, advice.grain_c) == ("none", pytest.approx(10, abs=0.1))
    assert "level_unknown" not in codes(advice.reasons)


def test_while_it_is_unknown_whether_they_are_freed_there_is_no_go_ahead():
    advice = advice_for(flat_house(1, 20))
    assert (advice.action, advice.mode, codes(advice.reasons)[0]) == ("wait", "none", "level_unknown")


def test_their_jitter_ends_the_doubt():
    seen, clearance = cleared(flat_house(6, [20, 23, 18, 22, 19, 21]))
    assert (seen.pile.mean_c, clearance.refusals) == (pytest.approx(10, abs=0.1), [])


@pytest.mark.parametrize("inside_c", [20, 12])
def test_an_unloading_that_frees_no_sensor_withholds_nothing(inside_c):
    assert advice_for(scene(inside_c=inside_c, log=[unloading(NOW)])).mode == "cooling"


def steady_house(fields_c, inside_c, unloaded_before=-1, every_days=1):
    times = [NOW - ago * every_days * DAY for ago in range(len(fields_c) - 1, -1, -1)]
    fields_c = ACROSS_C + np.reshape(fields_c, (-1, 1, 1, 4))
    scans, air = scans_of(times, fields_c), air_of(NOW, np.full(48, 0.0), 40, inside_c)
    situation = scene(log=[unloading(times[unloaded_before])])
    return replace(situation, scans=scans, air=air, history=daily_history(scans, air, ZONE))


def test_a_warm_top_layer_that_did_not_jump_stays_in_the_grain():
    situation = steady_house([[26.0, 20, 15, 12]] * 30, inside_c=26)
    assert situation.buried.all()
    assert codes(advice_for(situation).reasons)[0] == "level_unknown"


@pytest.mark.parametrize(("every_days", "rise_c", "unloaded_before"), [(1, 0.3, -6), (7, 1.4, -1), (7, 1.4, -3)])
def test_grain_that_goes_on_warming_is_still_cooled(every_days, rise_c, unloaded_before):
    fields_c = np.full(4, 12.0) + rise_c * np.arange(12)[:, None]
    situation = steady_house(fields_c, 5, unloaded_before, every_days)
    assert "level_unknown" not in codes(cleared(situation)[1].refusals)


def test_a_small_loading_afterwards_does_not_cover_the_freed_sensors():
    situation = flat_house(1, 20, inside_c=20)
    top_up = Handling(kind="loading", start=NOW - 20 * HOUR, end=NOW - 19 * HOUR)
    assert advice_for(replace(situation, log=[*situation.log, top_up])).grain_c == pytest.approx(10, abs=0.1)


def test_sensors_that_were_freed_early_in_a_long_unloading_have_jumped_too():
    long = Handling(kind="unloading", start=NOW - 3 * DAY - HOUR, end=NOW - DAY)
    assert advice_for(replace(flat_house(3, 20, inside_c=20), log=[long])).grain_c == pytest.approx(10, abs=0.1)


@pytest.mark.parametrize("inside_c", [20, np.nan])
def test_freed_sensors_that_move_only_at_the_second_scan_start_no_fans(inside_c):
    assert advice_for(flat_house(2, [10.5, 20], inside_c)).mode == "none"


def test_a_pile_that_is_cooled_afterwards_is_not_in_doubt():
    situation = steady_house([[22.0] * 4] * 20 + [[21, 19, 16, 12], [19, 16, 12, 9]], 5, unloaded_before=-3)
    assert "level_unknown" not in codes(cleared(situation)[1].refusals)


def test_a_second_unloading_does_not_bury_what_the_first_has_freed():
    situation = flat_house(2, 20, inside_c=20)
    today = Handling(kind="unloading", start=NOW - 2 * HOUR, end=NOW - HOUR)
    assert (replace(situation, log=[*situation.log, today]).buried == situation.buried).all()
    assert not situation.buried.all()
