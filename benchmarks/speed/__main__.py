"""Times each feature through the interface that users call, on small and large inputs, with peers in the same run.

    python -m benchmarks.speed [--real-house FOLDER] [--only PART...]

It needs Linux, the `dev` and `bench` extras, and mysqld and chromium on PATH. Run it on an idle machine.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import commands, peer, records, service

ROOT = Path(__file__).parents[2]


def parts(real_house: Path | None) -> dict[str, Callable[[], object]]:
    def module(name: str, *arguments: str) -> Callable[[], object]:
        return partial(subprocess.run, [sys.executable, "-m", name, *arguments], check=True, cwd=ROOT)

    shapes = ("point", "packed", "wide", "blob", "xlsx")
    return {
        "commands": partial(commands.time_commands, real_house),
        "imports": module("benchmarks.import_readings", "--readings", "1000000", "--shapes", *shapes),
        "sqlite": partial(service.time_depot, "sqlite"),
        "mysql": partial(service.time_depot, "mysql"),
        "records": records.time_unprepared_records,
        "years": partial(service.time_jobs, "sqlite", (100, 1), (100, 5)),
        "scale-sqlite": partial(service.time_jobs, "sqlite", (100, 2), (1000, 2)),
        "scale-mysql": partial(service.time_jobs, "mysql", (100, 2), (1000, 2)),
        "peer": partial(peer.time_against_chronos, real_house),
        "paper": module("benchmarks.forecast_speed", "--leads", "10"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--real-house", type=Path, help="a folder with grain.csv and air.csv")
    parser.add_argument("--only", nargs="+", choices=parts(None), default=list(parts(None)))
    arguments = parser.parse_args()
    work = parts(arguments.real_house and arguments.real_house.resolve())
    for name in arguments.only:
        print(f"## {name}\n", flush=True)
        with TemporaryDirectory() as folder, chdir(folder):
            work[name]()


if __name__ == "__main__":
    main()
