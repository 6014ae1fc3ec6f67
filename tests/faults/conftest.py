import os
import sys
from pathlib import Path

import pytest

from tests.faults.rig import NOW, Clock


@pytest.fixture(autouse=True)
def clock(own_folder, monkeypatch):
    """Every process that a test starts begins at NOW, whatever the time of day."""
    if sys.platform != "linux":
        pytest.skip("the faults are those of a Linux box")
    clock = Clock(Path("clock.json").resolve())
    clock.set(NOW)
    monkeypatch.setenv("FAULT_CLOCK", str(clock.path))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("site")), prepend=os.pathsep)
    return clock
