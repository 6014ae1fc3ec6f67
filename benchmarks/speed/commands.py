"""Commands, each timed from the start of its process to its end."""

import compileall
import os
import shlex
import subprocess
import sys
import time
from contextlib import chdir
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from unittest.mock import patch

import app
from app.service.jobs.backtest import weekly
from benchmarks.parts.forecast_houses import checked_history, read_house, write_table
from benchmarks.speed.pages import first_page_s
from tests.processes import GRANAIR, running

HOUSES = {
    "Small: 3 × 3 × 3, 60 days": "--grid 3x3x3 --days 60",
    "Usual: 7 × 10 × 4, 1 year": "--grid 7x10x4 --days 365",
    "Large: 12 × 20 × 6, 2 years": "--grid 12x20x6 --days 730 --scan-every-h 12",
    "Silo: 31 cables, 1 year": "--silo --rings 1,6,10,14 --days 365",
}
CHECK = "check --grain corn --moisture 15 --grain-temperature 15 --air-temperature 5 --air-humidity 70"
IN_DAYS = {days: date.today() + timedelta(days) for days in (-12, -10, 1, 8)}
WORK = {
    "import": "import simulated",
    "warehouse set": "warehouse set w grain=wheat tonnes=4700 depth_m=6 fan_airflow_m3_h=33000 fan_power_kw=9",
    "log add": f"log add fan_run --warehouse w --start {IN_DAYS[-12]} --end {IN_DAYS[-10]} --mode cooling",
    "run, the first time": "run",
    "run, again": "run",
    "plan": "plan",
    "what-if, a week of fans": f"what-if --warehouse w --fans {IN_DAYS[1]}/{IN_DAYS[8]}",
    "export forecast, xlsx": "export forecast --warehouse w --out forecast.xlsx",
    "export readings, CSV": "export readings --warehouse w --out readings.csv",
    "report daily, xlsx": "report --warehouse w --out report.xlsx",
    "report card, xlsx": "report card --warehouse w --out card.xlsx",
    "report week, xlsx": "report week --out week.xlsx",
    "vdi sensitivity": "vdi sensitivity --warehouse w",
    "backup": "backup backup.zip",
    "restore": "restore backup.zip --replace",
}


def seconds(command: str, program: list[str] = GRANAIR) -> float:
    start = time.perf_counter()
    ended = subprocess.run([*program, *shlex.split(command)], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return time.perf_counter() - start


def time_commands(real_house: Path | None) -> None:
    compileall.compile_dir(app.__path__[0], quiet=1)  # as an install does
    rows = [[command.split()[0], median(seconds(command) for _ in range(5))] for command in ("--help", CHECK)]
    rows += [["import torch, alone", median(seconds("-c 'import torch'", [sys.executable]) for _ in range(3))]]
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path("kernels").resolve())):
        rows += [[f"demo, to its first page, {when}", _demo_s()] for when in ("compiling the kernels", "again")]
        write_table(["Command", "s"], rows + (_time_real_house(real_house) if real_house else []))
        columns = []
        for number, options in enumerate(HOUSES.values()):
            Path(str(number)).mkdir()
            with chdir(str(number)):
                seconds(f"simulate --warehouse w --seed {90 + number} {options}")
                columns.append([*map(seconds, WORK.values())])
    write_table(["Command, s", *HOUSES], list(zip(WORK, *columns, strict=True)))


def _time_real_house(folder: Path) -> list[list[object]]:
    seconds(f"import {shlex.quote(str(folder))} --warehouse real")
    history = checked_history(*read_house(folder))
    origins = weekly(history.scanned, 90, len(history) - 30)
    Path("origins.txt").write_text("\n".join(str(history.day(day)) for day in origins))
    backtest = "backtest --warehouse real --origins origins.txt --out backtest.csv --model"
    return [
        [f"backtest of {folder.name}, {len(origins)} origins, --model {model}", seconds(f"{backtest} {model}")]
        for model in ("shipped", "default")
    ]


def _demo_s() -> float:
    start = time.perf_counter()
    with running("demo") as service:
        served_s = time.perf_counter() - start
        link = next(word for word in service.log.read_text().split() if "#key=" in word)
        return served_s + first_page_s(link)
