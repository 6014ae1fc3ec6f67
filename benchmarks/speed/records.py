"""The record card and the weekly analysis, before the worker has stored their figures."""

import time

from fastapi.testclient import TestClient

from app.api.application import create_app
from app.service.depot import scratch_depot
from benchmarks.parts.forecast_houses import write_table
from benchmarks.parts.simulated_depot import DISTINCT_HOUSES, fill_depot
from tests.processes import new_key

DAYS = 450  # a prediction learns from the 400 before it


def time_unprepared_records() -> None:
    """As after an upgrade or a late scan. From the request to the last byte."""
    with scratch_depot() as depot:
        fill_depot(depot, 100, DAYS)
        client = TestClient(create_app(depot), headers={"Authorization": f"Bearer {new_key(depot, 'records')}"})

        def seconds(path: str) -> float:
            start = time.perf_counter()
            client.get(f"/api/v1{path}?format=xlsx").raise_for_status()
            return time.perf_counter() - start

        first, *houses = depot.warehouses()[: DISTINCT_HOUSES + 1]
        seconds(f"/warehouses/{first}/report/card")  # a process's first answer also loads its modules
        rows = [
            ["Record card", max(seconds(f"/warehouses/{each}/report/card") for each in houses)],
            ["Weekly analysis", seconds("/report/week")],
            ["A warehouse's operations", max(seconds(f"/warehouses/{each}/report/operations") for each in houses[:2])],
        ]
    write_table(["As xlsx, nothing stored", "Slowest, s"], rows)
