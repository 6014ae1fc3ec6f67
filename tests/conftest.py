import os
import re
import shutil
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from app.threads import limit_threads
from tests.mysql_server import SERVERS, MariaDbServer, MySql57Server, MySqlServer

# Otherwise every test's own data folder would have the kernels compiled anew.
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".numba_cache"))
limit_threads()  # as the command does; Numba refuses a change once it has loaded

SLOW_FIXTURES = {"mysql_server", "mysql57_server", "mariadb_server", "any_server", "browser", "firefox", "card"}
SLOW_PATHS = re.compile(r"faults/|training|learning|uploads|demo/")  # below tests/
STARTS_PROCESSES = {"subprocess", "psutil", "running", "Service"}  # names that a test module imports to do so


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    """Marks as slow whatever needs MySQL, a browser, a GPU, real processes, training or generated examples."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if (
            parameters.get("store_kind") == "mysql"
            or SLOW_FIXTURES.intersection(item.fixturenames)
            or SLOW_PATHS.search(item.nodeid.split("::")[0])
            or getattr(item.obj, "is_hypothesis_test", False)
            or STARTS_PROCESSES.intersection(vars(item.module))
        ):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """No test sees the developer's settings or store."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("GRANAIR_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def mysql_server(tmp_path_factory):
    with closing(MySqlServer(tmp_path_factory.mktemp("mysql"))) as server:
        yield server


@pytest.fixture(scope="session")
def mysql57_server(tmp_path_factory):
    with closing(MySql57Server(tmp_path_factory.mktemp("mysql57"))) as server:
        yield server


@pytest.fixture(scope="session")
def mariadb_server(tmp_path_factory):
    with closing(MariaDbServer(tmp_path_factory.mktemp("mariadb"))) as server:
        yield server


@pytest.fixture(params=SERVERS)
def any_server(request):
    """A test that asks for this runs on each kind of server that a depot may have."""
    return request.getfixturevalue(f"{request.param}_server")


@pytest.fixture(scope="session")
def empty_data_folder(tmp_path_factory):
    """With a migrated store, since copying one is quicker than migrating one for each test."""
    from app.store.database import Store

    folder = tmp_path_factory.mktemp("empty")
    Store(f"sqlite:///{folder / 'granair.db'}").close()
    return folder


@pytest.fixture
def depot(request, own_folder, monkeypatch):
    """An empty depot on SQLite, which the `granair` and `api` fixtures share."""
    from app.service.depot import Depot

    if "store_kind" in request.fixturenames and request.getfixturevalue("store_kind") == "mysql":
        server = request.getfixturevalue("mysql_server")
        monkeypatch.setenv("GRANAIR_DATABASE_URL", server.url(server.new_database()))
    else:
        shutil.copytree(request.getfixturevalue("empty_data_folder"), "granair-data")
    depot = Depot.open()
    yield depot
    depot.store.close()


@pytest.fixture(params=["sqlite", "mysql"])
def store_kind(request):
    """A test that asks for this runs with `depot` on each kind of store."""
    return request.param


@pytest.fixture
def granair(monkeypatch, capsys):
    """Runs the command in this process and returns what it printed, or with `fails` its error message."""
    from app.cli.main import main

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["granair", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed, code = capsys.readouterr(), stopped.value.code
        assert bool(code) == fails, (code, printed)
        return f"{printed.err}{code}" if fails else printed.out

    return run


@pytest.fixture
def api(depot):
    """`api(role)` is a client whose paths start below /api/v1; `api(None)` has no key."""
    from fastapi.testclient import TestClient

    from app.api.application import create_app
    from app.store.operations.keys import create_key

    app, clients = create_app(depot), {}

    def client(role="admin"):
        if role not in clients:
            clients[role] = TestClient(app, base_url="http://testserver/api/v1")
            if role:
                with depot.store.write() as connection:
                    clients[role].headers["Authorization"] = f"Bearer {create_key(connection, role, role)}"
        return clients[role]

    return client


@pytest.fixture
def networks(depot):
    from app.service.models.networks import Networks

    return Networks(depot)


@pytest.fixture
def advise(depot, networks):
    """Forecasts and advises every warehouse, by default now."""
    from app.service.jobs.run_once import run_live

    def run(now=None):
        assert not run_live(depot, networks, depot.warehouses(), now or datetime.now(UTC)).failures

    return run
