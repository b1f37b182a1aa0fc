"""A real PostgreSQL, on a free loopback port, that is thrown away afterwards."""

import os
import secrets
import shutil
import socket
import subprocess
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.conftest import unavailable


class Postgres:
    def __init__(self, port, password):
        self.port, self.password = port, password
        self._numbers = count(1)
        self.start = self.stop = None

    def url(self, database):
        return f"postgresql://tholos:{self.password}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self, options=""):
        name = f"store{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_postgres():
    debians = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    if not (
        initdb := shutil.which("initdb", path=os.pathsep.join([*debians, *os.get_exec_path()]))
    ):
        unavailable("PostgreSQL is not installed: initdb is not on the PATH.")
    control, server = Path(initdb).with_name("pg_ctl"), Postgres(free_port(), secrets.token_hex(8))
    with TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if user:
            shutil.chown(folder, user)
        run = partial(subprocess.run, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        Path(folder, "password").write_text(server.password)
        login = ["--username=tholos", "--pwfile=password", "--auth=password"]
        run([initdb, "data", *login, "--encoding=UTF8", "--locale=C", "--no-sync"])
        options = f"-h 127.0.0.1 -p {server.port} -k '' -c fsync=off -c autovacuum=off"
        server.start = partial(run, [control, "start", "-D", "data", "-l", "log", "-o", options])
        server.stop = partial(run, [control, "stop", "-D", "data", "-m", "immediate"])
        server.start()
        try:
            yield server
        finally:
            server.stop()
