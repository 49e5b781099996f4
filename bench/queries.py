"""Scans, joins and groupings of TPC-H's tables in both languages, beside DuckDB on tarn's files."""

import csv
import math
import subprocess
from pathlib import Path

import duckdb

from bench import tpch
from bench.findings import Finding
from bench.measure import BenchError, empty_folder, isolated, seconds_to_run
from bench.results import data_files
from bench.tarn import run_process

SCALE_FACTOR = 2
RUNS = 3
GOAL = 0.8

# For each, the U-SQL that gives @result, and DuckDB's query.
USQL = {
    "scan": (
        """@result = SELECT COUNT(*) AS n, SUM(l_partkey) AS parts, MAX(l_comment) AS last
                     FROM lineitem WHERE l_suppkey % 7 != 0 AND l_shipmode != "AIR";""",
        """SELECT count(*), sum(l_partkey), max(l_comment)
           FROM lineitem WHERE l_suppkey % 7 <> 0 AND l_shipmode <> 'AIR'""",
    ),
    "few-groups": (
        """@result = SELECT l_shipmode, l_returnflag, COUNT(*) AS n, SUM(l_linenumber) AS lines,
                         COUNT(DISTINCT l_suppkey) AS suppliers
                     FROM lineitem GROUP BY l_shipmode, l_returnflag;""",
        """SELECT l_shipmode, l_returnflag, count(*), sum(l_linenumber), count(DISTINCT l_suppkey)
           FROM lineitem GROUP BY ALL""",
    ),
    "many-groups": (
        """@pair = SELECT l_partkey, l_suppkey, COUNT(*) AS n FROM lineitem
                   GROUP BY l_partkey, l_suppkey;
           @result = SELECT n, COUNT(*) AS pairs FROM @pair GROUP BY n;""",
        """SELECT n, count(*)
           FROM (SELECT count(*) AS n FROM lineitem GROUP BY l_partkey, l_suppkey) GROUP BY n""",
    ),
    "joins": (
        """@result = SELECT c.c_mktsegment, o.o_orderpriority, COUNT(*) AS n,
                         MAX(l.l_partkey) AS last
                     FROM lineitem AS l JOIN orders AS o ON l.l_orderkey == o.o_orderkey
                         JOIN customer AS c ON o.o_custkey == c.c_custkey
                     GROUP BY c.c_mktsegment, o.o_orderpriority;""",
        """SELECT c_mktsegment, o_orderpriority, count(*), max(l_partkey)
           FROM lineitem JOIN orders ON l_orderkey = o_orderkey
               JOIN customer ON o_custkey = c_custkey GROUP BY ALL""",
    ),
    "anti-join": (
        """@result = SELECT c_nationkey, COUNT(*) AS n
                     FROM customer AS c ANTISEMIJOIN orders AS o ON c.c_custkey == o.o_custkey
                     GROUP BY c_nationkey;""",
        """SELECT c_nationkey, count(*) FROM customer ANTI JOIN orders ON c_custkey = o_custkey
           GROUP BY ALL""",
    ),
    "window": (
        """@ranked = SELECT o_clerk,
                         ROW_NUMBER() OVER (PARTITION BY o_custkey ORDER BY o_orderkey) AS n
                     FROM orders;
           @result = SELECT o_clerk, SUM(n) AS total FROM @ranked GROUP BY o_clerk;""",
        """SELECT o_clerk, sum(n) FROM (
               SELECT o_clerk, row_number() OVER (PARTITION BY o_custkey ORDER BY o_orderkey) AS n
               FROM orders) GROUP BY ALL""",
    ),
}
OUTPUT = 'OUTPUT @result TO "/result.csv" USING Outputters.Csv();'

Rows = list[list[str]]
Timed = tuple[float, Rows]


def time_duckdb(lake: Path, queries: list[str], collation: str) -> list[Timed]:
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    for table in (lake / "catalog/master/dbo").iterdir():
        scan = f"read_parquet({[str(file) for file in data_files(table)]})"
        columns = ", ".join(
            f"{name} {collation if kind == 'VARCHAR' else ''} AS {name}"
            for name, kind, *_ in connection.execute(f"DESCRIBE FROM {scan}").fetchall()
        )
        connection.execute(f"CREATE VIEW {table.name} AS SELECT {columns} FROM {scan}")

    def timed(query: str) -> Timed:
        rows = [list(map(str, row)) for row in connection.execute(query).fetchall()]
        runs = (seconds_to_run(lambda: connection.execute(query).fetchall()) for _ in range(RUNS))
        return min(runs), rows

    return [timed(query) for query in queries]


def command(binary: str, scripts: list[Path]) -> list[str]:
    return [binary, "run", *map(str, scripts), "--lake", str(scripts[0].parent)]


def time_alone(binary: str, script: Path) -> Timed:
    """With the start of a process, and of DuckDB in it."""
    run = command(binary, [script])
    printed = subprocess.run(run, capture_output=True, text=True, check=True).stdout
    if script.suffix == ".sql":
        lines = printed.splitlines()[1:]
    else:
        lines = script.with_name("result.csv").read_text().splitlines()
    return run_process(run).seconds, list(csv.reader(lines))


def same_value(own: str, peer: str) -> bool:
    """T-SQL cuts a quotient after six places, where DuckDB gives a double."""
    try:
        return math.isclose(float(own), float(peer), rel_tol=1e-14, abs_tol=1e-6)
    except ValueError:
        return own == peer


def require_equal(name: str, own: Rows, peer: Rows) -> None:
    cells = [[cell for row in sorted(rows) for cell in row] for rows in (own, peer)]
    if len(cells[0]) != len(cells[1]) or not all(map(same_value, *cells)):
        raise BenchError(f"{name} gives other rows than DuckDB")


def compare_scripts(name: str, binary: str, texts: dict[Path, str], peer: list[Timed]) -> Finding:
    for (script, text), (peer_seconds, peer_rows) in zip(texts.items(), peer, strict=True):
        script.write_text(text, encoding="utf-8")
        seconds, rows = time_alone(binary, script)
        require_equal(script.name, rows, peer_rows)
        print(f"  {script.name} alone: {seconds:.2f} s, DuckDB {peer_seconds:.2f} s")
    together = min(run_process(command(binary, list(texts))) for _ in range(RUNS))
    return Finding(name, together.seconds, "DuckDB", sum(seconds for seconds, _ in peer), GOAL)


def compare(binary: str, lake: Path, scale: float) -> list[Finding]:
    empty_folder(lake)
    run_process([binary, "sql", "--lake", str(lake), tpch.generate(lake, SCALE_FACTOR * scale)])

    texts = {lake / f"query-{n + 1}.sql": query for n, query in enumerate(tpch.QUERIES)}
    peer = isolated(time_duckdb, lake, list(map(tpch.for_duckdb, tpch.QUERIES)), "COLLATE NOCASE")
    tsql = compare_scripts("queries-tpch", binary, texts, peer)

    texts = {lake / f"{name}.usql": text + OUTPUT for name, (text, _) in USQL.items()}
    peer = isolated(time_duckdb, lake, [query for _, query in USQL.values()], "")
    return [tsql, compare_scripts("queries-usql", binary, texts, peer)]
