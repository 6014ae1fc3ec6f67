"""A real mysqld of the tests' own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import time
import uuid
from contextlib import contextmanager

import pymysql
import pytest


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_for(condition, what, timeout_s=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value


class MySqlServer:
    def __init__(self, folder):
        program = shutil.which("mysqld")
        if program is None:
            (pytest.fail if os.environ.get("REQUIRE_MYSQL") else pytest.skip)("no mysqld on PATH")
        self.port = free_port()
        self.command = [program, "--no-defaults", f"--datadir={folder / 'data'}", f"--log-error={folder / 'error.log'}"]
        self.command += ["--innodb-redo-log-capacity=32M", "--skip-log-bin", "--performance-schema=OFF"]
        self.command += ["--user=root"] if os.geteuid() == 0 else []
        subprocess.run([*self.command, "--initialize-insecure"], check=True)
        self.command += ["--bind-address=127.0.0.1", f"--port={self.port}", "--socket=mysql.sock", "--mysqlx=OFF"]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command)
        wait_for(self._answers, "mysqld")

    def stop(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def hung(self):
        """It takes connections and answers none."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            os.waitpid(self.process.pid, os.WUNTRACED)
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def connect(self, database=None, **options):
        return pymysql.connect(
            host="127.0.0.1", port=self.port, user="root", database=database, autocommit=True, **options
        )

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with self.connect() as connection:
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return name

    def url(self, database):
        return f"mysql://root@127.0.0.1:{self.port}/{database}"

    def _answers(self):
        assert self.process.poll() is None, "mysqld has stopped; see its error.log"
        try:
            self.connect().close()
        except pymysql.OperationalError:
            return False
        return True
