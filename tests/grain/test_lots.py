from dataclasses import replace

import pytest

from app.advice.observation import observe
from app.grain.log import Handling, MoistureSample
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
