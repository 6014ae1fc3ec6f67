"""Weights and compiled kernels that a power cut, a bad disk or training gone astray has spoilt."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from app.store.operations.model_versions import ModelVersion, add_version
from app.weights import load_weights, save_weights, shipped_path
from tests.faults.rig import NOW, advice_of, problems
from tests.houses import DAY, NOON, add_house
from tests.processes import new_key, running


def serve_model(depot, warehouse_id, name, factor=1.0):
    """A copy of the shipped one, with every weight multiplied. No warehouse means the classifier."""
    kind = "forecaster" if warehouse_id else "classifier"
    version = ModelVersion(
        network=kind,
        warehouse_id=warehouse_id,
        name=name,
        preset="default",
        file_name=f"{name}.safetensors",
        active=True,
        learned_until=(NOON - 9 * DAY).date(),
        scores={},
        created_at=NOON,
    )
    state, card = load_weights(shipped_path(kind), kind)
    state = {key: value * factor if value.is_floating_point() else value for key, value in state.items()}
    save_weights(depot.model_path(version), kind, state, card)
    with depot.store.write() as connection:
        add_version(connection, version)
    return depot.model_path(version)


def test_spoilt_models_give_way_to_the_shipped_ones_and_ctrl_c_stops_the_service(depot, networks):
    for name in ("torn", "flipped", "nan", "overflow"):
        add_house(depot, name, NOON)
    serve_model(depot, "torn", "torn").write_bytes(b"")
    flipped = serve_model(depot, "flipped", "flipped")
    whole = flipped.read_bytes()
    flipped.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    serve_model(depot, "nan", "nan", float("nan"))
    serve_model(depot, "overflow", "overflow", 1e30)
    serve_model(depot, None, "nan-classifier", float("nan"))

    with running(key=new_key(depot)) as service:
        for name in ("torn", "flipped", "nan"):
            advice = advice_of(service, NOW, name)
            assert (advice["mode"], round(sum(advice["probabilities"].values()), 1)) == ("cooling", 1)
            assert service.api.get(f"/warehouses/{name}/forecast").json()["model"] == networks.load(None).name
        advice = advice_of(service, NOW, "overflow")
        assert (advice["mode"], advice["summary"]["forecast"]["state"]) == ("cooling", "missing")
        assert service.api.get("/warehouses/overflow/forecast").status_code == 404

        spoilt = {"torn", "flipped", "nan", "nan-classifier"}
        status = service.eventually(
            "/status", lambda it: it["worker"] and set(it["worker"]["model_problems"]) == spoilt
        )
        assert {"model_unusable", "job_overdue"} <= problems(status)
        assert "not a number" in status["jobs"]["forecast"]["last_run"]["failures"]["overflow"]

        flipped.write_bytes(whole)
        service.run_job("forecast")
        service.eventually("/status", lambda status: "flipped" not in status["worker"]["model_problems"])

        assert service.stop(signal.SIGINT, os.killpg) == 0
        assert "Traceback" not in service.log.read_text()


SCAN_AS_A_JOB = """
import torch
from app.forecast.layers.scan import selective_scan
from app.service.depot import Depot
from app.service.models.networks import Networks

ones = torch.ones(1, 9, 1)
assert not Networks(Depot.open()).for_each(["a"], lambda _: selective_scan(ones, ones, -ones[0, :1], ones, ones))
"""


def test_spoilt_kernels_are_compiled_again(depot, monkeypatch):
    def log_of_a_job():
        return subprocess.run([sys.executable, "-c", SCAN_AS_A_JOB], capture_output=True, text=True, check=True).stderr

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(Path("cache").resolve()))
    assert "compiled again" not in log_of_a_job()
    for index in Path("cache").glob("*/*.nbi"):
        index.write_bytes(b"")
    assert "compiled again" in log_of_a_job()
