"""The wheel, built from a copy of the sources and run away from the checkout with this environment's libraries."""

import csv
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
INSTALLED_AS = {"app": "app", "migrations": "app/migrations", "models_store": "app/models_store"}


def files_below(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in paths if not path.name.startswith(".")}


def python(*arguments, **options):
    result = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    sources, target = tmp_path_factory.mktemp("sources"), tmp_path_factory.mktemp("installed")
    for name in INSTALLED_AS:
        shutil.copytree(ROOT / name, sources / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, sources)
    python("-m", "build", "--no-isolation", cwd=sources)  # by way of the source archive, so that it is checked too
    python("-m", "pip", "install", "--no-index", "--no-deps", "--target", target, *sources.glob("dist/*.whl"))
    return target


def test_the_wheel_holds_every_file_of_the_product_and_nothing_else(installed):
    expected = {place / path for name, place in INSTALLED_AS.items() for path in files_below(ROOT / name)}
    assert {"app" / path for path in files_below(installed / "app")} == expected
    assert {path.name.split("-")[0] for path in installed.iterdir()} == {"app", "bin", "granair"}


def test_the_wheel_does_the_main_job_without_the_checkout(installed):
    # -S leaves out the .pth files, by which an editable install would supply whatever the wheel lacks.
    libraries = [path for path in sys.path if Path(path).name == "site-packages"]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(installed), *libraries]), "PYTHONUTF8": "1"}

    def granair(*arguments):
        return python("-S", installed / "bin" / "granair", *arguments, env=variables)

    granair("simulate", "--warehouse", "north", "--days", "40", "--grid", "4x4x4")
    granair("import", "simulated/grain.csv", "simulated/air.csv")
    assert "north" in granair("run")
    granair("export", "forecast", "--warehouse", "north", "--out", "forecast.csv")
    rows = list(csv.DictReader(Path("forecast.csv").read_text("utf-8-sig").splitlines()))
    assert {int(row["lead"]) for row in rows} == set(range(1, 31))
    assert all(-40 < float(row["mean_low"]) < float(row["mean"]) < float(row["mean_high"]) < 60 for row in rows)


@pytest.mark.parametrize(("file", "extra"), [("constraints.txt", "dev"), ("constraints-gpu.txt", "gpu")])
def test_the_constraints_pin_every_requirement_within_its_range(file, extra):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = dict(line.split("==") for line in (ROOT / file).read_text("utf-8").splitlines() if not line.startswith("#"))
    for requirement in map(Requirement, project["dependencies"] + project["optional-dependencies"][extra]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
