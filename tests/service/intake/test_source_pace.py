"""A large table costs its server little, and yet no change to it is missed."""

from contextlib import closing
from datetime import UTC, datetime

import pytest
import time_machine

from app.service.intake import pull, source_pace
from app.service.intake.pull import pull_sources
from app.service.intake.source_check import check_sources
from app.service.intake.source_state import source_states
from app.sources.database.mysql import MySqlTable, open_table
from app.sources.database.session import SlowQueryError
from tests.houses import DAY, HOUR
from tests.mysql_server import wait_for
from tests.sources.depot_database import DepotDatabase
from tests.sources.samples import stored_air, stored_log

NOW = datetime(2025, 3, 1, 4, 10, tzinfo=UTC)
LAST_ROW = datetime(2025, 3, 1, 12)  # on the depot's clock
ROWS = 1500  # one an hour
FORMS = {
    "table": {"table": "air", "columns": {"time": "time"}},
    "split": {"query": "SELECT house, day AS date, clock AS time, outside_temperature FROM air"},
    "joined": {
        "query": "SELECT h.name house, a.time, outside_temperature FROM air a JOIN houses h ON h.name = a.house"
        " WHERE outside_temperature > -99 OR house = 'where'"
    },
}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Also shrinks the limits, so that a small table stands for a large one."""
    for name, rows in {"NEWEST_ROWS": 5, "QUERY_ROWS": 400, "SCANNED_ROWS_A_PULL": 500}.items():
        monkeypatch.setattr(source_pace, name, rows)
    with time_machine.travel(NOW) as clock:
        yield clock


def air_database(server, keys="KEY (time), KEY (day), KEY (clock)"):
    database = DepotDatabase(server)
    columns = f"house CHAR(9), time DATETIME, day DATE, clock TIME, outside_temperature INT, gas INT, {keys}"
    times = [LAST_ROW - hours * HOUR for hours in range(ROWS)]
    database.create("air", columns, [["1号仓", time, time.date(), time.time(), 5, 0] for time in times])
    database.create("houses", "name CHAR(9) PRIMARY KEY", [["1号仓"]])
    database.run("ANALYZE TABLE air")
    return database


@pytest.fixture
def database(mysql57_server):
    with closing(air_database(mysql57_server)) as database:
        yield database


@pytest.fixture
def unindexed(mysql57_server):
    with closing(air_database(mysql57_server, "KEY (house)")) as database:
        yield database


@pytest.fixture
def rows_read(monkeypatch):
    """By the server, for each pull."""
    counts, run = [], pull._Pull.run

    def counting(self, table):
        run(self, table)
        counts.append(table._session.rows_read())

    monkeypatch.setattr(pull._Pull, "run", counting)
    return counts


def state_of(depot):
    with depot.store.read() as connection:
        return source_states(connection, depot.settings)["air"]


@pytest.mark.parametrize("form", FORMS)
def test_a_pull_makes_the_server_read_only_the_newest_rows(depot, any_server, form, rows_read):
    with closing(air_database(any_server)) as database:
        depot = database.connect(depot, air=FORMS[form])
        assert pull_sources(depot) == {}
        database.run("UPDATE air SET outside_temperature = 6 ORDER BY time DESC LIMIT 1")
        assert pull_sources(depot) == {}
    assert stored_air(depot).outside_c.tolist() == [5] * (ROWS - 1) + [6]
    assert rows_read[0] > ROWS > 3 * rows_read[1]
    assert state_of(depot).warning is None


def test_a_correction_is_found_within_the_hour_if_recent_and_else_within_a_day(depot, database, clock, monkeypatch):
    monkeypatch.setattr(pull, "REVIEW_BUDGET_S", 0)  # one query a pull
    pull_sources(depot := database.connect(depot, air=FORMS["table"]))
    for hours_ago in (15, 400, ROWS - 1):
        database.run(f"UPDATE air SET outside_temperature = 9 WHERE time = '{LAST_ROW - hours_ago * HOUR}'")
    database.run("INSERT INTO air (house, time, outside_temperature) VALUES ('1号仓', '2001-01-01', 9), (9, NULL, 9)")
    found = []
    for wait, pulls in ((HOUR / 12, 1), (HOUR, 1), (21 * HOUR, 24)):
        clock.shift(wait)
        for _ in range(pulls):
            pull_sources(depot)
        found.append(stored_air(depot).outside_c.tolist().count(9))
    assert (found, state_of(depot).skipped_rows) == ([0, 1, 4], 1)


def test_rows_dated_ahead_and_a_clock_set_back_hide_no_new_row(depot, database, clock):
    ahead = [["9", LAST_ROW + hours * HOUR, None, None, 5, 0] for hours in range(10, 20)]
    database.insert("air", ahead)
    pull_sources(depot := database.connect(depot, air=FORMS["table"]))
    for count, moment in enumerate((LAST_ROW, LAST_ROW - 9 * DAY), 1):
        clock.move_to(moment.replace(tzinfo=depot.zone).astimezone(UTC) + HOUR / 3)
        database.insert("air", [["1号仓", moment + HOUR / 4, None, None, 7, 0]])
        pull_sources(depot)
        assert stored_air(depot).outside_c.tolist().count(7) == count


@pytest.mark.parametrize(
    ("table", "query_rows", "days"), [("unindexed", 400, 13), ("database", 700, 27), ("database", ROWS, 900)]
)
def test_a_fumigation_entered_days_late_shows_at_the_next_pull(depot, request, monkeypatch, table, query_rows, days):
    monkeypatch.setattr(source_pace, "QUERY_ROWS", query_rows)
    database = request.getfixturevalue(table)
    depot = database.connect(depot, air={"table": "air", "columns": {"fumigation": "gas"}})
    for _ in range(2):
        pull_sources(depot)
    database.insert(
        "air", [["2号仓", LAST_ROW - days * DAY, None, None, 5, 1], ["3号仓", "2025-01-00", None, None, 5, 1]]
    )
    pull_sources(depot)
    assert [(record.entry.kind, record.entry.end) for record in stored_log(depot, "2号仓")] == [("fumigation", None)]
    assert state_of(depot).unplaced == [("gas", "3号仓")]


SPLIT_GAS = {"table": "air", "columns": {"date": "day", "time": "clock", "fumigation": "gas"}}


@pytest.mark.parametrize("clock_type", ["TIME", "VARCHAR(20)"])
def test_undated_gas_is_found_by_the_index_of_the_date(depot, any_server, monkeypatch, rows_read, clock_type):
    monkeypatch.setattr(source_pace, "GAS_LINGERS", DAY)
    undated = [(None, "09:00"), ("0000-00-00", "09:00"), ("2025-01-00", "09:00"), ("2024-02-30", "09:00")]
    undated += [("2099-01-01", "09:00"), ("2025-02-28", None), ("2025-03-01", "25:00")]
    with closing(air_database(any_server, "KEY (day)")) as database:
        database.run("SET sql_mode = 'ALLOW_INVALID_DATES'")
        database.run(f"ALTER TABLE air DROP time, MODIFY clock {clock_type}")
        for _ in range(3):  # far more rows than the index has gaps between months to look into
            database.run("INSERT INTO air SELECT * FROM air WHERE day < '2025-02-25'")
        database.insert("air", [["1号仓", "2025-01-05", None, 5, 0]])
        database.run("ANALYZE TABLE air")
        depot = database.connect(depot, air=SPLIT_GAS)
        for _ in range(2):
            pull_sources(depot)
        database.insert("air", [[str(n), *time, 5, 1] for n, time in enumerate(undated)])
        assert pull_sources(depot) == {}
    assert state_of(depot).unplaced == [("gas", str(n)) for n in range(len(undated))]
    assert state_of(depot).skipped_rows == len(undated) + 1
    assert rows_read[2] < 4 * ROWS


def test_old_gas_without_a_time_of_day_is_found_within_a_day_and_its_correction_at_once(depot, database, clock):
    database.run("ALTER TABLE air DROP time")
    pull_sources(depot := database.connect(depot, air=SPLIT_GAS))
    database.insert("air", [["2号仓", "2024-06-01", None, 5, 1]])
    clock.shift(23 * HOUR)
    for _ in range(2):
        pull_sources(depot)
        assert state_of(depot).unplaced == [("gas", "2号仓")]
    database.run("DELETE FROM air WHERE clock IS NULL")
    pull_sources(depot)
    assert (state_of(depot).unplaced, state_of(depot).skipped_rows) == ([], 0)


def test_a_table_that_the_server_knows_to_be_unchanged_is_not_searched_for_late_gas(depot, database, rows_read):
    depot = database.connect(depot, air={"table": "air", "columns": {"fumigation": "gas"}})
    with open_table(depot.settings.sources["air"], depot.zone) as table:
        wait_for(table.last_change, "the last change to be a second old")
    pull_sources(depot)
    pull_sources(depot)
    database.insert("air", [["2号仓", LAST_ROW - 13 * DAY, None, None, 5, 1]])
    pull_sources(depot)
    assert rows_read[1] < 14 * 24 < rows_read[2]
    assert [record.entry.kind for record in stored_log(depot, "2号仓")] == ["fumigation"]


def test_without_an_index_pulls_are_left_out_until_there_is_one(depot, unindexed, rows_read):
    pull_sources(depot := unindexed.connect(depot, air=FORMS["table"]))
    assert "Index the time column" in state_of(depot).warning
    assert state_of(depot).warning[-40:] in [warning[-40:] for warning in check_sources(depot)[0].warnings]
    unindexed.insert("air", [["1号仓", LAST_ROW + HOUR / 12, None, None, 7, 0]])
    unindexed.run("CREATE INDEX by_time ON air (time)")
    assert pull_sources(depot) == {}
    assert rows_read[-1] < 50
    assert len(stored_air(depot)) == ROWS
    for _ in range(11):
        pull_sources(depot)
    assert (len(stored_air(depot)), state_of(depot).warning) == (ROWS + 1, None)


def test_after_a_timeout_the_server_is_spared_and_go_aheads_are_withheld(depot, database, monkeypatch):
    def too_slow(*_):
        raise SlowQueryError("timed out")

    pull_sources(depot := database.connect(depot, air={"table": "air", "columns": {"fumigation": "gas"}}))
    with monkeypatch.context() as patch:
        patch.setattr(MySqlTable, "hours", too_slow)
        pull_sources(depot)
    outcomes = [(pull_sources(depot), state_of(depot).rows_not_stored) for _ in range(4)]
    assert outcomes == [({"air": "timed out"}, True)] * 3 + [({}, False)]
