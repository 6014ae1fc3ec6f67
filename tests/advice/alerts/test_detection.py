from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from app.advice.alerts.findings import AlertSettings
from app.advice.assess import follow_alerts
from app.advice.settings import AdviceSettings
from app.grain.facts import WarehouseFacts
from app.grain.field_forecast import FieldForecast
from app.grain.log import EquipmentRun, FanRun, Handling
from tests.advice.alerts.house import DAYS, SPOT, House, on, ramp, seen
from tests.advice.scenes import scene


def test_a_resting_pile_has_no_alerts():
    assert House().alerts(first=0) == []


@pytest.mark.parametrize("every_days", [1, 3])
def test_a_hot_spot_is_one_alert_that_outlasts_its_rise_and_ends_with_cooling(every_days):
    house = House()
    house.scanned = np.arange(DAYS) % every_days == 0
    house.field_c[SPOT] += ramp(30, until=55)
    house.field_c[:, 2, 4, 2] += ramp(38, 0.3, until=55)
    house.field_c[93:] = House().field_c[93:] - 5
    [(finding, opened, closed)] = house.alerts(first=30)
    assert seen([finding]) == [("hot_spot", 3, 4, 3)]
    assert opened <= 44
    assert closed == 94


@pytest.mark.parametrize(("began", "day"), [(40, 54), (40, 75), (0, 14), (0, 60)])
def test_a_first_run_in_the_middle_of_a_hot_spot(began, day):
    house = House()
    house.field_c[SPOT] += ramp(began)
    assert seen(house.findings(day)) == [("hot_spot", 3, 4, 3)]


def test_a_first_run_after_a_hot_spot_has_levelled_off():
    house = House()
    house.air_c -= 5
    house.field_c[SPOT] += ramp(20, until=45)
    assert seen(house.findings(72)) == [("hot_spot", 3, 4, 3)]


def test_a_collector_that_dies_over_days_is_one_alert_and_an_old_fault_another():
    house = House()
    house.field_c[10:, 4, 5, 0], house.field_c[40:, 0], house.field_c[42:, 1, 0] = np.nan, np.nan, np.nan
    assert [len(finding.sensors) for finding, *_ in house.alerts(last=50, step=1)] == [1, 28]


def test_a_wide_hot_spot_is_one_and_a_distant_one_another():
    house = House()
    house.field_c[:, :2, :2, 1:3] += ramp(40)[:, None, None, None]
    house.field_c[:, 4, 5, 3] += ramp(40)
    assert [len(finding.sensors) for finding in house.findings(54)] == [8, 1]


def test_standing_heat_needs_no_history():
    house = House()
    house.field_c[SPOT] = 48
    [finding] = house.findings(0)
    assert (seen([finding]), finding.severity) == ([("hot_spot", 3, 4, 3)], "urgent")


def test_spring_a_wall_and_a_moved_cable_are_not_heating():
    house = House()
    house.air_c += ramp(0, 0.25) - 5
    house.field_c[..., 0] += ramp(0, 0.22)[:, None, None] - 4
    wall_c = 15.0
    for day in range(DAYS):
        wall_c += 0.06 * (house.air_c[day] - wall_c)
        house.field_c[day, 0, :, 2] = wall_c + house.field_c[day, 0, :, 2] - 14.7
    house.field_c[60:, 3, 3, 3] += 4.5
    assert house.alerts() == []


@pytest.mark.parametrize(
    ("entry", "explains"),
    [
        (FanRun(start=on(40), end=on(54)), True),
        (Handling(kind="loading", start=on(40)), True),
        (FanRun(start=on(40), mode="heat_dissipation"), False),
        (FanRun(start=on(2)), False),
        (EquipmentRun(kind="chilling", start=on(40), end=on(54)), True),
        (EquipmentRun(kind="air_conditioning", start=on(40)), False),
        (EquipmentRun(kind="recirculation", start=on(2)), False),
    ],
)
def test_the_log_explains_a_rise(entry, explains):
    house = House()
    house.field_c[SPOT] += ramp(40)
    house.log = [entry]
    assert seen(house.findings(54)) == ([] if explains else [("hot_spot", 3, 4, 3)])


@pytest.mark.parametrize(("rate", "kind"), [(0.4, "hot_spot"), (3, "overheat")])
@pytest.mark.parametrize("silence", ["feed", "sensor", "gap"])
def test_silence_closes_no_heat_alert(rate, kind, silence):
    house = House()
    house.field_c[SPOT] += ramp(30, rate, until=50)
    if silence == "sensor":
        house.field_c[SPOT][51:] = np.nan
    else:
        house.scanned[51 : 90 if silence == "gap" else None] = False
    assert [closed for finding, _, closed in house.alerts(48, step=5) if finding.kind == kind] == [None]


def test_a_fire_replaces_its_hot_spot_and_survives_an_empty_window():
    house = House()
    house.field_c[SPOT] += ramp(40, 3)
    found = house.findings(70, house.findings(50))
    assert (seen(found), found[0].severity, found[0].reason.code) == (
        [("overheat", 3, 4, 3)],
        "urgent",
        "possible_fire",
    )
    house.scanned[:] = False
    assert house.findings(80, found) == found


def test_a_leap_asks_for_a_scan_and_the_next_one_decides():
    house = House()
    house.field_c[SPOT][50] = 75
    found = house.findings(50)
    assert [finding.reason.code for finding in found] == ["sudden_rise"]
    assert house.findings(51, found) == []
    house.field_c[SPOT][51] = 77
    assert seen(house.findings(51, found)) == [("overheat", 3, 4, 3)]


@pytest.mark.parametrize(("offset_c", "rate"), [(12, 0.12), (0, 0.4)])
def test_a_whole_layer_heats(offset_c, rate):
    house = House()
    house.field_c[..., 1] += offset_c + ramp(30, rate)[:, None, None]
    assert ("layer_heating", None, None, 2) in (found := seen(house.findings(55)))
    assert "hot_spot" not in [kind for kind, *_ in found]


@pytest.mark.parametrize("value", [np.nan, -127, 85])
@pytest.mark.parametrize(
    ("which", "where"), [((1, 1, 2), (2, 2, 3)), ((1, 1), (2, 2, None)), ((0,), (None, None, None)), ((), (None,) * 3)]
)
def test_one_fault_is_one_alert(which, where, value):
    house = House()
    house.field_c[(slice(40, 50), *which)] = value
    house.field_c[(46, *which)] = House().field_c[(46, *which)]
    [(finding, opened, closed)] = house.alerts(last=60)
    assert (seen([finding]), opened, closed) == ([("sensor_fault", *where)], 42, 54)


def test_a_glitch_and_an_absent_cable_are_no_faults():
    house = House()
    house.field_c[:, 0, 0], house.field_c[40, 1, 1, 1], house.field_c[42] = np.nan, 85, 0
    assert house.alerts(last=46, step=1) == []


def test_a_sensor_dead_for_longer_than_the_window_stays_reported():
    house = House()
    house.field_c[SPOT][40:] = np.nan
    found = house.findings(45)
    house.scanned[:50] = False
    assert seen(house.findings(90, found)) == seen(found) == [("sensor_fault", 3, 4, 3)]


@pytest.mark.parametrize(("scans_stop", "key"), [(True, "stale:scans"), (False, "stale:air")])
def test_stale_feeds(scans_stop, key):
    house = House()
    house.has_air[41:50], house.scanned[41:50] = False, not scans_stop
    assert [(finding.key, *days) for finding, *days in house.alerts(last=54)] == [(key, 44, 50)]


def test_an_empty_house_has_no_grain_alerts():
    house = House()
    house.facts = WarehouseFacts(storage_class="low")
    house.field_c[SPOT] += ramp(20, 2)
    found = house.findings(49)
    assert {finding.kind for finding in found} >= {"overheat", "storage_limit"}
    house.field_c[50:] = house.air_c[50:, None, None, None] + np.random.default_rng(1).normal(0, 0.1, (50, 5, 6, 4))
    assert seen(house.findings(70, found)) == [("empty", None, None, None)]


@pytest.mark.parametrize("grid", [(1, 1, 1), (5, 6, 4)])
def test_a_pile_that_heats_evenly_is_not_empty(grid):
    house = House(grid)
    house.field_c += 22 - house.field_c.mean(0) + ramp(40)[:, None, None, None]
    assert "layer_heating" in [finding.kind for finding in house.findings(70)]


def test_storage_limits_are_for_buried_sensors_and_a_known_class():
    house = House()
    house.air_c += 12
    house.field_c[..., 0] += house.air_c[:, None, None] - 18
    house.field_c[..., 1:] -= 1
    house.facts = WarehouseFacts(storage_class="low")
    assert house.findings(40) == []
    house.field_c[SPOT] += 7.5
    assert seen(house.findings(40)) == [("storage_limit", 3, 4, 3)]
    house.facts = WarehouseFacts()
    assert house.findings(40) == []


def test_a_mean_that_hovers_at_its_limit_is_one_alert():
    house = House()
    house.facts = WarehouseFacts(storage_class="low")
    house.field_c += (15 - house.field_c.mean() + 0.3 * np.sin(np.arange(DAYS) / 2) - ramp(70, 0.2))[
        :, None, None, None
    ]
    [(finding, _, closed)] = house.alerts()
    assert finding.reason.code == "mean_over_limit"
    assert 75 < closed < 85


def test_an_alert_that_lingers_quotes_the_present_reading():
    house = House()
    house.facts = WarehouseFacts(storage_class="low")
    house.field_c -= 2
    house.field_c[SPOT] = np.where(np.arange(DAYS) <= 40, 20.5, 19.5)
    [finding] = house.findings(41, house.findings(40))
    assert finding.text.startswith("The hottest point reads 19.5 °C; the storage class allows 20 °C. It was above")


def test_a_filled_value_is_not_said_to_have_been_read():
    house = House()
    house.facts = WarehouseFacts(storage_class="low")
    house.field_c -= 2
    house.field_c[SPOT] = np.where(np.arange(DAYS) <= 40, 21, np.nan)
    codes = [[each.reason.code for each in house.findings(day) if each.kind == "storage_limit"] for day in (40, 41)]
    assert codes == [["point_over_limit"], ["silent_point_over_limit"]]


def test_a_forecast_breach_has_its_date():
    house = House()
    house.facts = WarehouseFacts(storage_class="quasi_low")
    sensors_c = np.broadcast_to(15.5 + 0.4 * np.arange(1, 31)[:, None, None, None], (30, 5, 6, 4))
    house.forecast = FieldForecast(date(2024, 4, 8), sensors_c, *np.empty((3, 0)))
    [finding] = house.findings(40)
    assert (finding.kind, finding.reason.values) == ("storage_limit_forecast", {"limit_c": 20, "since": "2024-04-20"})
    house.forecast = replace(house.forecast, sensors_c=sensors_c.clip(max=19.5))
    assert [each.reason.code for each in house.findings(40, [finding])] == ["limit_no_longer_ahead"]
    house.forecast = replace(house.forecast, sensors_c=sensors_c[:, :2])
    assert house.findings(40) == []


def test_cold_spells_over_warm_grain_are_one_condensation_alert():
    house = House()
    house.air_c[40:70] = np.resize([4, 5, 6, 17, 18], 30)
    [(finding, opened, closed)] = house.alerts(step=1, last=85)
    assert (finding.kind, opened) == ("condensation", 40)
    assert 70 < closed < 80
    assert finding.reason.code == "condensation_eased"


def test_settings_refuse_unknown_keys():
    with pytest.raises(ValidationError):
        AlertSettings(sensitivity=1)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.tuples(*[st.integers(1, 4)] * 3), st.integers(-1, 40), st.sampled_from([0, 0.3, 1]), st.booleans())
@pytest.mark.filterwarnings("error")
def test_any_grid_and_any_gaps_even_with_findings_from_another_grid(grid, day, faulty, has_air):
    large = House()
    large.field_c[:, 4, 5, 3] += ramp(0)
    large.field_c[5:, 4, 0] = np.nan
    house, rng = House(grid), np.random.default_rng(day + 1)
    house.has_air[:], house.facts = has_air, WarehouseFacts(storage_class="low")
    broken = rng.random(house.field_c.shape) < faulty
    house.field_c[broken] = rng.choice([np.nan, 85, 0, 70], broken.sum())
    found = house.findings(day, large.findings(14))
    assert {f.key for f in house.findings(day, found)} == {f.key for f in found}


def test_wet_grain_stays_an_alert_until_a_sample_is_safe():
    findings, seen = [], []
    for moisture_pct in (13.9, 19, None, 13.5, 13):
        findings = follow_alerts(
            scene(grain="soybean", moisture_pct=moisture_pct), findings, AdviceSettings(), AlertSettings()
        )
        seen.append([finding.kind for finding in findings])
    assert seen == [[], ["wet_grain"], ["wet_grain"], ["wet_grain"], []]


@pytest.mark.parametrize(("moisture_pct", "kinds"), [(15.4, []), (18, ["wet_grain"])])
def test_grain_of_unknown_kind_is_wet_once_any_kind_would_be(moisture_pct, kinds):
    findings = follow_alerts(scene(grain=None, moisture_pct=moisture_pct), [], AdviceSettings(), AlertSettings())
    assert [finding.kind for finding in findings] == kinds
