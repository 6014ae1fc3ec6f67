"""The tests' side of site/sitecustomize.py, and what they ask of a running service."""

import json
import time
from datetime import datetime, timedelta
from pathlib import Path

from tests.houses import NOON
from tests.mysql_server import wait_for

NOW = NOON + timedelta(minutes=5)


class Clock:
    """That of the processes that the test starts. The machine's is never touched."""

    def __init__(self, path):
        self.path, self._wall_s, self._monotonic_s = path, 0, 0

    def set(self, moment):
        self._wall_s = moment.timestamp() - time.time()
        self._publish()

    def let_pass(self, span):
        """Unlike `set`, this looks like time going by."""
        self._wall_s += span.total_seconds()
        self._monotonic_s += span.total_seconds()
        self._publish()

    def _publish(self):
        draft = self.path.with_suffix(".draft")
        draft.write_text(json.dumps([self._wall_s, self._monotonic_s]))
        draft.replace(self.path)


def hold(function, steps):
    """The variables that make a process stop at that step within `function`."""
    return {"FAULT_HOLD": json.dumps([function, steps])}


def held_in(function):
    """Waits until a process has stopped there, and returns the step."""
    note = Path("held.json")
    wait_for(lambda: note.exists() and note.read_text().endswith("\n"), f"a process to reach {function}")
    held = json.loads(note.read_text())
    note.unlink()
    assert function in held["callers"]
    return held["step"]


def advice_of(service, moment, warehouse_id="a", condition=lambda advice: True):
    """Waits for advice that was given within the hour from `moment`."""

    def is_it(advice):
        return timedelta(0) <= datetime.fromisoformat(advice["time"]) - moment < timedelta(hours=1)

    return service.eventually(f"/warehouses/{warehouse_id}/advice", lambda advice: is_it(advice) and condition(advice))


def problems(status):
    return {problem["code"] for problem in status["problems"]}


def healthy(service):
    """Whatever the room on the machine's own disk."""
    return service.eventually("/status", lambda status: problems(status) <= {"disk_nearly_full"})


def push_air(service, moment, warehouse_id="a", outside_c=5.0):
    reading = {"time": moment.isoformat(), "outside_temperature": outside_c, "outside_humidity": 55}
    return service.api.post(f"/warehouses/{warehouse_id}/air", json=[reading])
