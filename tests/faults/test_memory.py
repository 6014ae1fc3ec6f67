"""Two months of jobs; benchmarks/soak.py runs the whole year."""

import json
import subprocess
import sys
from pathlib import Path


def test_memory_is_flat():
    options = ["--days=60", "--past-days=30", "--hourly-days=1", "--grid=2x2x2", "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.soak", *options], cwd=Path(__file__).parents[2], stdout=subprocess.PIPE
    )
    assert done.returncode == 0
    result = json.loads(done.stdout)
    warm, last = result["memory"][4], result["memory"][-1]
    assert result["growth"]["scans"][0] == 60 * 24
    assert last["resident_mb"] - warm["resident_mb"] < 10
    assert last["objects"] - warm["objects"] < 1000
    assert (last["files"], last["threads"]) == (warm["files"], warm["threads"])
