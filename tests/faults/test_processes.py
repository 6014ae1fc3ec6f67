"""Processes die, freeze, are doubled and are told to stop."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.faults.rig import NOW, advice_of, healthy, held_in, hold
from tests.houses import HOUR, NOON, add_house
from tests.mysql_server import wait_for
from tests.processes import is_alive, new_key, running, spawned_by

WORKING = "The networks run on"


def states(service, job):
    return [run["state"] for run in service.api.get(f"/jobs?job={job}").json()["items"]]


def test_a_killed_or_stalled_worker_is_replaced_and_sigterm_does_not_wait_for_its_job(depot, clock):
    add_house(depot, "a", NOON)
    with running(key=new_key(depot), **hold("update_forecast", 2)) as service:
        held_in("update_forecast")
        service.worker().kill()
        held_in("update_forecast")
        assert "The worker ended with status -9" in service.log.read_text()
        clock.let_pass(HOUR / 3)
        held_in("update_forecast")
        assert "the networks have stalled" in service.log.read_text()
        assert states(service, "forecast") == ["running", "interrupted", "interrupted"]
        assert service.stop(signal.SIGTERM) == 0


def test_killed_training_fails_its_job_alone_and_sigterm_does_not_wait_for_the_next(depot):
    add_house(depot, "a", NOON, days=250, grid=(2, 2, 2))
    with running(key=new_key(depot), **hold("adapt_forecaster", 1)) as service:
        worker = service.worker()
        service.api.post("/jobs/learn").raise_for_status()
        spawned_by(worker).kill()
        (run,) = service.eventually("/jobs?job=learn", lambda page: page["items"][0]["finished_at"])["items"]
        assert "ended with status -9" in run["failures"]["learn"]

        service.api.post("/jobs/learn").raise_for_status()
        assert held_in("adapt_forecaster") == "training"
        spawned_by(worker).suspend()  # as good as starved, at its priority
        assert service.stop(signal.SIGTERM) == 0
        assert "Traceback" not in service.log.read_text()


@pytest.mark.parametrize("store_kind", ["mysql"])
def test_sigterm_does_not_wait_for_a_hung_store(depot, store_kind, mysql_server):
    def unread_by_the_store():
        """/proc/net/tcp has each socket's two addresses, its state, and what is queued to send and to read."""
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        port = f":{mysql_server.port:04X}"
        waiting = {row[2] for row in rows if row[1].endswith(port) and not row[4].endswith(":00000000")}
        return any(f"0100007F:{each.laddr.port:04X}" in waiting for each in api.net_connections())

    with ThreadPoolExecutor(1) as pool, running(key=new_key(depot)) as service:
        api = psutil.Process(service.process.pid)
        healthy(service)
        with mysql_server.hung():
            pool.submit(service.api.get, "/status")
            wait_for(unread_by_the_store, "a request to reach the store")
            assert service.stop(signal.SIGTERM) == 0


def test_a_second_instance_runs_nothing_until_the_first_is_gone(depot, store_kind):
    add_house(depot, "a", NOON)
    options = {"key": new_key(depot), "GRANAIR_STORE_TIMEOUT_S": "4"}
    with running(**options) as first:
        first.logs(WORKING)
        with running(**options) as second:
            second.logs("Standing by: another worker has the store")
            advice_of(second, NOW)
            assert second.run_job("thin")["state"] == "done"
            assert [states(first, job) for job in ("forecast", "thin")] == [["done"], ["done"]]
            assert WORKING not in second.log.read_text()

            worker = first.worker()
            if store_kind == "sqlite":  # its API process alone is killed, and leaves no orphan
                worker.suspend()
                assert first.stop(signal.SIGKILL) == -signal.SIGKILL
                second.logs(WORKING)
            else:  # to MySQL, a frozen machine looks like one that has lost power: it never hangs up
                os.killpg(first.process.pid, signal.SIGSTOP)
                second.logs(WORKING)
                os.killpg(first.process.pid, signal.SIGCONT)
                first.logs("Standing by: another worker has the store")
            assert not is_alive(worker)
            assert second.run_job("advise")["state"] == "done"
            assert second.api.get("/warehouses/a/forecasts").json()["total"] == 1
