"""A private PostgreSQL server, which tarn reaches through libpq and through ODBC."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from decimal import Decimal
from pathlib import Path
from typing import Any

USER, PASSWORD = "loader", "p@ss/w;rd} é'"


def programs() -> Path:
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = max(debian, default=shutil.which("initdb"))
    if not initdb:
        raise RuntimeError("PostgreSQL is not installed; scripts/setup test installs it")
    return Path(initdb).resolve().parent


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
        return port


class Postgres:
    """Its owner connects through a socket in its folder, and USER by TCP with a password."""

    def __init__(self) -> None:
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="tarn-pg-")), free_port()
        self.databases = 0
        # The server refuses to run as root.
        self.owner = "nobody" if os.geteuid() == 0 else None
        if self.owner:
            shutil.chown(self.folder, self.owner)
        options = ["-U", "postgres", "--auth-local=trust", "--auth-host=md5", "--no-sync"]
        subprocess.run(
            [programs() / "initdb", "-D", "data", "-E", "UTF8", "--locale=C.UTF-8", *options],
            cwd=self.folder,
            user=self.owner,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        self.start()
        self.run(f"CREATE USER {USER} PASSWORD $${PASSWORD}$$")

    def start(self) -> None:
        # Settings far from the usual ones show any reliance on them.
        settings = {
            "port": self.port,
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": self.folder,
            "fsync": "off",
            "password_encryption": "md5",
            "TimeZone": "Asia/Kathmandu",
            "DateStyle": "German",
            "standard_conforming_strings": "off",
        }
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [str(programs() / "postgres"), "-D", "data"]
                + [f"--{name}={value}" for name, value in settings.items()],
                cwd=self.folder,
                user=self.owner,
                stderr=log,
            )
        while subprocess.run([programs() / "pg_isready", "-q", *self.address]).returncode:
            if self.process.poll() is not None:
                raise RuntimeError((self.folder / "log").read_text())
            time.sleep(0.02)

    def stop(self) -> None:
        """At once, as in a crash."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    @property
    def address(self) -> list[str]:
        return ["-h", str(self.folder), "-p", str(self.port)]

    def psql(self, database: str, user: str) -> list[str | Path]:
        options = ["-XqAt", "-v", "ON_ERROR_STOP=1", "-U", user, "-d", database]
        return [programs() / "psql", *options, *self.address]

    def run(self, sql: str, database: str = "postgres", user: str = "postgres") -> str:
        settings = "SET client_encoding = UTF8; SET standard_conforming_strings = on;"
        done = subprocess.run(
            self.psql(database, user),
            input=f"{settings} SET TimeZone = UTC;\n{sql}",
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise AssertionError(done.stderr)
        return done.stdout.strip()

    def database(self, options: str = "") -> "Database":
        self.databases += 1
        name = f"db{self.databases}"
        self.run(f"CREATE DATABASE {name} OWNER {USER} STRATEGY file_copy {options}")
        return Database(self, name)


class Database:
    def __init__(self, server: Postgres, name: str) -> None:
        self.server, self.name = server, name
        self.url = f"postgresql://127.0.0.1:{server.port}/{name}"

    def run(self, sql: str) -> str:
        return self.server.run(sql, self.name, USER)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        """As `Lake.rows` gives them."""
        found: list[tuple[Any, ...]] = json.loads(
            self.run(f"SELECT coalesce(json_agg(q), '[]') FROM ({query}) q"),
            parse_float=Decimal,
            object_pairs_hook=lambda pairs: tuple(value for _, value in pairs),
        )
        return found

    def dsn(self, name: str, driver: str = "PostgreSQL Unicode") -> str:
        """A section of odbc.ini."""
        place = f"Servername=127.0.0.1\nPort={self.server.port}\nDatabase={self.name}"
        return f"[{name}]\nDriver={driver}\n{place}\nCommLog=0\n"
