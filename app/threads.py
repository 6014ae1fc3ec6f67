"""How many threads the numerical libraries use. They read this when they load, and child processes inherit it."""

import os

MOST_THREADS = 4  # the networks are small, and a container may see more cores than it gets


def limit_threads() -> None:
    """Idle threads spin. When another program had one of two cores, that made a backtest some forty times slower."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = str(min(max(cores - 1, 1), MOST_THREADS))
    limits = {"OMP_NUM_THREADS": threads, "NUMBA_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": "1"}
    for name, value in (limits | {"GOMP_SPINCOUNT": "1000"}).items():
        os.environ.setdefault(name, value)
