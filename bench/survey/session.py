"""A lake with both engines open on it, where work is timed and checked."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from bench.measure import BenchError, empty_folder
from bench.survey.interfaces import Interface, Lake
from bench.survey.probe import LAKE, TSQL, Check, Work
from bench.survey.sample import TARN

WARM_UP = "SELECT COUNT(*) FROM (VALUES (1), (2)) AS a (n) JOIN (VALUES (1)) AS b (n) ON a.n = b.n"
TOLERANCES = {"DOUBLE": 1e-9, "FLOAT": 1e-6}


@dataclass(frozen=True)
class Settings:
    interface: type[Interface]
    threads: int
    wall: bool  # Times are elapsed, and not the processor's.


class Session:
    def __init__(self, folder: Path, work: Work, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        empty_folder(folder)
        self.lake = Lake(Path(os.environ[TARN]), folder.absolute())
        for input in work.inputs:
            shutil.copytree(input(), self.lake.path, copy_function=os.link, dirs_exist_ok=True)
        self.tarn = settings.interface(self.lake, settings.threads, work.memory_mb)
        self.peer = self.connect()
        self.peer.execute(self.placed(work.peer_setup))
        self.tarn.run(TSQL, f"{work.setup}\n{WARM_UP}")

    def connect(self) -> duckdb.DuckDBPyConnection:
        peer = duckdb.connect(config={"threads": self.settings.threads})
        peer.execute(
            "SET enable_progress_bar = false; SET TimeZone = 'UTC';"
            f"SET preserve_insertion_order = false; SET temp_directory = '{self.folder}/spill';"
        )
        return peer

    def close(self) -> None:
        self.tarn.close()
        self.peer.close()
        shutil.rmtree(self.folder)

    def placed(self, statements: str) -> str:
        return statements.replace(LAKE, str(self.lake.path))

    def seconds(self, clock: Callable[[], float], action: Callable[[], None]) -> float:
        clock = time.perf_counter if self.settings.wall else clock
        start = clock()
        action()
        return clock() - start

    def time_tarn(self, dialect: str, work: Work) -> float:
        return self.seconds(
            self.tarn.processor_seconds, lambda: self.tarn.run(dialect, work.script, work.fetches)
        )

    def time_peer(self, work: Work) -> float:
        def run() -> None:
            statements = self.placed(work.peer)
            if self.tarn.starts_engine and work.fetches:
                statements = f"COPY ({statements}) TO '/dev/null' (USE_TMP_FILE false)"
            rows = self.peer.sql(statements)
            for _ in rows.to_arrow_reader() if rows is not None else ():
                pass

        def start() -> None:
            subprocess.run([self.lake.tarn.with_name("duckdb-start")], check=True)

        seconds = self.seconds(time.process_time, run)
        if self.tarn.starts_engine:
            seconds += self.seconds(self.tarn.processor_seconds, start)
        return seconds

    def check(self, dialect: str, check: Check) -> None:
        if check.script:
            shutil.rmtree(self.lake.file("result"), ignore_errors=True)
            self.tarn.run(dialect, check.script)
        if difference := first_difference(
            self.peer, self.placed(check.actual), self.placed(check.expected)
        ):
            raise BenchError(f"tarn's and DuckDB's results differ: {difference}")


def first_difference(peer: duckdb.DuckDBPyConnection, actual: str, expected: str) -> object:
    """Sorts the rows of both, in the expected types, and compares them side by side."""
    types = [str(type) for type in peer.sql(expected).types]
    names = ", ".join(f"c{n}" for n in range(len(types)))
    typed = ", ".join(f"c{n}::{type} AS c{n}" for n, type in enumerate(types))
    sides = (
        f"(SELECT true AS there, {typed} FROM ({query}) AS rows ({names}) ORDER BY ALL) AS {side}"
        for side, query in (("a", actual), ("e", expected))
    )
    tests = (
        f"a.c{n} IS DISTINCT FROM e.c{n}"
        + (
            f" AND (abs(a.c{n} - e.c{n}) <= {TOLERANCES[type]} * abs(e.c{n})) IS NOT TRUE"
            if type in TOLERANCES
            else ""
        )
        for n, type in enumerate(types)
    )
    peer.execute("SET preserve_insertion_order = true")
    difference = peer.execute(
        f"SELECT left(a::VARCHAR, 200), left(e::VARCHAR, 200)"
        f" FROM {' POSITIONAL JOIN '.join(sides)}"
        f" WHERE a.there IS NULL OR e.there IS NULL OR {' OR '.join(tests)} LIMIT 1"
    ).fetchone()
    peer.execute("SET preserve_insertion_order = false")
    return difference
