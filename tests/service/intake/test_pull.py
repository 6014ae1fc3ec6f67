import socket
from datetime import datetime, timedelta

import numpy as np
import pytest

from app.cli.hosting.source_text import print_source_reports
from app.service.intake.pull import pull_sources
from app.service.intake.pulling import checksums
from app.service.intake.source_check import check_sources
from app.service.intake.source_state import source_states
from app.sources.database.mysql import MySqlTable
from app.store.log import withdraw
from app.store.warehouses import input_revision
from tests.mysql_server import SERVERS
from tests.sources.depot_database import PASSWORD, POINTS, DepotDatabase
from tests.sources.samples import (
    FIELD,
    TIMES,
    assert_is_the_house,
    blob,
    in_point_order,
    packed,
    point_rows,
    stored,
    stored_air,
    stored_log,
)

on_every_server = pytest.mark.parametrize("database", SERVERS, indirect=True)


@pytest.fixture
def database(request, mysql_server):
    database = DepotDatabase(request.getfixturevalue(f"{getattr(request, 'param', 'mysql')}_server"))
    yield database
    database.connection.close()


@pytest.fixture
def spans_read(monkeypatch):
    spans, frames = [], MySqlTable.frames
    monkeypatch.setattr(MySqlTable, "frames", lambda table, *span: spans.append(span) or frames(table, *span))
    return spans


def states_of(depot):
    with depot.store.read() as connection:
        return source_states(connection, depot.settings)


def revision(depot):
    with depot.store.read() as connection:
        return input_revision(connection, "1号仓")


@on_every_server
def test_every_shape_at_once(depot, store_kind, database):
    database.create("grain", POINTS, point_rows())
    air = "warehouse TEXT, time TIMESTAMP, outside_temperature DECIMAL(4,1), outside_humidity INT"
    database.create("air", air, [["1号仓", TIMES[0], -3.5, 60]])
    wide = ", ".join(f"布点号{n} DOUBLE" for n in range(24))
    rows = [["2号仓", TIMES[n].replace("-", "/"), *in_point_order(FIELD[n])] for n in (1, 0)]
    database.create("粮温", f"仓房号 CHAR(9), 测温时间 VARCHAR(30), {wide}", rows)
    rows = [["3号仓".encode("gbk"), TIMES[n], packed(FIELD[n], 0) + "|"] for n in (0, 1)]
    database.create("records", "hwdm VARBINARY(30), jcsj DATETIME(3), lswdzjh TEXT", rows, "latin1")
    database.run("ALTER TABLE records MODIFY hwdm VARCHAR(30) CHARSET latin1")
    rows = [[TIMES[n].replace(" 14", " 06"), 18.5, blob(FIELD[n, ..., ::-1], "big")] for n in (0, 1)]
    database.create("TestData", "TestDate DATETIME, `InT` FLOAT, TSet BLOB", rows)
    query = """SELECT 7 AS house, DATE(time) AS d, TIME(time) AS t, `row` x, layer y, `column` z, temperature
               FROM grain WHERE warehouse LIKE '1%' -- a comment"""
    depot = database.connect(
        depot,
        grain={"table": "grain"},
        air={"table": "air"},
        wide={"table": "粮温", "grids": {"2号仓": "2x3x4"}},
        platform={"table": "records", "preset": "platform", "charset": "gbk", "index_base": 0},
        blob={"preset": "testdata", "warehouse": "4", "grid": "2x3x4", "zone": "UTC"}
        | {"byte_order": "big", "layers_from": "bottom"},
        query={"query": query, "columns": {"layer": "y", "date": "d", "time": "t"}, "rename": {"7": "5"}},
    )
    assert pull_sources(depot) == {}
    assert depot.warehouses() == ["1号仓", "2号仓", "3号仓", "4", "5"]
    for name in depot.warehouses():
        assert_is_the_house(stored(depot, name))
    assert (stored_air(depot).outside_c.tolist(), stored_air(depot, "4").inside_c.tolist()) == ([-3.5], [18.5, 18.5])


def test_only_what_is_new_late_or_corrected_is_read(depot, database, spans_read):
    old = [["1号仓", "2024-04-01 09:00:00", *row[2:]] for row in point_rows()[:24]]
    database.create("grain", POINTS, [*old, *point_rows()[:-5]])
    depot = database.connect(depot, grain={"table": "grain"})
    pull_sources(depot)
    before = revision(depot)
    spans_read.clear()
    assert (pull_sources(depot), spans_read, revision(depot)) == ({}, [], before)

    database.insert("grain", point_rows()[-5:])
    database.run("UPDATE grain SET temperature = 7 WHERE time < '2024-05-01'")
    pull_sources(depot)
    assert [since for since, _ in spans_read] == [datetime(2024, 4, 1, 9), datetime(2024, 6, 14, 14)]
    assert_is_the_house(stored(depot).select(slice(1, None)))
    assert (stored(depot).temperatures_c[0] == 7).all()


@on_every_server
def test_unusable_rows_cost_nothing_else(depot, database):
    times = ["0000-00-00 00:00:00", "1900-01-01 00:00:00", "2199-01-01 00:00:00", None]
    bad = [
        *(["1号仓".encode(), time, 1, 1, 1, 5] for time in times),
        *([name, TIMES[0], 1, 1, 1, 5] for name in (b"\xff\xfe", None, "a/b")),
        *(["1号仓", TIMES[0], row, 1, 1, 5] for row in (0, 9999, None)),
    ]
    database.create("grain", POINTS.replace("VARCHAR", "VARBINARY"), [*bad, *point_rows()[:24]])
    depot = database.connect(depot, grain={"table": "grain"})
    assert pull_sources(depot) == {}
    database.insert("grain", point_rows()[24:])
    assert pull_sources(depot) == {}
    assert depot.warehouses() == ["1号仓"]
    assert_is_the_house(stored(depot))
    state = states_of(depot)["grain"]
    assert state.skipped_rows == len(bad)
    assert "2024-06-13 14h" in state.skipped_examples[0]


def test_a_connection_dropped_in_mid_pull_loses_nothing(depot, database, monkeypatch):
    database.create("grain", POINTS, point_rows())
    depot = database.connect(depot, grain={"table": "grain"})
    frames = MySqlTable.frames

    def dropping(table, since, until):
        if since.day == 14:
            for (session,) in database.run(
                f"SELECT id FROM information_schema.processlist WHERE db = '{database.name}'"
            ):
                if session != database.connection.thread_id():
                    database.run(f"KILL {session}")
        return frames(table, since, until)

    with monkeypatch.context() as patch:
        patch.setattr(checksums, "CHUNK_BYTES", 1)
        patch.setattr(MySqlTable, "frames", dropping)
        assert list(pull_sources(depot)) == ["grain"]
    assert len(stored(depot)) == 1
    assert states_of(depot)["grain"].last_success is None
    assert pull_sources(depot) == {}
    assert_is_the_house(stored(depot))
    assert states_of(depot)["grain"].last_error is None


def test_failing_sources_say_why_and_stop_no_other(depot, database):
    database.create("grain", POINTS, point_rows())
    database.create("blobs", "TestDate DATETIME, TSet BLOB", [[TIMES[0], blob(FIELD[0])]])
    with socket.create_server(("127.0.0.1", 0)) as silent:
        depot = database.connect(
            depot,
            silent={"table": "grain", "port": silent.getsockname()[1], "timeout_s": 1},
            slow={"query": "SELECT * FROM grain WHERE SLEEP(5) = 0", "timeout_s": 1},
            password={"table": "grain", "password": PASSWORD + "!"},
            table={"table": "no`such"},
            writing={"query": "DELETE FROM grain"},
            column={"table": "grain", "columns": {"time": "batch"}},
            grid={"table": "blobs", "warehouse": "9"},
            good={"table": "grain"},
        )
        failures = pull_sources(depot)
    assert failures.keys() == depot.settings.sources.keys() - {"good"}
    for name, cause in {"silent": "timed out", "password": "denied", "column": "batch", "grid": "grid = "}.items():
        assert cause in failures[name]
    assert "s3cret" not in str(failures)
    assert_is_the_house(stored(depot))


def test_changed_settings_read_everything_again(depot, database):
    database.create("grain", POINTS, [[*row[:4], 5 - row[4], row[5]] for row in point_rows()])
    pull_sources(database.connect(depot, grain={"table": "grain"}))
    pull_sources(database.connect(depot, grain={"table": "grain", "layers_from": "bottom"}))
    assert_is_the_house(stored(depot))


def periods(depot, kind):
    entries = [record.entry for record in stored_log(depot) if record.entry.kind == kind]
    return [tuple(time and time.astimezone(depot.zone).day for time in (entry.start, entry.end)) for entry in entries]


def test_states_become_periods_and_a_keepers_withdrawal_stands(depot, database):
    def observe(first_day, states):
        return [["1号仓", f"2024-06-{day:02} 08:00", on, 0, 13.5] for day, on in enumerate(states, first_day)]

    columns = "house TEXT, time DATETIME, fumigating BIT(1), fan INT, moisture FLOAT"
    database.create("state", columns, observe(1, [0, 1, 1, 0, *[1] * 10]))
    depot = database.connect(depot, state={"table": "state"})
    assert pull_sources(depot) == {}
    assert periods(depot, "fumigation") == [(2, 4), (5, None)]
    assert [record.entry.kind for record in stored_log(depot)].count("moisture") == 1

    database.run("UPDATE state SET fumigating = 1 WHERE DAY(time) = 4")
    pull_sources(depot)
    assert periods(depot, "fumigation") == [(2, None)]

    with depot.store.write() as connection:
        withdraw(connection, "1号仓", stored_log(depot)[-1].id, "key:keeper")
    for day, state, expected in [(15, 1, []), (16, 0, []), (17, 1, [(17, None)]), (18, 0, [(17, 18)])]:
        database.insert("state", observe(day, [state]))
        pull_sources(depot)
        assert periods(depot, "fumigation") == expected


def test_a_pause_found_in_an_old_week_does_not_end_a_fumigation_that_goes_on(depot, database):
    database.create(
        "state", "house TEXT, time DATE, fumigating INT", [["1号仓", f"2024-05-{n}", 1] for n in range(1, 31)]
    )
    depot = database.connect(depot, state={"table": "state"})
    pull_sources(depot)
    for day, expected in [(3, [(1, 3), (4, None)]), (12, [(1, 3), (4, 12), (13, None)])]:  # the 12th ends a week
        database.run(f"UPDATE state SET fumigating = 0 WHERE DAY(time) = {day}")
        pull_sources(depot)
        assert periods(depot, "fumigation") == expected


@on_every_server
def test_period_tables_moisture_and_a_rain_gauge(depot, database):
    database.create("grain", POINTS, [*point_rows(), *point_rows("2")])
    database.create("gas", "house TEXT, start DATETIME, end DATETIME", [["1号仓", TIMES[1], "0000-00-00"]])
    database.create("samples", "house TEXT, time DATE, 水分 FLOAT", [["1号仓", "2024-06-01", 13.5]])
    database.create("gauge", "time DATETIME, rain FLOAT", [[TIMES[0], 0.4]])
    depot = database.connect(
        depot,
        gauge={"table": "gauge", "all_warehouses": True},
        gas={"table": "gas", "period": "fumigation"},
        samples={"table": "samples"},
        grain={"table": "grain"},
    )
    assert pull_sources(depot) == {}
    assert [stored_air(depot, name).precipitation_mm.tolist() for name in ("1号仓", "2")] == [[0.4], [0.4]]
    assert periods(depot, "fumigation") == [(14, None)]
    database.run("UPDATE gas SET start = '2024-06-12', end = '2024-06-28 09:00'")
    database.run("UPDATE samples SET 水分 = 14")
    pull_sources(depot)
    assert periods(depot, "fumigation") == [(12, 28)]
    assert stored_log(depot)[0].entry.moisture_pct == 14


def test_doctor_shows_what_it_understood_and_warns(depot, database, capsys):
    hours = np.arange(0, 120, 3)
    outside_c = 25 + 5 * np.cos((hours - 15) * np.pi / 12)
    rows = [
        ["1号仓", datetime(2024, 6, 1) + timedelta(hours=int(hour)), air_c, 60 + hour / 10, points]
        for hour, air_c in zip(hours, outside_c, strict=True)
        for points in [packed(np.array([[[20 + air_c / 10, 15, 12]] * 2 + [[-127] * 3]]) + (hour % 2) * 0.01)]
    ]
    database.create("records", "hwdm TEXT, jcsj DATETIME, cfww FLOAT, cfws FLOAT, lswdzjh TEXT", rows)
    depot = database.connect(
        depot,
        right={"table": "records"},
        flipped={"table": "records", "layers_from": "bottom"},
        shifted={"table": "records", "zone": "UTC"},
        ahead={"query": "SELECT hwdm, UTC_TIMESTAMP() + INTERVAL 16 HOUR AS jcsj, cfww FROM records"},
        broken={"table": "missing"},
    )
    right, flipped, shifted, ahead, broken = reports = check_sources(depot)
    house = right.warehouses[0]
    assert (right.error, right.warnings, house.grid) == (None, [], (1, 3, 3))
    assert house.last_scan == datetime(2024, 6, 5, 21, tzinfo=depot.zone)
    assert house.faulty_share == pytest.approx(1 / 3)
    assert house.layer_means_c == pytest.approx([22.5, 15, 12], abs=0.02)
    assert ["upside down" in warning for warning in flipped.warnings] == [True]
    assert ["warmest at about 23:00" in warning for warning in shifted.warnings] == [True]
    assert "8.0 hours in the future" in ahead.warnings[0]
    assert "missing" in broken.error
    assert depot.warehouses() == []
    print_source_reports(reports, depot.zone)
    assert "1x3x3  2024-06-05 21:00  33.3%" in capsys.readouterr().out
