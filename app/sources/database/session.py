"""A connection to a depot's MySQL or MariaDB that cannot write, and leaves no query running behind it."""

import re
import secrets
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from typing import Any

import pymysql

from app.errors import UnavailableError
from app.sources.database.settings import SourceSettings
from app.wording.messages import Message

CONNECT_TIMEOUT_S = 10
_LEGACY_SERVER_CONNECT = 4  # for servers without secure renegotiation; the ssl module names it from Python 3.12 on
_MARK = re.compile(r"/\* granair \w+, at most (\d+) s \*/")  # leads each query, so that it can be found and stopped


class SlowQueryError(UnavailableError):
    """The server is there, but a query took it longer than `timeout_s`."""


class Session:
    def __init__(self, connection: "pymysql.Connection[Any]", source: SourceSettings) -> None:
        self._connection, self._source = connection, source
        self._mark = f"/* granair {secrets.token_hex(8)}, at most {source.timeout_s} s */"
        # A server skips the comments that are meant for a later version, or for the other make.
        connection.query("/*!50605 SET SESSION TRANSACTION READ ONLY */")
        connection.query(
            f"SET SESSION net_write_timeout = {source.timeout_s}"
            f" /*!50708 , max_execution_time = {source.timeout_s * 1000} */"
            f" /*M!100101 , max_statement_time = {source.timeout_s} */"
            " /*!80003 , information_schema_stats_expiry = 0 */"
        )
        self._stop_abandoned_queries(connection)

    def ask(self, query: str) -> Iterator[list[Any]]:
        """Each cell is text or None."""
        with self._cursor(query) as cursor:
            return map(_decoded, cursor.fetchall())

    def columns(self, query: str) -> list[tuple[str, int]]:
        """Their names and types."""
        with self._cursor(query) as cursor:
            return [column[:2] for column in cursor.description]

    def rows_read(self) -> int:
        """By the server, for this session so far. Unlike EXPLAIN, this needs no right to see inside a view."""
        try:
            return sum(int(count) for _, count in self.ask("SHOW SESSION STATUS LIKE 'Handler_read%'"))
        except pymysql.ProgrammingError:  # a 5.7 that was upgraded without mysql_upgrade lacks the table behind it
            return 0

    def last_change(self, table: str, *, must_be_sure: bool) -> str | None:
        """Text that differs after any change to the table, or None if the server cannot tell."""
        name = self._connection.cursor().mogrify("%s", [table])
        # Windows does not renew the time of a file that is open, and a second change may share the present second.
        # MariaDB notes when a transaction began, so one that commits later may leave the note as it is.
        found = self.ask(
            "SELECT CONCAT(UNIX_TIMESTAMP(create_time), ' ', UNIX_TIMESTAMP(update_time))"
            f" FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = {name}"
            " AND (engine = 'InnoDB' OR engine = 'MyISAM' AND @@version_compile_os NOT LIKE 'Win%')"
            " AND update_time < NOW() - INTERVAL 1 SECOND"
            + " /*M! AND (engine = 'MyISAM' OR update_time < NOW() - INTERVAL 1 HOUR) */"
            * must_be_sure
        )
        stamps: list[str | None] = [stamp for (stamp,) in found]
        return stamps[0] if len(stamps) == 1 else None

    def show_times_at(self, offset: str) -> timedelta:
        """Sets the zone in which TIMESTAMPs are shown, such as +08:00. Returns how far that moves them."""
        ((before,),) = self.ask(minutes_from_utc := "SELECT TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), NOW())")
        self._connection.query(f"SET SESSION time_zone = '{offset}'")
        ((after,),) = self.ask(minutes_from_utc)
        return timedelta(minutes=int(after) - int(before))

    @contextmanager
    def _cursor(self, query: str) -> Iterator[pymysql.cursors.Cursor]:
        cursor, started = self._connection.cursor(), time.monotonic()
        try:
            cursor.execute(f"{self._mark} {query}")
        except (pymysql.OperationalError, KeyboardInterrupt) as error:
            is_slow = time.monotonic() - started > 0.9 * self._source.timeout_s
            if (is_slow or not self._connection.open) and self._stop_from_outside() and is_slow:
                raise SlowQueryError(
                    Message(
                        "query_timed_out",
                        "a query timed out after {timeout_s} s, and was stopped; "
                        "index the time column, or raise timeout_s",
                        timeout_s=self._source.timeout_s,
                    ).at(_address(self._source))
                ) from error
            raise
        yield cursor

    def _stop_from_outside(self) -> bool:
        """Whether the server could be told. Before MySQL 5.7 and MariaDB 10.1 it would never stop by itself."""
        with suppress(pymysql.MySQLError, UnavailableError):
            with closing(_connect(self._source, min(self._source.timeout_s, CONNECT_TIMEOUT_S))) as second:
                self._stop_abandoned_queries(second)
            return True
        return False

    def _stop_abandoned_queries(self, connection: "pymysql.Connection[Any]") -> None:
        """This session's own, and overdue ones of a Granair that was killed. An account may always stop its own."""
        cursor = connection.cursor()
        cursor.execute("SHOW PROCESSLIST")
        for thread, user, _, _, _, running_s, _, query, *_ in map(_decoded, cursor.fetchall()):
            mark = _MARK.match(query or "")
            if mark and user == self._source.user and (mark[0] == self._mark or int(running_s) > int(mark[1])):
                with suppress(pymysql.MySQLError):  # it has just ended
                    connection.query(f"KILL {int(thread)}")


@contextmanager
def open_session(source: SourceSettings) -> Iterator[Session]:
    try:
        with closing(_connect(source, source.timeout_s)) as connection:
            yield Session(connection, source)
    except pymysql.MySQLError as error:
        said = " ".join(map(str, error.args))
        cause = (
            Message("mysql_failed", "{said}", said=said)
            if said
            else Message("connection_lost", "the connection was lost")
        )
        raise UnavailableError(cause.at(_address(source))) from None


def _connect(source: SourceSettings, timeout_s: int) -> "pymysql.Connection[Any]":
    try:
        return pymysql.connect(
            host=source.host,
            port=source.port,
            user=source.user,
            password=source.password.get_secret_value().encode(),
            database=source.database,
            charset="utf8mb4",
            use_unicode=False,  # with no converters either: bytes, so that no one cell can spoil an answer
            conv={},
            autocommit=True,
            connect_timeout=min(timeout_s, CONNECT_TIMEOUT_S),
            read_timeout=timeout_s,
            write_timeout=timeout_s,
            ssl=_tls_context(source.tls == "old") if source.tls in ("required", "old") else None,
            ssl_disabled=source.tls == "off",
        )
    except pymysql.OperationalError as error:
        if isinstance(cause := getattr(error, "original_exception", None), ssl.SSLError):
            old = Message("for_old_tls", "{option} for TLS 1.0 and 1.1, or ", option=source.hint("tls", "old"))
            raise UnavailableError(
                Message(
                    "no_tls",
                    "no TLS could be agreed ({cause}). If the server is old and the network is trusted, set {old}{off}",
                    cause=cause.reason,
                    old="" if source.tls == "old" else old,
                    off=source.hint("tls", "off"),
                ).at(_address(source))
            ) from None
        raise


def _tls_context(allows_old: bool) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # such servers sign their own certificates
    if allows_old:
        context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
        context.options |= _LEGACY_SERVER_CONNECT
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
    return context


def _address(source: SourceSettings) -> Message:
    return Message("mysql_at", "MySQL at {host}:{port}", host=source.host, port=source.port)


def _decoded(row: tuple[bytes | None, ...]) -> list[Any]:
    return [None if cell is None else cell.decode(errors="replace") for cell in row]
