"""Opening the store, its transactions and its locks."""

import hashlib
import json
import re
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import pymysql
import sqlalchemy as sa
from filelock import FileLock, Timeout

from app.errors import ConflictError, InputError, UnavailableError
from app.wording.messages import Message

TIMEOUT_S = 60
MIGRATION_WAIT_S = 600
# MySQL would keep the session and the locks of a machine that lost power for eight hours. These count in timeouts.
SESSION_LIFE = 10
LOCK_LIFE = 2  # a holder that is cut off knows it after one
TURN_S = 0.4
PAUSE_S = 0.12  # a writer that waits for SQLite tries again every 0.1 s; MySQL keeps a queue
OPEN_CONNECTIONS = 20  # any more are closed after each use
JOINED_TEXT_BYTES = 2**30  # MySQL would cut the text of GROUP_CONCAT at 1,024
WAL_BYTES = 4_000_000  # a longer log is copied into the file, and then shrinks back to this
OLDEST_MYSQL = (8, 0, 17)  # the first with the tables' collation


class Store:
    """SQLite or MySQL, migrated to this release when opened."""

    def __init__(self, url: str, timeout_s: int = TIMEOUT_S, *, scratch: bool = False) -> None:
        """A scratch store is a SQLite file that no other process knows of, and that a crash may take with it."""
        self.engine = _create_engine(url, timeout_s, scratch)
        weakref.finalize(self, self.engine.dispose)  # also at the exit, so that SQLite leaves no log behind
        self._timeout_s = timeout_s
        self._file = Path(self.engine.url.database or "").resolve() if self.engine.name == "sqlite" else None
        self._migrate()

    def __str__(self) -> str:
        return self.engine.url.render_as_string(hide_password=True)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """One consistent snapshot."""
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, *, wait: bool = True) -> Iterator[sa.Connection]:
        """All or nothing. Compute before entering: on SQLite other writers wait meanwhile.

        Without `wait`, the store counts as unavailable while another writer is in the way.
        """
        with self._writer() as connection:
            if not wait:
                _set_up_apart(connection, "PRAGMA busy_timeout = 0", "SET SESSION innodb_lock_wait_timeout = 1")
            with connection.begin():
                yield connection
        self._checkpoint()

    @contextmanager
    def write_in_turns(self, *, keep: bool = True, foreign_keys: bool = True) -> Iterator[Callable[[], sa.Connection]]:
        """For long work in small steps. Yields what to call before each step, which now and then lets others write.

        Each turn is a transaction of its own. Without `keep`, each is rolled back.
        """
        with self._writer() as connection:
            began, is_sqlite = time.monotonic(), self.engine.name == "sqlite"

            def end_turn() -> None:
                connection.commit() if keep else connection.rollback()
                self._checkpoint()
                time.sleep(PAUSE_S if is_sqlite else 0)

            def turn() -> sa.Connection:
                nonlocal began
                if time.monotonic() - began > TURN_S:
                    end_turn()
                    began = time.monotonic()
                return connection

            if not foreign_keys:
                _set_up_apart(connection, "PRAGMA foreign_keys = OFF", "SET SESSION foreign_key_checks = 0")
            yield turn
            end_turn()

    @contextmanager
    def lock(self, name: str, wait_s: int = 0) -> Iterator[Callable[[], bool]]:
        """Held by one process a store, and freed when that dies. Yields a test of whether it is still held."""
        taken = ConflictError(
            Message(
                "lock_taken",
                "another Granair process holds the {lock} lock of {store}; stop it first",
                lock=name,
                store=str(self),
            )
        )
        if self.engine.name == "sqlite":
            try:
                held = FileLock(f"{self.engine.url.database}.{name}.lock").acquire(timeout=wait_s)
            except Timeout:
                raise taken from None
            with held:
                yield lambda: True
            return
        label = hashlib.sha256(f"granair {self.engine.url.database} {name}".encode()).hexdigest()
        with self._explained(), self.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            if not any(
                connection.scalar(sa.select(sa.func.get_lock(label, min(wait_s, 1)))) for _ in range(wait_s + 1)
            ):
                raise taken
            released, is_ours = threading.Event(), sa.select(sa.func.is_used_lock(label) == sa.func.connection_id())

            def hold() -> None:
                with suppress(sa.exc.DBAPIError):
                    connection.exec_driver_sql(f"SET SESSION wait_timeout = {LOCK_LIFE * self._timeout_s}")
                    while not released.wait(0.5) and connection.scalar(is_ours):
                        pass

            holder = threading.Thread(target=hold, name=f"{name} lock", daemon=True)
            holder.start()
            try:
                yield holder.is_alive
            finally:
                released.set()
                holder.join()
                connection.invalidate()  # closing the session frees the lock, whatever state it is in

    def close(self) -> None:
        self.engine.dispose()

    def _checkpoint(self) -> None:
        """Copies SQLite's log into its file once it is long, while no one can write.

        SQLite's own checkpoints let others write meanwhile. Before 3.51.3, a write that restarts the log just as
        a checkpoint begins can corrupt the file: https://sqlite.org/wal.html#walresetbug
        """
        with suppress(FileNotFoundError, sqlite3.OperationalError):  # no log; or a writer, which will do this itself
            if self._file and Path(f"{self._file}-wal").stat().st_size > WAL_BYTES:
                connect = partial(sqlite3.connect, self._file, timeout=0, isolation_level=None)
                with closing(connect()) as guard, closing(connect()) as copier:
                    guard.execute("BEGIN IMMEDIATE")
                    copier.executescript("PRAGMA synchronous = FULL; PRAGMA wal_checkpoint(PASSIVE)")

    @contextmanager
    def _writer(self) -> Iterator[sa.Connection]:
        with self._explained(), self.engine.connect() as connection:
            if self.engine.name == "mysql":  # after waiting for a row lock, see what its holder wrote
                connection.execution_options(isolation_level="READ COMMITTED")
            yield connection.execution_options(writing=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.IntegrityError, sa.exc.ProgrammingError, sa.exc.DataError):
            raise
        except sa.exc.DBAPIError as error:
            raise UnavailableError(f"the store {self} cannot be used: {error.orig}") from error

    def _migrate(self) -> None:
        """Alembic is slow to load, so it is only called when there is work. Migrations are named after their format."""
        scripts = files("app.migrations")
        known = sorted(script.name[:4] for script in (scripts / "versions").iterdir() if script.name[:4].isdigit())
        with self.read() as connection:
            is_new = not sa.inspect(connection).has_table("alembic_version")
            current = None if is_new else connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if current == known[-1]:
            return
        if current and current not in known:
            raise InputError(f"the store {self} was written by a newer Granair (format {current}); upgrade Granair")
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(scripts).replace("%", "%%"))
        with self.lock("migration", MIGRATION_WAIT_S), self.write() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _set_up_apart(connection: sa.Connection, for_sqlite: str, for_mysql: str) -> None:
    """It then never goes back into the pool. SQLite would ignore the statement within a transaction."""
    connection.detach()
    connection.connection.cursor().execute(for_sqlite if connection.dialect.name == "sqlite" else for_mysql)


def _create_engine(text: str, timeout_s: int, scratch: bool) -> sa.Engine:
    expected = "database_url must be sqlite:///FILE or mysql://USER:PASSWORD@HOST:PORT/DATABASE"
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError(expected) from None
    if url.get_backend_name() not in ("sqlite", "mysql") or not url.database or url.database == ":memory:":
        raise InputError(expected)
    if url.get_backend_name() == "mysql" and "@" in f"{url.host}{url.database}{url.query}":  # the rest of a password
        raise InputError("database_url has an @ in its password; write it as %40")
    create = partial(
        sa.create_engine,
        json_serializer=partial(json.dumps, allow_nan=False),
        hide_parameters=True,
        pool_size=OPEN_CONNECTIONS,
        max_overflow=-1,
    )
    if url.get_backend_name() == "mysql":
        timeouts = {"connect_timeout": 5, "read_timeout": timeout_s, "write_timeout": timeout_s}
        limits = f"wait_timeout = {SESSION_LIFE * timeout_s}, group_concat_max_len = {JOINED_TEXT_BYTES}"
        session = {"init_command": f"SET SESSION {limits}"}
        engine = create(url.set(drivername="mysql+pymysql"), pool_pre_ping=True, connect_args=timeouts | session)
        sa.event.listen(engine, "do_connect", _connect_to_new_mysql)
        return engine
    Path(url.database).parent.mkdir(parents=True, exist_ok=True)
    engine = create(url, connect_args={"timeout": timeout_s, "isolation_level": None})

    @sa.event.listens_for(engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        journal, sync = ("MEMORY", "OFF") if scratch else ("WAL", "FULL")
        connection.executescript(
            f"PRAGMA journal_mode = {journal}; PRAGMA synchronous = {sync}; PRAGMA foreign_keys = ON"
        )
        connection.execute(f"PRAGMA journal_size_limit = {WAL_BYTES}")
        connection.execute("PRAGMA wal_autocheckpoint = 0")  # see Store._checkpoint

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A deferred transaction that later writes fails at once if another wrote meanwhile, instead of waiting.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN")

    return engine


def _connect_to_new_mysql(_dialect: object, _record: object, _positional: object, options: dict[str, Any]) -> Any:
    connection = pymysql.connect(**options, defer_connect=True)
    try:
        connection.connect()
    finally:  # the server names its version first, so an old one is recognised even if its TLS then fails
        version = getattr(connection, "server_version", "").removeprefix("5.5.5-")  # MariaDB's disguise
        if "MariaDB" in version or () < tuple(map(int, re.findall(r"\d+", version)[:3])) < OLDEST_MYSQL:
            connection.close()
            raise InputError(
                f"database_url names a server of version {version}, but Granair's own store needs MySQL "
                f"{'.'.join(map(str, OLDEST_MYSQL))} or later. Leave database_url out to keep the store in SQLite; "
                "the depot's tables can still be read from this server, as sources"
            )
    return connection
