from dataclasses import replace

import numpy as np
import time_machine

from app.advice.decision.wetting import wetting_of
from app.service.intake.entries import read_log, record_entry
from app.service.intake.facts import change_facts
from app.service.views.current_advice import warehouse_advice
from tests.houses import DAY, HOUR, NOON, readings, store_house


def test_correcting_a_sample_does_not_take_back_the_hours_of_conditioning(depot, advise):
    scans, air = readings(NOON, grain_c=20, air_c=19)
    with time_machine.travel(NOON, tick=False) as clock:
        store_house(depot, "a", scans, replace(air, outside_rh_pct=np.full(len(air), 92.0)))
        goals = {"target_moisture_pct": 12.4, "target_temperature_c": 30}
        change_facts(depot, "a", {"grain": "wheat", "depth_m": 2.8, **goals}, "Li")
        record_entry(depot, "a", {"kind": "moisture", "time": NOON - DAY, "moisture_pct": 12}, "Li")
        modes = []
        for _ in range(3):
            advise()
            modes.append(warehouse_advice(depot, "a").mode)
            clock.shift(0.9 * HOUR)
        record_entry(depot, "a", {"moisture_pct": 12.1}, "Li", read_log(depot, "a")[0].id)
        advise()
        advice = warehouse_advice(depot, "a")
    assert [*modes, advice.mode] == ["conditioning", "conditioning", "none", "none"]
    assert wetting_of(advice.modes).bar.code == "conditioned_blindly"
