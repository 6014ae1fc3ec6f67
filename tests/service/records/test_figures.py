"""A stored figure is served only while it is what working it out anew would give."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
import time_machine

from app.service.intake.entries import read_log, record_entry
from app.service.intake.facts import change_facts
from app.service.jobs import catch_up
from app.service.jobs.catch_up import CatchUp
from app.service.records import figures
from app.service.records.operations import read_operations
from app.service.records.upkeep import store_figures
from app.service.records.week import weekly_analysis
from app.store import tables
from app.store.database import TIMEOUT_S
from app.store.operations.forgetting import forget
from app.store.readings.series import save_air, save_scans
from app.store.readings.staging import begin_staging, show_staged
from app.store.warehouses import input_revision
from tests.houses import DAY, HOUR, NOON, add_house, readings

RUN = {"kind": "fan_run", "start": NOON - 4 * DAY + HOUR, "end": NOON - 2 * DAY - HOUR}
SAMPLE = {"kind": "moisture", "time": NOON - 9 * DAY, "moisture_pct": 15}


@pytest.fixture
def clock():
    with time_machine.travel(NOON + HOUR, tick=False) as clock:
        yield clock


@pytest.fixture
def scans(depot, clock):
    scans, _ = add_house(depot, "a", NOON, warming_c_per_day=-0.2)
    record_entry(depot, "a", RUN, "Li")
    return scans


def served(depot):
    return read_operations(depot, "a")[0][0]


def forget_figures(depot):
    with depot.store.write() as connection:
        connection.execute(tables.record_figures.delete())


def judged_anew(depot):
    forget_figures(depot)
    return served(depot)


def save(depot, scans):
    with depot.store.write() as connection:
        save_scans(connection, "a", scans)


def shifted(scans, index, by_c, minutes=0):
    one = scans.select([index])
    return replace(one, times=one.times + np.timedelta64(minutes, "m"), temperatures_c=one.temperatures_c + by_c)


def test_every_change_shows_at_once(depot, store_kind, scans):
    def long_import():
        with depot.store.write() as connection:
            staging = begin_staging(connection, ["a"], {"a": 10**6})
            save_scans(connection, "a", shifted(scans, -3, -1), staging)
        store_figures(depot, "a", datetime.now(UTC))
        with depot.store.write() as connection:
            show_staged(connection, ["a"], ["a"], staging)

    def correct_the_air():
        with depot.store.write() as connection:
            save_air(connection, "a", readings(NOON, air_c=-3)[1])

    def forget_readings():
        with depot.store.write() as connection:
            forget(connection, "a", entirely=False)

    changes = {
        "facts": lambda: change_facts(depot, "a", {"tonnes": 900, "fan_power_kw": 7}, "Li"),
        "a corrected run": lambda: record_entry(depot, "a", {"energy_kwh": 50}, "Li", read_log(depot, "a")[0].id),
        "a corrected scan": lambda: save(depot, shifted(scans, -3, -0.5)),
        "a late scan": lambda: save(depot, shifted(scans, -5, 0.5, minutes=30)),
        "corrected air": correct_the_air,
        "a sample": lambda: record_entry(depot, "a", SAMPLE, "Li"),
        "a long import": long_import,
        "readings removed": forget_readings,
    }
    for what, change in changes.items():
        store_figures(depot, "a", datetime.now(UTC))
        before = served(depot)
        change()
        assert before != served(depot) == judged_anew(depot), what


def test_borrowed_air_that_comes_late_shows_at_once(depot, clock):
    scans, air = readings(NOON)
    save(depot, scans)
    record_entry(depot, "a", RUN, "Li")
    for since, until in ((NOON - 50 * DAY, NOON - 5 * DAY), (NOON - 5 * DAY, NOON)):
        store_figures(depot, "a", NOON)
        with depot.store.write() as connection:
            save_air(connection, "lender", air.between(since, until))
    assert served(depot).air.outside_c is not None
    assert served(depot) == judged_anew(depot)


def test_a_scan_that_is_stamped_ahead_counts_once_its_time_has_come(depot, scans, clock):
    record_entry(depot, "a", {"start": NOON + HOUR / 6, "end": NOON + HOUR / 2}, "Li", read_log(depot, "a")[0].id)
    save(depot, shifted(scans, -1, -1, minutes=90))
    store_figures(depot, "a", datetime.now(UTC))
    assert served(depot).drop_c is None
    clock.shift(HOUR)
    assert served(depot).drop_c == pytest.approx(1)


def test_a_figure_is_not_stored_if_a_scan_came_while_it_was_worked_out(depot, store_kind, scans):
    before = served(depot)
    forget_figures(depot)
    store_figures(depot, "a", NOON + HOUR, lambda: save(depot, shifted(scans, -3, -1)) or True)
    assert served(depot).drop_c == pytest.approx(before.drop_c + 1)


def test_after_the_worker_a_reader_works_nothing_out(depot, networks, scans, monkeypatch):
    expected, worker = (served(depot), weekly_analysis(depot).warehouses[0].grain), CatchUp(depot, networks)
    forget_figures(depot)
    with monkeypatch.context() as patch:
        patch.setattr(catch_up, "RECORDS_TURN_S", 0)
        assert worker.run(NOON + HOUR)
    assert not worker.run(NOON + HOUR)  # it has no advice to give, and goes on with the records
    monkeypatch.delattr(figures, "load_situation")
    assert (served(depot), weekly_analysis(depot).warehouses[0].grain) == expected
    assert expected[0].drop_c == pytest.approx(0.4, abs=0.05)


def test_without_a_worker_only_the_first_reader_works_them_out(depot, scans, monkeypatch):
    expected = served(depot)
    monkeypatch.delattr(figures, "load_situation")
    assert served(depot) == expected


def test_a_reader_does_not_wait_for_a_writer(depot, store_kind, scans):
    with ThreadPoolExecutor(1) as other, depot.store.write() as connection:
        input_revision(connection, "a", lock=True)
        assert other.submit(served, depot).result(TIMEOUT_S / 2).drop_c == pytest.approx(0.4, abs=0.05)


def test_work_that_is_cut_short_is_kept(depot, scans):
    turns = [store_figures(depot, "a", NOON + HOUR, lambda: False) for _ in range(4)]
    assert turns == [False, False, False, True]
