"""`tarn serve`: a large result beside PostgreSQL's, and a lookup by key."""

import importlib
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import duckdb

from bench.findings import Finding, within
from bench.measure import BenchError, empty_folder, seconds_to_run

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from lake import Lake  # noqa: E402
from postgres import PASSWORD, USER, Postgres, programs  # noqa: E402
from server import Server  # noqa: E402

ROWS = 10_000_000
RUNS = 3
GOAL = 2
LOOKUPS = 500
LOOKUP_GOAL_MS = 10

COLUMNS = """id bigint NOT NULL, sold date, item varchar(20), units int, price decimal(12, 2),
    weight float"""
GENERATE = """
COPY (SELECT i, DATE '2024-01-01' + (n % 700)::INTEGER, 'item ' || n % 99991, nullif(n % 50, 7),
             (n % 1000000 / 100)::DECIMAL(12, 2), n % 100003 / 7
      FROM (SELECT i, hash(i) AS n FROM range({rows}) AS numbers (i)))
TO '{path}' (HEADER false)
"""
LOAD = f"""
CREATE TABLE sales ({COLUMNS})
WITH (DISTRIBUTION = HASH(id), CLUSTERED COLUMNSTORE INDEX ORDER (id));
COPY INTO sales FROM '/sales.csv'
"""
QUERY = "SELECT * FROM sales"


def time_client(command: Sequence[str | Path], output: Path) -> float:
    def run() -> None:
        with output.open("w") as printed:
            environment = {**os.environ, "PGPASSWORD": PASSWORD, "LC_ALL": "C.UTF-8"}
            subprocess.run(command, stdout=printed, env=environment, check=True)

    return min(seconds_to_run(run) for _ in range(RUNS))


def time_postgres(source: Path, rows: int) -> float:
    """psql writes to a file, and fetches over TCP as tarn's clients do."""
    output = source.with_name("psql.txt")
    with closing(Postgres()) as server:
        database = server.database()
        database.run(f"CREATE TABLE sales ({COLUMNS});\n\\copy sales FROM '{source}' CSV\nVACUUM")
        psql = programs() / "psql"
        seconds = time_client([psql, "-XAt", "-U", USER, database.url, "-c", QUERY], output)
    with output.open("rb") as printed:
        if sum(1 for _ in printed) != rows:
            raise BenchError("psql got another number of rows")
    return seconds


def time_freebcp(server: Server, form: str, rows: int) -> float:
    folder = server.lake.folder
    login = ["-S", f"{server.host}:{server.port}", "-U", server.user, "-P", server.password]
    copy = ["freebcp", QUERY, "queryout", str(folder / "rows"), form, "-A", "32767", *login]
    seconds = time_client(copy, folder / "freebcp.txt")
    if f"\n{rows} rows copied" not in (folder / "freebcp.txt").read_text():
        raise BenchError("freebcp got another number of rows")
    return seconds


def time_lookups(server: Server, rows: int) -> list[float]:
    """Milliseconds for each, through Microsoft's ODBC driver and TLS."""
    driver = importlib.import_module("mssql_python")  # The other workloads run without it.
    place = f"Server={server.host},{server.port};TrustServerCertificate=yes"
    login = f"UID={server.user};PWD={server.password}"
    times = []
    with closing(driver.connect(f"{place};{login}", autocommit=True)) as connection:
        cursor = connection.cursor()
        for key in random.Random(1).choices(range(rows), k=LOOKUPS):
            start = time.perf_counter()
            found = cursor.execute(f"{QUERY} WHERE id = ?", key).fetchall()
            times.append((time.perf_counter() - start) * 1000)
            if [row[0] for row in found] != [key]:
                raise BenchError(f"the lookup of {key} found {found}")
    return times


def compare(binary: str, folder: Path, scale: float) -> list[Finding]:
    rows = int(ROWS * scale)
    empty_folder(folder)
    lake = Lake(Path(binary).absolute(), folder.absolute())
    source = lake.file("/sales.csv")
    duckdb.execute(GENERATE.format(rows=rows, path=source))
    lake.run("sql", LOAD)
    peer = time_postgres(source, rows)
    with Server(lake) as server:
        before = server.processor_seconds()
        native = time_freebcp(server, "-n", rows)
        own = (server.processor_seconds() - before) / RUNS
        print(f"  the server takes {own:.2f} s of processor time")
        print(f"  freebcp making text of the rows: {time_freebcp(server, '-c', rows):.2f} s")
        times = time_lookups(server, rows)
    print(f"  a lookup's 99th percentile: {statistics.quantiles(times, n=100)[-1]:.2f} ms")
    return [
        Finding("serve-rows", native, "PostgreSQL", peer, GOAL),
        within("serve-lookup", statistics.median(times) / 1000, LOOKUP_GOAL_MS / 1000),
    ]
