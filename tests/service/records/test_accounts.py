"""Lots, the season's account, the weekly analysis and the national platform's records."""

import json
from datetime import date
from pathlib import Path

import pytest
import time_machine

from app.service.intake.facts import Holds, change_facts
from app.service.records.operations import read_lots, read_operation
from app.service.records.season import season_account
from app.service.records.week import weekly_analysis
from app.service.reports.depot_sheets import season_sheet
from app.service.reports.record_card import record_card
from tests.advice.scenes import codes
from tests.houses import DAY, HOUR, NOON
from tests.service.records.nights import AFTER, BEFORE, FACTS, FIRST, cooled_house, log, night, operations


def test_each_lot_has_its_own_grain_and_sums(depot):
    cooled_house(depot, facts=FACTS | {"harvest_year": 2023, "air_conditioning_power_kw": 5})
    log(depot, "air_conditioning", start=NOON + 120 * DAY, end=NOON + 122 * DAY)
    log(depot, "recirculation", start=NOON + 120 * DAY, end=NOON + 122 * DAY, energy_kwh=45)
    log(depot, "chilling", start=NOON + 130 * DAY, end=NOON + 132 * DAY)
    for kind, day in (("unloading", 150), ("loading", 170), ("loading", 175)):
        log(depot, kind, start=NOON + day * DAY, end=NOON + (day + 2) * DAY)
    change_facts(depot, "a", {"grain": "corn", "tonnes": 800}, "Li", Holds(since=NOON + 170 * DAY))
    night(depot, 280)
    new, old = read_lots(depot, "a")
    assert (old.grain, old.tonnes, old.harvest_year, old.unloaded) == ("wheat", 1000, 2023, NOON + 152 * DAY)
    assert old.equipment_kwh == {"recirculation": 45, "air_conditioning": 240, "chilling": 0}
    assert (old.energy_kwh, old.kwh_per_tonne, old.over_limit, old.incomplete) == (700, 0.7, 1, 1)
    assert (old.equipment_unmetered, old.water_sampled_t, old.water_loss_t) == (True, 0, old.water_estimated_t)
    assert (new.grain, new.tonnes, new.loaded, new.unloaded, new.fan_kwh) == ("corn", 800, NOON + 170 * DAY, None, 83)
    by_season = [[(lot.grain, lot.fan_kwh) for lot in season_account(depot, year).lots] for year in (2024, 2025)]
    assert by_season == [[("wheat", 415), ("corn", 0)], [("corn", 83)]]


def test_a_sample_of_the_incoming_grain_is_not_that_after_an_operation(depot):
    cooled_house(depot, nights=1)
    log(depot, "moisture", time=NOON - HOUR, moisture_pct=14.5)
    assert read_operation(depot, "a", None).sample_after is not None
    log(depot, "loading", start=NOON, end=NOON + DAY)
    assert read_operation(depot, "a", None).sample_after is None


@pytest.fixture
def emptied(depot):
    """A house whose wheat was sampled twice, and unloaded by day 12."""
    with time_machine.travel(NOON - 50 * DAY):
        change_facts(depot, "a", FACTS | {"air_conditioning_power_kw": 10}, "Li", create=True)
    log(depot, "moisture", time=NOON - 40 * DAY, moisture_pct=12.5)
    log(depot, "moisture", time=NOON, moisture_pct=12)
    log(depot, "unloading", start=NOON + 10 * DAY, end=NOON + 12 * DAY)


@pytest.mark.usefixtures("emptied")
def test_preparing_for_the_next_lot_does_not_revive_the_last(depot):
    log(depot, start=NOON + 20 * DAY, end=NOON + 20 * DAY + HOUR)
    log(depot, "moisture", time=NOON + 90 * DAY - HOUR, moisture_pct=14.5)
    with time_machine.travel(NOON + 90 * DAY):
        (waiting,) = read_lots(depot, "a")
    log(depot, start=NOON + 85 * DAY, end=NOON + 86 * DAY)
    log(depot, "loading", start=NOON + 90 * DAY, end=NOON + 92 * DAY)
    for lot in (waiting, read_lots(depot, "a")[1]):
        assert (lot.unloaded, lot.operations, lot.water_between_samples_t) == (NOON + 12 * DAY, 0, 5.68)
    log(depot, start=NOON + 40 * DAY, end=NOON + 41 * DAY)
    left_behind = read_lots(depot, "a")[1]
    assert (left_behind.unloaded, left_behind.water_between_samples_t) == (None, 5.68)


@pytest.mark.usefixtures("emptied")
def test_facts_from_before_the_loading_are_marked_until_they_are_changed_or_repeated(depot):
    log(depot, "loading", start=NOON + 90 * DAY, end=NOON + 92 * DAY)
    log(depot, start=NOON + 95 * DAY, end=NOON + 96 * DAY)
    new, old = read_lots(depot, "a")
    assert (codes(new.remarks), old.remarks) == (["grain_before_loading", "tonnes_before_loading"], [])
    assert new.remarks[1].text in repr(record_card(read_operation(depot, "a", None), depot.zone))
    assert "a (?)" in repr(season_sheet(season_account(depot, 2024), None, depot.zone))
    with time_machine.travel(NOON + 100 * DAY):
        change_facts(depot, "a", {"tonnes": 800}, "Li")
    assert codes(read_lots(depot, "a")[0].remarks) == ["grain_before_loading"]
    change_facts(depot, "a", {"tonnes": FACTS["tonnes"]}, "Li", Holds(correct=True))
    assert change_facts(depot, "a", {"grain": "wheat"}, "Li") == change_facts(depot, "a", {"grain": "wheat"}, "Li")
    assert read_lots(depot, "a")[0].remarks == []
    assert "loading" not in repr(record_card(read_operation(depot, "a", None), depot.zone))


@pytest.mark.usefixtures("emptied")
@pytest.mark.parametrize(
    ("kind", "metered_kwh", "expected_kwh"),
    [
        ("air_conditioning", (None, None), 150),
        ("air_conditioning", (None, 60), 110),
        ("air_conditioning", (60, 80), 110),
        ("fan_run", (80, 80), 120),
    ],
)
def test_hours_that_were_logged_twice_use_energy_once(depot, kind, metered_kwh, expected_kwh):
    for start, energy_kwh in zip((NOON, NOON + 5 * HOUR), metered_kwh, strict=True):
        log(depot, kind, start=start, end=start + 10 * HOUR, energy_kwh=energy_kwh)
    assert read_lots(depot, "a")[0].energy_kwh == expected_kwh


@pytest.mark.parametrize(
    ("entries", "energy_kwh", "fans"),
    [
        ([{}, {"slow_fans": True}], 20, [["slow"]]),
        ([{"slow_fans": True}, {"energy_kwh": 25}], 25, [["slow"]]),
        ([{}, {"mode": "cooling"}], 83, [["main"]]),
        ([{"mode": "cooling"}, {"slow_fans": True}], 103, [["main", "slow"]]),
        ([{"mode": "cooling"}, {"mode": "heat_dissipation"}], 93, [["main"], ["headspace"]]),
    ],
)
def test_fan_hours_count_once_and_energy_once_for_each_set_that_is_named(depot, entries, energy_kwh, fans):
    cooled_house(depot, nights=0, facts=FACTS | {"slow_fan_power_kw": 2, "headspace_fan_power_kw": 1})
    for entry in entries:
        night(depot, 0, **{"mode": None} | entry)
    (lot,), found = read_lots(depot, "a"), operations(depot)
    assert (lot.fan_hours, lot.energy_kwh, [each.fans for each in found]) == (10, energy_kwh, fans)
    assert ("both_sets_ran" in codes(found[0].missing)) == (fans == [["main", "slow"]])
    assert (found[0].limit_kwh_per_tonne_c == 0.01) == (fans == [["slow"]])


def test_a_report_that_names_no_fans_repeats_both_sets_in_turn(depot):
    cooled_house(depot, nights=1, facts=FACTS | {"slow_fan_power_kw": 2})
    night(depot, 0, start=FIRST + 10 * HOUR, end=FIRST + 15 * HOUR, slow_fans=True)
    night(depot, 0, end=FIRST + 15 * HOUR, mode=None)
    (operation,) = operations(depot)
    assert (operation.hours, operation.energy_kwh) == (15, 93)
    assert "both_sets_ran" not in codes(operation.missing)


def test_the_week_has_each_house_as_it_was_then(depot, store_kind, advise):
    cooled_house(depot, every_days=1, facts=FACTS | {"storage_class": "quasi_low"})
    change_facts(depot, "bare", {}, "Li", create=True)
    log(depot, "moisture", time=BEFORE - 30 * DAY, moisture_pct=12.5)
    log(depot, "inspection", time=AFTER, finding="nothing_found")
    advise(BEFORE)
    before, during = (weekly_analysis(depot, depot.day(moment)) for moment in (BEFORE - 7 * DAY, AFTER))
    assert (during.first_day, during.last_day) == (date(2025, 2, 10), date(2025, 2, 16))
    house, bare = during.warehouses
    assert (house.grain.grain_c.mean, house.grain.week_change_c) == pytest.approx((17, -4.2), abs=0.1)
    assert (house.class_kept, before.warehouses[0].class_kept) == (True, False)
    assert (house.fan_hours, house.other_work, house.sample.moisture_pct) == (36, ["inspection"], 12.5)
    assert (house.alerts, before.warehouses[0].alerts) == (["storage_limit"], [])
    assert (bare.grain, bare.air.outside_c, bare.class_kept) == (None, None, None)


def test_the_platform_gets_whole_records_and_nothing_is_guessed(depot, granair):
    def exported():
        printed = granair("export", "platform", "--warehouse", "a", "--out", "a.json")
        return printed, json.loads(Path("a.json").read_text("utf-8"))

    cooled_house(depot)
    printed, found = exported()
    lacking = ["tfzydh", "cfdm", "tfmd", "tflx", "fwszfs", "sffs", "zyqpjsf", "zyhpjsf"]
    assert (found["records"], list(found["incomplete"][0]["missing"])) == ([], lacking)
    assert "ssl" not in found["incomplete"][0]["known"]
    assert "platform.purpose.cooling is not set" in printed

    codes = "purpose.cooling = 1", "type.main = 0", "duct_layout.cage = 3", "air_delivery.suction = 9"
    Path("granair.toml").write_text("\n".join(["[platform]", *codes, 'water_unit = "%"']))
    stated = {"house_code": "9" * 25, "position_code": "8" * 30, "air_delivery": "suction", "fan_model": "4-72"}
    change_facts(depot, "a", stated, "Li")
    log(depot, "moisture", time=BEFORE, moisture_pct=12.5)
    log(depot, "moisture", time=AFTER, moisture_pct=12.0)
    (record,) = exported()[1]["records"]
    expected = {"tfzydh": "8" * 30 + "20250208001", "tfrq": "2025-02-08", "tfmd": 1, "tflx": 0, "fwszfs": 3, "sffs": 9}
    expected |= {"zhdl": 415, "tfsc": 50, "dwtfl": 20, "dljwnh": 0.083, "ssl": 0.568, "tfjxh": "4-72", "zyhpjsf": 12}
    assert {name: record[name] for name in expected} == expected

    log(depot, "moisture", time=AFTER - HOUR, moisture_pct=12.6)
    assert exported()[1]["incomplete"][0]["missing"]["zyhpjsf"]["code"] == "after_above_before"
