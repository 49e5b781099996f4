"""One large file of JSON, with every column summed up, beside DuckDB's and Polars' readers."""

import json
import random
from collections.abc import Callable
from pathlib import Path

import duckdb
import polars as pl

from bench.findings import Finding, against_fastest
from bench.measure import BenchError, empty_folder, isolated, seconds_to_run
from bench.tarn import run_process

ROWS = 2_000_000
RUNS = 3
GOAL = 2

EXTRACTOR = """
@event = EXTRACT id long, at DateTime, kind string, page string, units int, price double, paid bool
         FROM "/events.json" USING new JsonExtractor();
@total = SELECT kind, SUM(paid ? units : 0) AS units, MAX(id) AS last, MAX(at).Value.Year AS year,
                (long?) MAX(price) AS dearest, MIN(page) AS page
         FROM @event GROUP BY kind;
OUTPUT @total TO "/tarn.csv" USING Outputters.Csv(quoting: false);
"""
READ_JSON = """
SELECT kind, sum(if(paid, units, 0)), max(id), year(max("at")), trunc(max(price))::BIGINT, min(page)
FROM read_json(?, format = 'newline_delimited',
               columns = {id: BIGINT, "at": TIMESTAMP, kind: VARCHAR, page: VARCHAR,
                          units: INTEGER, price: DOUBLE, paid: BOOLEAN})
GROUP BY kind
"""

TUPLE = """
@line = EXTRACT line string FROM "/events.json" USING Extractors.Tsv(quoting: false);
@kind = SELECT JsonFunctions.JsonTuple(line)["kind"] AS kind FROM @line;
OUTPUT (SELECT kind, COUNT(*) AS n FROM @kind GROUP BY kind)
TO "/tarn.csv" USING Outputters.Csv(quoting: false);
"""
JSON_EXTRACT = """
SELECT line ->> 'kind', count(*)
FROM read_csv(?, auto_detect = false, delim = '\t', quote = '', columns = {line: VARCHAR})
GROUP BY ALL
"""

Rows = list[tuple[object, ...]]
Peer = Callable[[Path], Rows]


def generate(path: Path, rows: int) -> None:
    numbers = random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        for n in (numbers.getrandbits(40) for _ in range(rows)):
            event = {
                "id": n,
                "at": f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}T{n % 23:02}:{n % 59:02}:{n % 53:02}",
                "kind": f"kind {n % 37}",
                "page": f"https://shop.example/aisle/{n % 211}/item/{n % 99_991}",
                "client": {"name": f'café "{n % 1009}"', "screen": [n % 1920, n % 1080]},
                "units": n % 50,
                "price": n % 100_000 / 100,
                "paid": n % 3 == 0,
            }
            file.write(json.dumps(event, ensure_ascii=False, separators=(",", ":")) + "\n")


def extract_with_duckdb(path: Path) -> Rows:
    return duckdb.execute(READ_JSON, [str(path)]).fetchall()


def look_up_with_duckdb(path: Path) -> Rows:
    return duckdb.execute(JSON_EXTRACT, [str(path)]).fetchall()


def extract_with_polars(path: Path) -> Rows:
    schema = {"id": pl.Int64, "at": pl.Datetime, "kind": pl.String, "page": pl.String}
    schema |= {"units": pl.Int32, "price": pl.Float64, "paid": pl.Boolean}
    totals = (
        pl.col("units").filter("paid").sum(),
        pl.col("id").max(),
        pl.col("at").max().dt.year(),
        pl.col("price").max().cast(pl.Int64),
        pl.col("page").min(),
    )
    events = pl.scan_ndjson(path, schema=schema)
    return events.group_by("kind").agg(totals).collect(engine="streaming").rows()


def time_peer(peer: Peer, path: Path) -> tuple[float, list[str]]:
    duckdb.execute("SET enable_progress_bar = false")
    lines = sorted(",".join(map(str, row)) for row in peer(path))
    return min(seconds_to_run(lambda: peer(path)) for _ in range(RUNS)), lines


def compare_job(binary: str, lake: Path, name: str, text: str, peers: dict[str, Peer]) -> Finding:
    script = lake / "job.usql"
    script.write_text(text, encoding="utf-8")
    command = [binary, "run", str(script), "--lake", str(lake)]
    own = min(run_process(command) for _ in range(RUNS)).seconds
    times = {}
    for peer_name, peer in peers.items():
        times[peer_name], lines = isolated(time_peer, peer, lake / "events.json")
        if lines != sorted((lake / "tarn.csv").read_text().splitlines()):
            raise BenchError(f"tarn's result differs from that of {peer_name}")
    return against_fastest(name, own, times, GOAL)


def compare(binary: str, lake: Path, scale: float) -> list[Finding]:
    empty_folder(lake)
    generate(lake / "events.json", int(ROWS * scale))
    extractors: dict[str, Peer] = {"DuckDB": extract_with_duckdb, "Polars": extract_with_polars}
    return [
        compare_job(binary, lake, "json-extractor", EXTRACTOR, extractors),
        compare_job(binary, lake, "json-tuple", TUPLE, {"DuckDB": look_up_with_duckdb}),
    ]
