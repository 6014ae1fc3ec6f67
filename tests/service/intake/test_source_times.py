"""Times as the depots' servers really hold them."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from app.service.intake.pull import pull_sources
from app.service.intake.source_check import check_sources
from app.service.intake.source_state import source_states
from tests.sources.depot_database import DepotDatabase
from tests.sources.samples import stored_air, stored_log


@pytest.fixture
def database(any_server):
    with closing(DepotDatabase(any_server)) as database:
        database.run("SET sql_mode = 'ALLOW_INVALID_DATES'")
        database.run("SET GLOBAL time_zone = '+00:00', SESSION time_zone = '+00:00'")
        yield database
        database.run("SET GLOBAL time_zone = 'SYSTEM'")


def utc_times(depot, name):
    return [str(time)[:16] for time in stored_air(depot, name).times]


def test_impossible_dates_are_counted_and_stop_nothing(depot, database):
    days = ["2024-12-00", "2024-00-09", "2025-02-30", "0000-00-00", "2024-11-30", "2025-01-02"]
    rows = [[f"{day} 09:00", f"{day} 09:00", day, "09:00", "09:00", 5] for day in days]
    database.create("air", "whole DATETIME, text CHAR(20), day DATE, clock TIME, hm CHAR(5), 外温 INT", rows)
    columns = {name: {"time": name} for name in ("whole", "text")}
    columns |= {name: {"date": "day", "time": name} for name in ("clock", "hm")}
    sources = {name: {"table": "air", "warehouse": name, "columns": own} for name, own in columns.items()}
    depot = database.connect(depot, **sources)
    assert pull_sources(depot) == {}
    with depot.store.read() as connection:
        states = source_states(connection, depot.settings)
    for report in check_sources(depot):
        assert (report.error, report.warnings[0][:19]) == (None, "4 rows have no time")
        assert utc_times(depot, report.name) == ["2024-11-30T01:00", "2025-01-02T01:00"]
        assert states[report.name].skipped_rows == 4


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "Europe/Berlin"])
def test_a_timestamp_is_the_same_moment_in_any_zone(depot, database, zone):
    moments = ["2024-01-10T06:00", "2024-07-10T23:30"]
    database.create("air", "time TIMESTAMP NULL, 外温 INT", [[moment, 5] for moment in moments])
    database.create("gas", "start TIMESTAMP NULL, end TIMESTAMP NULL", [moments, ["2024-08-01", "0000-00-00"]])
    unix = "SELECT FROM_UNIXTIME(s) AS time, 外温 FROM (SELECT UNIX_TIMESTAMP(time) s, 外温 FROM air) seconds"
    depot = database.connect(
        depot,
        table={"table": "air", "warehouse": "table"},
        unix={"query": unix, "warehouse": "unix"},
        stated={"table": "air", "warehouse": "stated", "zone": "Etc/GMT-2"},
        gas={"table": "gas", "warehouse": "table", "period": "fumigation", "zone": "UTC"},
    )
    depot = replace(depot, settings=depot.settings.model_copy(update={"zone": ZoneInfo(zone)}))
    assert pull_sources(depot) == {}
    assert utc_times(depot, "table") == utc_times(depot, "unix") == moments
    assert utc_times(depot, "stated") == ["2024-01-10T04:00", "2024-07-10T21:30"]
    ends = {record.entry.end for record in stored_log(depot, "table")}
    assert ends == {datetime(2024, 7, 10, 23, 30, tzinfo=UTC), None}


def test_the_depots_own_time_in_a_timestamp_of_a_utc_server_is_not_taken_for_the_future(depot, database):
    now = datetime.now(depot.zone).replace(microsecond=0)
    database.create("gas", "house TEXT, time TIMESTAMP, fumigating INT", [["1号仓", now.replace(tzinfo=None), 1]])
    assert 'zone = "Asia/Shanghai"' in pull_sources(unstated := database.connect(depot, gas={"table": "gas"}))["gas"]
    with depot.store.read() as connection:
        assert source_states(connection, unstated.settings)["gas"].rows_not_stored
    assert pull_sources(database.connect(depot, gas={"table": "gas", "zone": "Asia/Shanghai"})) == {}
    assert stored_log(depot)[0].entry.start == now


def test_old_fumigations_in_a_timestamp_need_their_zone_since_nothing_shows_it(depot, database):
    database.create("gas", "start TIMESTAMP NULL, end TIMESTAMP NULL", [["2024-12-20 09:00", "2024-12-30 00:00"]])
    source = {"table": "gas", "warehouse": "1号仓", "period": "fumigation"}
    refusal = pull_sources(database.connect(depot, gas=source))["gas"]
    assert "such as 2024-12-20 09:00" in refusal
    assert "stands for 2024-12-20 17:00" in refusal
    assert pull_sources(database.connect(depot, gas=source | {"zone": "Asia/Shanghai"})) == {}
    assert stored_log(depot)[0].entry.end == datetime(2024, 12, 31, tzinfo=depot.zone)


def test_a_refusal_for_the_zone_outlasts_the_rows_that_showed_it(depot, database):
    now = datetime.now(depot.zone).replace(microsecond=0, tzinfo=None)
    database.create("air", "time TIMESTAMP NULL, 外温 INT", [[now, 5], ["2024-12-20 09:00", 5]])
    depot = database.connect(depot, air={"table": "air", "warehouse": "1号仓"})
    refusal = pull_sources(depot)
    database.run("DELETE FROM air WHERE time > '2025-01-01'")
    assert pull_sources(depot) == refusal != {}


@pytest.mark.parametrize("day", ["2025-01-03", None, "0000-00-00", "2024-06-01"])
def test_a_whole_time_among_times_of_day_is_read_whatever_its_date_column_says(depot, database, day):
    rows = [["2025-01-01", f"{9 + n // 60:02}:{n % 60:02}", 5, 0] for n in range(101)]
    rows += [["2025-01-02", "2025年1月2日 9时30分", 6, 0], [day, "2025-01-03 10:00", 7, 1]]
    database.create("air", "date DATE, time VARCHAR(30), 外温 INT, fumigation INT, KEY (date)", rows)
    depot = database.connect(depot, air={"table": "air", "warehouse": "1号仓"})
    assert not [warning for warning in check_sources(depot)[0].warnings if "no time" in warning]
    assert pull_sources(depot) == pull_sources(depot) == {}
    assert utc_times(depot, "1号仓")[100:] == ["2025-01-01T02:40", "2025-01-02T01:30", "2025-01-03T02:00"]
    (sealing,) = (record.entry for record in stored_log(depot))
    assert (sealing.start, sealing.end) == (datetime(2025, 1, 3, 2, tzinfo=UTC), None)
    with depot.store.read() as connection:
        assert source_states(connection, depot.settings)["air"].skipped_rows == 0
