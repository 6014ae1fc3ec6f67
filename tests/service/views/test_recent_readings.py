"""The cache must never show: every response is that of a process which has nothing in memory."""

from dataclasses import replace

import numpy as np
import time_machine

from app.grain.readings import Scans
from app.service.views import recent_readings
from app.store.log import add_entry
from tests.advice.test_after_unloading import flat_house
from tests.houses import HOUR, NOON, add_house, store_house

PATHS = [f"/warehouses/a/{path}" for path in ("fields/days", "fields", "history", "report")]


def test_every_change_shows_at_once(depot, store_kind, api, monkeypatch):
    def responses():
        return [api().get(path).raise_for_status().text for path in PATHS]

    def responses_without_cache():
        with monkeypatch.context() as patch:
            patch.setattr(recent_readings, "_read_once", recent_readings._read_once.__wrapped__)
            return responses()

    with time_machine.travel(NOON + HOUR, tick=False) as clock:
        scans, air = add_house(depot, "a", NOON)
        no_scans, no_air, last = scans.select(slice(0)), air.select(slice(0)), slice(-1, None)
        warmer = replace(scans, temperatures_c=scans.temperatures_c + 0.5)
        scan_ahead = replace(warmer, times=scans.times + np.timedelta64(90, "m")).select(last)
        air_ahead = replace(air, times=air.times + np.timedelta64(150, "m"), outside_c=air.outside_c + 3).select(last)

        def corrected_scan_and_readings_ahead():
            store_house(depot, "a", warmer.select(slice(-10, -9)), no_air)
            store_house(depot, "a", scan_ahead, air_ahead)

        changes = {
            "corrected air": lambda: store_house(depot, "a", no_scans, replace(air, outside_c=air.outside_c + 1)),
            "a corrected scan": corrected_scan_and_readings_ahead,
            "the time of the scan ahead": lambda: clock.shift(HOUR),
            "the time of the air ahead": lambda: clock.shift(HOUR),
            "a clock set back": lambda: clock.shift(-2 * HOUR),
        }
        for what, change in changes.items():
            before = responses()
            change()
            assert before != responses() == responses_without_cache(), what


def test_the_picture_leaves_out_the_sensors_that_the_advice_takes_for_unloaded(depot):
    situation = flat_house(3, 20, inside_c=20)
    store_house(depot, "a", Scans(situation.scans.times, situation.scans.temperatures_c), situation.air)
    with depot.store.write() as connection:
        add_entry(connection, "a", situation.log[0], "keeper")
    buried = recent_readings.recent_readings(depot, "a", situation.now).measured.buried
    assert buried.all((0, 1)).tolist() == buried.any((0, 1)).tolist() == [False, False, True, True]
