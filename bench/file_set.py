"""10,000 small files in folders by day, summed through a file set, beside DuckDB's glob."""

import random
from datetime import date, timedelta
from pathlib import Path

import duckdb

from bench.findings import Finding
from bench.measure import BenchError, empty_folder, isolated, seconds_to_run
from bench.tarn import run_process

DAYS = 500
SHOPS = 20
ROWS = 100
RUNS = 3
GOAL = 2

SCRIPT = """
@sale = EXTRACT id long, item string, units int, price double, day DateTime, shop string
        FROM "/in/{day:yyyy}/{day:MM}/{day:dd}/{shop}.csv" USING Extractors.Csv();
@total = SELECT day, shop, COUNT(*) AS sales, SUM(units) AS units, MAX(id) AS last,
                (long?) MAX(price) AS dearest, MIN(item) AS item
         FROM @sale GROUP BY day, shop;
OUTPUT @total TO "/tarn.csv" USING Outputters.Csv(quoting: false, dateTimeFormat: "yyyy-MM-dd");
"""

# The path is taken apart once for each file, after the grouping.
QUERY = """
COPY (SELECT replace(filename[-21:-12], '/', '-')::DATE, filename[-10:-5], count(*), sum(units),
             max(id), trunc(max(price))::BIGINT, min(item)
      FROM read_csv('{lake}/in/*/*/*/*.csv', auto_detect = false, header = false, filename = true,
                    columns = {{id: BIGINT, item: VARCHAR, units: INTEGER, price: DOUBLE}})
      GROUP BY filename) TO '{lake}/duckdb.csv' (HEADER false)
"""


def generate(lake: Path, days: int) -> None:
    numbers = random.Random(1)
    for day in (date(2023, 1, 1) + timedelta(n) for n in range(days)):
        folder = lake / f"in/{day:%Y/%m/%d}"
        folder.mkdir(parents=True)
        for shop in range(SHOPS):
            rows = (
                f"{n},item {n % 997},{n % 50},{n % 100_000 / 100}\n"
                for n in (numbers.getrandbits(40) for _ in range(ROWS))
            )
            (folder / f"shop{shop:02}.csv").write_text("".join(rows), encoding="utf-8")


def time_duckdb(lake: Path) -> float:
    connection = duckdb.connect(config={"preserve_insertion_order": False})
    connection.execute("SET enable_progress_bar = false")
    query = QUERY.format(lake=lake)
    return min(seconds_to_run(lambda: connection.execute(query)) for _ in range(RUNS))


def compare(binary: str, lake: Path, scale: float) -> list[Finding]:
    empty_folder(lake)
    days = max(int(DAYS * scale), 1)
    generate(lake, days)
    script = lake / "total.usql"
    script.write_text(SCRIPT, encoding="utf-8")
    command = [binary, "run", str(script), "--lake", str(lake)]
    own = min(run_process(command) for _ in range(RUNS)).seconds
    peer = isolated(time_duckdb, lake)
    results = [
        sorted((lake / name).read_text().splitlines()) for name in ("tarn.csv", "duckdb.csv")
    ]
    if results[0] != results[1]:
        raise BenchError("tarn's sums differ from DuckDB's")
    return [Finding("file-set", own, "DuckDB", peer, GOAL)]
