"""`granair serve` and `granair demo`."""

import signal
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import open_depot
from app.errors import GranairError
from app.loading import importing

if TYPE_CHECKING:
    from app.service.depot import Depot

REQUEST_GRACE_S = 3  # at a stop, for the requests under way
Port = Annotated[int | None, typer.Option(metavar="N", min=1, max=65535, help="By default 8000")]


def serve(
    host: Annotated[str | None, typer.Option(metavar="H", help="By default 127.0.0.1: this machine alone")] = None,
    port: Port = None,
) -> None:
    """Run the scheduler, the REST API and the dashboard until stopped."""
    depot = open_depot()
    _serve(depot, host or depot.settings.host, port or depot.settings.port)


def demo(port: Port = None) -> None:
    """Serve a simulated depot on this machine. It leaves nothing behind."""
    from app.service.admin.keys import create_key
    from app.service.demo.depot import demo_depot

    _unwind_on_signals()
    print("Simulating a depot ...", flush=True)
    with demo_depot() as depot:
        key = create_key(depot, "demo", "admin")
        port = port or depot.settings.port
        invitation = f"Open http://127.0.0.1:{port}/#key={key}\nThe same key works for the REST API."
        _serve(depot, "127.0.0.1", port, invitation)


def _unwind_on_signals() -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))


def _serve(depot: "Depot", host: str, port: int, *once_listening: str) -> None:
    import socket
    import threading
    import time

    with importing():
        import uvicorn

        from app.api.application import create_app
        from app.service.logging_setup import set_up_logging
        from app.service.worker.children import run_in_child
        from app.service.worker.processes import check_device, supervised_worker

    _unwind_on_signals()
    set_up_logging(depot.settings)
    if depot.settings.device not in ("auto", "cpu"):
        run_in_child(check_device, depot.settings)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise GranairError(f"cannot listen on {host} port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(create_app(depot), log_config=None, access_log=False))
    # In a thread that can be left behind, since the event loop outwaits a request that hangs on the store.
    serving = threading.Thread(target=server.run, args=([listener],), name="api", daemon=True)
    print(f"Serving on http://{host}:{port}", *once_listening, sep="\n", flush=True)
    serving.start()
    try:
        with supervised_worker(depot.settings):
            while serving.is_alive():
                time.sleep(0.5)
    finally:
        server.should_exit = True
        serving.join(REQUEST_GRACE_S)
    raise GranairError("the API has stopped; the log has the cause")
