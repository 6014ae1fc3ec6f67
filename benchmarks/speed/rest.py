"""Every route that reads, asked by one client and by sixteen. Each asks again as soon as it is answered."""

import http.client
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np

from benchmarks.parts.forecast_houses import write_table
from tests.processes import Service

AIMS_MS = {1: 100, 16: 500}  # the 99th percentile, by the number of clients
REQUESTS = {1: 100, 16: 320}
PATIENCE_S = 10  # after which a slow route is asked no more
PREFIX = "/api/v1"
MIXED = "All routes, mixed"
CACHED = [f"/warehouses/{{warehouse_id}}/{path}" for path in ("fields/days", "fields", "history", "report")]
WORKBOOKS = ["/plan", "/report/week", "/report/season", "/warehouses/{warehouse_id}/report/card"]
# The routes that assess a changed warehouse on the spot, and how often each is asked then.
ASSESSING = {"/warehouses/{warehouse_id}/advice": 50, "/warehouses/{warehouse_id}/report": 50}
ASSESSING |= {"/warehouses": 2, "/changes": 1, "/plan": 1}  # after 45 s the frozen worker would be replaced


def time_routes(service: Service, warehouses: Sequence[str], empty_cache: Callable[[], None]) -> None:
    """One client finds nothing in memory: the cache is emptied first, and it asks for each warehouse once."""
    routes, rows, missed = read_routes(service), [], []
    singly = [*routes, *(f"{PREFIX}{path}?format=xlsx" for path in WORKBOOKS)]
    for name, chosen in ({route.removeprefix(PREFIX): [route] for route in singly} | {MIXED: routes}).items():
        rows.append([name])
        if name == MIXED or name in CACHED:
            empty_cache()
        for clients, aim_ms in AIMS_MS.items():
            median_ms, p99_ms = latencies_ms(service, chosen, warehouses, clients, REQUESTS[clients])
            rows[-1].append(f"{median_ms} / {p99_ms}")
            missed += [f"{name} for {clients}"] if p99_ms >= aim_ms else []
    write_table(["Median / p99, ms", "One client", "16 clients"], rows)
    print(f"Missed the aim: {', '.join(missed) or 'none'}.\n", flush=True)


def time_what_if(service: Service, warehouses: Sequence[str]) -> None:
    now, waits_ms = datetime.now(UTC), []
    question = {"fans": [{"start": now.isoformat(), "end": (now + timedelta(days=30)).isoformat()}]}
    for each in warehouses[:20]:
        start = time.perf_counter()
        service.api.post(f"/warehouses/{each}/what-if", json=question).raise_for_status()
        waits_ms.append(round(1000 * (time.perf_counter() - start)))
    write_table(["", "Median, ms", "Slowest, ms"], [["What if, 30 days of fans", np.median(waits_ms), max(waits_ms)]])


def time_while_behind(service: Service, warehouses: Sequence[str]) -> None:
    """With new air for every warehouse, which the worker has not seen because it is frozen."""
    worker = service.worker()
    worker.suspend()
    try:
        for each in warehouses:
            last = service.api.get(f"/warehouses/{each}/air", params={"limit": 1}).json()["items"][0]
            reading = {name: last[name] for name in ("outside_temperature", "outside_humidity")}
            reading["time"] = datetime.now(UTC).isoformat(timespec="seconds")
            service.api.post(f"/warehouses/{each}/air", json=[reading]).raise_for_status()
        rows = [[path, *latencies_ms(service, [PREFIX + path], warehouses, 1, n)] for path, n in ASSESSING.items()]
    finally:
        worker.resume()  # fails if it was replaced meanwhile, in which case the figures would be too good
    write_table(["Every warehouse changed, one client", "Median, ms", "p99, ms"], rows)


def read_routes(service: Service) -> list[str]:
    paths = service.api.get("/openapi.json").json()["paths"]
    return [path for path, operations in paths.items() if "get" in operations and path != "/healthz"]


def latencies_ms(
    service: Service, routes: Sequence[str], warehouses: Sequence[str], clients: int, requests: int
) -> list[int]:
    """The median and the 99th percentile."""
    chance = random.Random(0)
    order = chance.sample(warehouses, len(warehouses))
    paths = [chance.choice(routes).format(warehouse_id=order[number % len(order)]) for number in range(requests)]

    gives_up = time.perf_counter() + PATIENCE_S * (1 if len(routes) == 1 else 3)

    def client(number: int) -> list[float]:
        connection, waits_s = http.client.HTTPConnection("127.0.0.1", service.port, timeout=120), []
        headers = {"Authorization": service.api.headers["Authorization"], "Accept-Encoding": "gzip"}
        for path in paths[number::clients]:
            start = time.perf_counter()
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            body = response.read()
            waits_s.append(time.perf_counter() - start)
            assert response.status == 200, (path, body)
            if time.perf_counter() > gives_up:
                break
        connection.close()
        return waits_s

    with ThreadPoolExecutor(clients) as pool:
        waits_s = np.concatenate(list(pool.map(client, range(clients))))
    return np.round(1000 * np.quantile(waits_s, [0.5, 0.99])).astype(int).tolist()
