import asyncio

import pytest

from app.api import taking_turns


@pytest.mark.parametrize(("patience_s", "hangs", "most"), [(60, False, 2), (0.01, True, 6)])
def test_reads_take_turns_unless_those_before_them_hang(monkeypatch, patience_s, hangs, most):
    monkeypatch.setattr(taking_turns, "PATIENCE_S", patience_s)
    inside, crowds, all_inside = [], [], asyncio.Event()

    async def app(scope, receive, send):
        inside.append(scope)
        crowds.append(len(inside))
        if len(inside) == 6:
            all_inside.set()
        await (all_inside.wait() if hangs else asyncio.sleep(0))
        inside.pop()
        raise RuntimeError  # a failure passes the turn on too

    async def ask():
        door = taking_turns.TakingTurns(app)
        requests = (door({"method": "GET", "path": "/api/v1/x"}, None, None) for _ in range(6))
        await asyncio.wait_for(asyncio.gather(*requests, return_exceptions=True), 30)

    asyncio.run(ask())
    assert (len(crowds), max(crowds)) == (6, most)
