import csv
import json
import shlex
import tomllib
from pathlib import Path

import pytest

from app.advice.demand.index import DemandSettings
from tests.houses import NOON, add_house, this_hour

FORECAST_HEADER = (
    "origin,lead,block_x,block_y,block_z,mean,variance,gradient_x,gradient_y,gradient_z,mean_low,mean_high,"
    "vdi,triggered,priority"
)


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


def test_from_an_empty_folder_to_an_exported_forecast(granair):
    assert "no warehouses" in granair("run", fails=True)
    granair("simulate", "--days", 40, "--grid", "5x3x4", "--warehouse", "[b]1")
    assert "already there" in granair("simulate", fails=True)
    granair("import", "simulated/grain.csv", "simulated/air.csv")
    export = ("export", "forecast", "--warehouse", "[b]1", "--out", "forecast.csv")
    assert "no `granair run`" in granair(*export, fails=True)
    assert "Computed on cpu." in granair("run")
    granair(*export)
    rows = rows_of("forecast.csv")
    assert Path("forecast.csv").read_bytes().startswith(b"origin,")
    assert (",".join(rows[0]), len(rows)) == (FORECAST_HEADER, 30 * 2 * 1 * 2)
    assert all(float(row["mean_low"]) < float(row["mean"]) < float(row["mean_high"]) for row in rows)
    assert "[b]1" in granair("warehouse", "list")
    assert "default-" in granair("doctor")


def test_the_command_and_rest_give_the_same_advice(depot, granair, api):
    add_house(depot, "a", this_hour())
    assert json.loads(granair("run", "--json")) == [api().get("/warehouses/a/advice").json()]


def test_exports_follow_the_last_run_be_it_a_replay(depot, granair):
    add_house(depot, "a", NOON)

    def exported(what):
        granair("export", what, "--warehouse", "a", "--out", "out.csv")
        return rows_of("out.csv")

    granair("run")
    assert (exported("forecast")[0]["origin"], exported("alerts")[0]["kind"]) == ("2025-03-01", "stale")
    assert "(replay): START, cooling" in granair("run", "--as-of", "2025-02-20")
    assert (exported("forecast")[0]["origin"], exported("alerts")) == ("2025-02-20", [])
    granair("run", "--as-of", "2025-01-25")
    assert "needs 14 days" in granair("export", "forecast", "--warehouse", "a", "--out", "out.csv", fails=True)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("run --warehouse b", "no warehouse 'b'"),
        ("run --as-of yesterday", "'yesterday' is no time"),
        ("run --as-of 2150-01-01", "future"),
        ("backtest --warehouse a --origins nowhere.txt", "nowhere.txt"),
        ("backtest --warehouse a --model paper", "no model 'paper'"),
        ("warehouse set a grain=barley", "wheat"),
        ("warehouse set b grain=wheat", "no warehouse 'b'"),
        ("log add moisture --warehouse a", "moisture_pct"),
        ("log end 7 --warehouse a", "no log record 7"),
        ("train forecaster", "--warehouse ID"),
        ("train forecaster --warehouse a", "days of readings"),
        ("train classifier --fan-log", "there are 0"),
        ("simulate --region mars", "region"),
    ],
)
def test_a_failure_names_its_cause(depot, granair, arguments, named):
    add_house(depot, "a", NOON)
    assert named in granair(*arguments.split(), fails=True)


def test_check_gives_the_allowed_modes_and_the_dew_point(granair):
    question = shlex.split(
        "check --grain corn --moisture 16 --grain-temperature 18 --air-temperature 20 --air-humidity 50"
    )
    answer = json.loads(granair(*question, "--json"))
    assert (answer["allowed"], answer["air_dew_point"]) == (["dehumidification"], pytest.approx(9.23, abs=0.01))
    assert "Allowed: dehumidification" in granair(*question)
    assert not Path("granair-data").exists()


def test_backtest_scores_persistence_as_the_drift_it_misses(depot, granair):
    add_house(depot, "a", NOON, days=60, warming_c_per_day=0.1)
    Path("origins.txt").write_bytes("2025-01-20\r\n\r\n2025/1/27\r\n2025-01-05\r\n".encode("utf-8-sig"))
    command = ("backtest", "--warehouse", "a", "--origins", "origins.txt", "--out", "b.csv", "--model", "persistence")
    printed = granair(*command)
    assert "1 left out: a forecast needs 14 days" in printed
    assert float(printed.split("\n1-30")[1].split()[0]) == pytest.approx(1.775, abs=0.03)
    assert {row["origin"] for row in rows_of("b.csv")} == {"2025-01-20", "2025-01-27"}
    Path("origins.txt").write_text("2025-01-20\nsoon\n")
    assert "origins.txt, line 2" in granair(*command, fails=True)


def test_the_keeper_logs_in_depot_time_and_corrects(depot, granair, api):
    add_house(depot, "a", NOON)
    granair("warehouse", "set", "a", "grain=paddy", "tonnes=900")
    granair("log", "add", "fumigation", "--warehouse", "a", "--start", "2025-02-01 08:00")
    granair("log", "end", 1, "--warehouse", "a", "--end", "2025-02-21")
    granair("log", "add", "moisture", "--warehouse", "a", "--moisture", 31, "--note", "[/red]")
    assert "13 %. [/red]" in granair("log", "correct", 3, "--warehouse", "a", "--moisture", 13)
    sample, fumigation = (line["entry"] for line in api().get("/warehouses/a/log").json()["items"])
    assert (fumigation["start"], fumigation["end"]) == ("2025-02-01T00:00:00Z", "2025-02-21T15:59:59Z")
    assert sample["moisture_pct"] == 13
    assert "KEEP_CLOSED" in granair("run", "--as-of", "2025-02-20")


@pytest.mark.slow
def test_the_paper_preset_serves_once_it_is_trained_and_chosen(depot, granair, api):
    add_house(depot, "a", this_hour(), days=200, grid=(2, 2, 2), warming_c_per_day=0.05)
    assert "kept" in granair("train", "forecaster", "--warehouse", "a", "--preset", "paper", "--max-epochs", 1)
    for choice, preset in (("shipped", "default"), ("paper", "paper")):
        granair("model", "use", choice, "--warehouse", "a")
        granair("run")
        assert api().get("/warehouses/a/forecast").json()["model"].startswith(preset)
    assert "serving" in granair("model", "list").splitlines()[1]
    assert "shipped" in granair("model", "rollback", "--warehouse", "a")


def test_fitted_vdi_ranges_are_valid_settings(depot, granair):
    add_house(depot, "a", NOON, warming_c_per_day=0.2)
    fitted = DemandSettings(**tomllib.loads(granair("vdi", "fit", "--warehouse", "a"))["vdi"])
    assert fitted.temperature_range == pytest.approx((15.2, 22), abs=0.3)
    assert "vdi_threshold" in granair("vdi", "sensitivity", "--warehouse", "a", "--plot", "plot.html")
    assert "persistence_days" in Path("plot.html").read_text("utf-8")


def test_an_export_replaces_an_earlier_one_but_never_other_readings(granair, depot):
    add_house(depot, "a", this_hour())
    granair("run")
    for what, name in [("readings", "grain.csv"), ("air", "air.xlsx"), ("forecast", "f.csv"), ("alerts", "f.csv")] * 2:
        granair("export", what, "--warehouse", "a", "--out", name)
    for language in ("zh", "en", "zh"):
        granair("report", "--warehouse", "a", "--out", "report.xlsx", "--language", language)
    Path("axes.csv").write_text("time,x,y,z,temperature\n2025-01-01,1,1,1,20\n")
    Path("two.csv").write_bytes(Path("grain.csv").read_bytes() + b"b,2025-01-01 14:00:00,1,1,1,20\n")
    kept = {name: Path(name).read_bytes() for name in ("grain.csv", "air.xlsx", "axes.csv", "two.csv")}
    exports = ("forecast --out grain.csv", "air --out grain.csv", "alerts --out axes.csv", "readings --out two.csv")
    for command in ("report --out air.xlsx", *(f"export {options}" for options in exports)):
        assert "readings, so it is left" in granair(*command.split(), "--warehouse", "a", fails=True)
    assert kept == {name: Path(name).read_bytes() for name in kept}


def test_an_export_after_a_replay_without_forecast_names_the_replay(granair, depot):
    add_house(depot, "a", this_hour())
    granair("run", "--as-of", "2020-05-01")
    assert "replay of 2020-05-01" in granair("export", "forecast", "--warehouse", "a", "--out", "f.csv", fails=True)
