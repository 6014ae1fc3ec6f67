import gc
import subprocess
import sys

import pytest

from app.loading import importing


def test_garbage_is_collected_again_after_an_import_that_fails():
    with pytest.raises(ImportError), importing():
        import app.nothing  # noqa: F401
    assert gc.isenabled()


def test_a_run_loads_no_library_that_it_has_no_use_for(granair):
    granair("simulate", "--days", "20", "--grid", "3x3x3")
    granair("import", "simulated")
    command = [sys.executable, "-X", "importtime", "-m", "app.cli", "run"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "torch" in loaded
    assert not loaded & {"alembic", "polars", "scipy.stats", "scipy.special"}
