import os

import pytest

from app.threads import limit_threads


@pytest.mark.parametrize(("cores", "threads"), [(1, "1"), (2, "1"), (4, "3"), (64, "4")])
def test_one_of_the_cores_that_we_may_use_is_left_to_others(monkeypatch, cores, threads):
    monkeypatch.setattr(os, "environ", {"NUMBA_NUM_THREADS": "7"})
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(cores)), raising=False)
    limit_threads()
    assert (os.environ["OMP_NUM_THREADS"], os.environ["NUMBA_NUM_THREADS"]) == (threads, "7")
