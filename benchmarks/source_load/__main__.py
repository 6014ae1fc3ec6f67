"""What pulls cost the depot's server, on two million generated rows.

    python -m benchmarks.source_load [--server mysql57] [--only table split]

The first pull takes the checksums but not the rows, which saves minutes. Then the oldest scan is corrected, a day of
pulls runs on a shifted clock, and one more pull finds a new scan. The figures are the whole server's CPU time.

A day of `gas-query` takes about a quarter of an hour, so the manual's figure is from `--only gas-query --pulls 2`.
"""

import argparse
from contextlib import chdir, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import psutil
import time_machine

from app.service.depot import Depot
from app.service.intake.pull import pull_sources
from app.service.intake.source_reading import Reading
from benchmarks.parts.forecast_houses import write_table
from tests.mysql_server import SERVERS, MySqlServer
from tests.sources.depot_database import DepotDatabase
from tests.sources.samples import stored

HOUSES, SCANS, SCAN_EVERY_H = 20, 500, 2  # of 200 sensors each
LAST_SCAN = datetime(2025, 3, 1, 12)
FIRST_PULL = datetime(2025, 3, 1, 4, 10, tzinfo=UTC)  # ten minutes later, in the depot's zone
PULLS_A_DAY = 288
JOINED = (
    "SELECT h.name AS warehouse, p.time, p.x, p.z, p.layer, p.temperature FROM points p JOIN houses h ON h.id = p.house"
)
# Each case's time columns, their indexes, and the source's settings.
CASES = {
    "table": (["time"], "KEY (time)", {"table": "points"}),
    "split": (["date", "clock"], "KEY (date), KEY (clock)", {"table": "points", "columns": {"time": "clock"}}),
    "query": (["time"], "KEY (time)", {"query": JOINED}),
    "gas": (["time"], "KEY (time)", {"table": "points", "columns": {"fumigation": "gas"}}),
    "gas-query": (["time"], "KEY (time)", {"query": "SELECT * FROM points", "columns": {"fumigation": "gas"}}),
    "unindexed": (["time"], "KEY (house)", {"table": "points"}),
}
TIME_COLUMNS = {"time": ("DATETIME", "{}"), "date": ("DATE", "DATE({})"), "clock": ("TIME", "TIME({})")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", choices=SERVERS, default="mysql57")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--pulls", type=int, default=PULLS_A_DAY, help="fewer leave out the daily review")
    arguments = parser.parse_args()
    rows = []
    with TemporaryDirectory() as folder, closing(SERVERS[arguments.server](Path(folder))) as server:
        for case in arguments.only:
            with TemporaryDirectory() as home, chdir(home), closing(DepotDatabase(server)) as database:
                rows.append([case, *measure(server, database, case, arguments.pulls)])
                database.run(f"DROP DATABASE {database.name}")
    write_table(["Case", "Idle pull, mean CPU-s", "Dearest", "With a new scan", "Correction found after, h"], rows)


def measure(server: MySqlServer, database: DepotDatabase, case: str, pulls: int) -> list[str]:
    time_columns, keys, settings = CASES[case]
    create_tables(database, time_columns, keys)
    add_scans(database, time_columns, range(1 - SCANS, 1))
    database.run("ANALYZE TABLE points")
    depot = database.connect(Depot.open(), points=settings)
    process = psutil.Process(server.process.pid)

    def pull_cpu_s() -> float:
        before = process.cpu_times()
        if failures := pull_sources(depot):
            raise SystemExit(str(failures))
        after = process.cpu_times()
        return after.user + after.system - before.user - before.system

    with closing(depot.store), time_machine.travel(FIRST_PULL) as clock:
        with patch("app.service.intake.pulling.checksums.read_span", return_value=Reading()):
            pull_cpu_s()
        database.run("UPDATE points SET temperature = 30 ORDER BY id LIMIT 1")
        costs, found_h = [], "not found"
        for number in range(1, pulls + 1):
            clock.move_to(FIRST_PULL + number * timedelta(days=1) / PULLS_A_DAY)
            costs.append(pull_cpu_s())
            if found_h == "not found" and "1" in depot.warehouses():
                found_h = f"{24 * number / PULLS_A_DAY:.1f}"
        add_scans(database, time_columns, range(1, 2))
        new_scan_s = pull_cpu_s()
        was_read = "1" in depot.warehouses() and stored(depot, "1").times[-1] > np.datetime64(LAST_SCAN.date())
    return [f"{sum(costs) / pulls:.3f}", f"{max(costs):.2f}", f"{new_scan_s:.2f}" if was_read else "later", found_h]


def create_tables(database: DepotDatabase, time_columns: list[str], keys: str) -> None:
    times = ", ".join(f"{name} {TIME_COLUMNS[name][0]}" for name in time_columns)
    cells = "house INT, x INT, z INT, layer INT, temperature FLOAT, gas INT"
    database.run(f"CREATE TABLE points (id INT AUTO_INCREMENT PRIMARY KEY, {times}, {cells}, {keys})")
    database.create("houses", "id INT PRIMARY KEY, name VARCHAR(20)", [[n, str(n)] for n in range(1, HOUSES + 1)])
    sensors = [[x, z, layer] for x in range(1, 6) for z in range(1, 11) for layer in range(1, 5)]
    database.create("sensors", "x INT, z INT, layer INT", sensors)


def add_scans(database: DepotDatabase, time_columns: list[str], numbers: range) -> None:
    for number in numbers:
        moment = f"'{LAST_SCAN + timedelta(hours=number * SCAN_EVERY_H)}'"
        times = ", ".join(TIME_COLUMNS[name][1].format(moment) for name in time_columns)
        cells = "id, x, z, layer, ROUND(12 + layer + RAND(), 1), 0"
        database.run(f"INSERT INTO points SELECT NULL, {times}, {cells} FROM houses, sensors ORDER BY id")


if __name__ == "__main__":
    main()
