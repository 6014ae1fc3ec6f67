from dataclasses import replace

import pytest

from app.advice.observation import observe
from app.grain.log import FanRun, Handling, MoistureSample
from app.grain.lots import find_lots
from tests.advice.scenes import DAY, HOUR, NOW, SETTINGS, ZONE, scene


def moved(days_ago, hours, kind="loading"):
    return Handling(kind=kind, start=NOW - days_ago * DAY, end=NOW - days_ago * DAY + hours * HOUR)


FIRST, UNLOADED = moved(300, 72), moved(100, 48, "unloading")


@pytest.mark.parametrize(
    ("log", "loading"),
    [
        pytest.param([FIRST, moved(90, 3)], FIRST, id="a top-up"),
        pytest.param([FIRST, moved(260, 48)], FIRST, id="the filling goes on"),
        pytest.param([FIRST, moved(90, 48)], moved(90, 48), id="the unloading was not logged"),
        pytest.param([FIRST, *(moved(day, 8) for day in (90, 89, 88))], moved(90, 8), id="loaded in day shifts"),
        pytest.param([FIRST, UNLOADED, moved(50, 6)], moved(50, 6), id="a small house is filled in hours"),
        pytest.param(
            [FIRST, UNLOADED, MoistureSample(time=NOW - 80 * DAY, moisture_pct=12), moved(50, 6)],
            FIRST,
            id="a top-up of grain that stayed behind",
        ),
    ],
)
def test_the_records_and_the_storage_life_begin_with_the_same_loading(log, loading):
    assert find_lots(log, NOW)[-1].loading == loading
    assert replace(scene(), log=log).filled_on == loading.end.astimezone(ZONE).date()


@pytest.mark.parametrize(("hours", "moisture_pct"), [(2, 15), (20, None)])
def test_wet_grain_is_still_known_to_be_wet_after_a_top_up(hours, moisture_pct):
    situation = scene(
        moisture_pct=None, log=[FIRST, MoistureSample(time=NOW - 9 * DAY, moisture_pct=15), moved(5, hours)]
    )
    assert observe(situation, SETTINGS).pile.moisture_pct == moisture_pct


def sampled(days_ago, moisture_pct):
    return MoistureSample(time=NOW - days_ago * DAY, moisture_pct=moisture_pct)


AIRING = FanRun(start=NOW - 19 * DAY, end=NOW - 19 * DAY + 3 * HOUR)


@pytest.mark.parametrize(
    "log",
    [
        pytest.param([sampled(25, 16), moved(22, 24, "unloading"), AIRING, moved(3, 10)], id="a small house refilled"),
        pytest.param([sampled(25, 17), moved(3, 0)], id="a loading logged as a moment"),
        pytest.param([sampled(25, 11), moved(3, 2)], id="wet grain may have been put on dry"),
    ],
)
def test_a_sample_does_not_stand_for_other_grain(log):
    assert observe(scene(moisture_pct=None, log=[FIRST, *log]), SETTINGS).sample is None


@pytest.mark.parametrize(
    "log", [[moved(5, 1, "unloading"), moved(3, 1)], [Handling(kind="loading", start=NOW - 5 * HOUR)]]
)
def test_old_grain_does_not_turn_young_when_a_little_is_moved(log):
    assert replace(scene(), log=[FIRST, *log]).filled_on == FIRST.end.astimezone(ZONE).date()


def test_a_filling_does_not_begin_with_a_top_up_of_the_lot_before():
    assert find_lots([FIRST, moved(50, 1), moved(6, 72)], NOW)[-1].loading == moved(6, 72)
