import socket
from contextlib import nullcontext

import pytest

from app.cli.hosting import serve
from app.errors import GranairError
from app.service import logging_setup
from app.service.demo import depot as demo


def test_the_demo_gives_no_link_unless_it_listens(depot, monkeypatch, capsys):
    """Or the link, with its key, would lead to whichever program has the port."""
    monkeypatch.setattr(demo, "demo_depot", lambda: nullcontext(depot))
    monkeypatch.setattr(serve, "_unwind_on_signals", lambda: None)
    monkeypatch.setattr(logging_setup, "set_up_logging", lambda _: None)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(GranairError, match="cannot listen"):
        serve.demo(taken.getsockname()[1])
    assert capsys.readouterr().out == "Simulating a depot ...\n"
