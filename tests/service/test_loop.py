"""The running service, from rows in a depot's MySQL to its REST API."""

import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from tests.houses import DAY, add_house, readings, this_hour
from tests.processes import DepotDatabase, new_key, running


def test_rows_in_mysql_come_out_of_rest_as_forecast_vdi_events_and_mode(depot, store_kind, mysql_server):
    source, now = DepotDatabase(mysql_server), this_hour()
    scans, air = readings(now, grain_c=28, warming_c_per_day=0.35)
    with running(key=new_key(depot)) as service:
        source.insert("一号仓", scans.between(None, now - 3 * DAY), air.between(None, now - 3 * DAY))
        waiting = service.eventually("/warehouses/一号仓/advice", lambda advice: advice["summary"]["last_air"])
        assert (waiting["mode"], waiting["air_c"]) == ("none", None)

        source.insert("一号仓", *(each.between(now - 2.9 * DAY, now) for each in (scans, air)))
        advice = service.eventually("/warehouses/一号仓/advice", lambda advice: advice["mode"] != "none")
        assert advice["mode"] == "cooling"
        assert max(advice["probabilities"], key=advice["probabilities"].get) == "cooling"

        recent = {str(depot.day(now - days * DAY)) for days in (0, 1)}  # before 14:00, yesterday's
        forecast = service.eventually("/warehouses/一号仓/forecast", lambda forecast: forecast["origin"] in recent)
        assert (len(forecast["blocks"]), len(forecast["days"]), forecast["stale"]) == (8, 30, False)
        assert all(27 < block["mean"][0] < 29 for block in forecast["blocks"])
        demand = service.eventually("/warehouses/一号仓/vdi")
        assert all(block["vdi"][0] > 0.4 and block["triggered"][0] for block in demand["blocks"])
        events = service.eventually("/warehouses/一号仓/events")["items"]
        assert {tuple(event["block"]) for event in events} == {tuple(block["block"]) for block in demand["blocks"]}

        done = {run["job"] for run in service.eventually("/jobs?limit=1000")["items"] if run["state"] == "done"}
        assert {"pull", "forecast", "advise"} <= done
        if sys.platform == "linux":
            assert not re.search("libtorch|llvmlite", Path(f"/proc/{service.process.pid}/maps").read_text())
        service.process.send_signal(signal.SIGTERM)
        assert service.process.wait(60) == 0
        assert "reader-secret" not in service.log.read_text()


def test_help_and_check_load_nothing_heavy():
    check = shlex.split("check --grain corn --moisture 15 --grain-temperature 15 --air-temperature 5 --air-humidity 70")
    for arguments in (["--help"], check):
        loaded = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "app.cli", *arguments],
            capture_output=True,
            text=True,
            check=True,
        )
        assert "typer" in loaded.stderr
        assert not re.search(r"\| +(torch|numba|polars|sqlalchemy|fastapi|scipy)$", loaded.stderr, re.MULTILINE)


def test_the_default_forecast_loads_no_numba(depot, granair):
    add_house(depot, "a", this_hour())
    command = [sys.executable, "-X", "importtime", "-m", "app.cli", "run"]
    assert " numba\n" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    granair("export", "forecast", "--warehouse", "a", "--out", "forecast.csv")
