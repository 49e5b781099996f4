"""tarn alone: a small load must cost about the same on an old lake as on a new one."""

import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

from bench.findings import Finding
from bench.measure import BenchError, empty_folder
from bench.tarn import run_process

GOAL = 1 / 2
SAMPLES = 9

NEW_FILES = """LOAD INTO sales FROM NEW FILES (
    SELECT * FROM OPENROWSET(BULK '/landed/*/*.csv', FORMAT = 'CSV')
    WITH (id int, item varchar(20), amount decimal(9, 2)) AS r);"""

# Each run adds ten keys, and changes the ten that the run before added.
NUMBERS = ", ".join(f"({n})" for n in range(20))
SMALL_LOAD = f"""LOAD INTO accounts FROM CHANGES (
    SELECT 10 * @run + n AS id, CONCAT('tier ', @run) AS tier, @run AS changed
    FROM (VALUES {NUMBERS}) numbers (n))
KEY (id) WATERMARK changed SURROGATE KEY sk SCD TYPE 2;"""


def median_seconds(command: Callable[[int], list[str]]) -> float:
    return statistics.median(run_process(command(sample)).seconds for sample in range(SAMPLES))


def require_rows(tarn: list[str], table: str, rows: int) -> None:
    count = [*tarn, f"SELECT COUNT(*) AS n FROM {table}"]
    found = int(subprocess.run(count, capture_output=True, check=True).stdout.split()[-1])
    if found != rows:
        raise BenchError(f"{table} has {found} rows, not {rows}")


def seconds_for_new_file(binary: str, lake: Path, loaded: int) -> float:
    def land(number: int, rows: int) -> None:
        path = lake / f"landed/{number // 100}/{number}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{number},item {row},{row}.25\n" for row in range(rows)))

    def command(sample: int) -> list[str]:
        land(loaded + sample, 1000)
        return [*tarn, NEW_FILES]

    tarn = [binary, "sql", "--lake", str(lake)]
    empty_folder(lake)
    for number in range(loaded):
        land(number, 10)
    if loaded:
        run_process([*tarn, NEW_FILES])
    seconds = median_seconds(command)
    require_rows(tarn, "sales", 10 * loaded + 1000 * SAMPLES)
    return seconds


def time_new_file(binary: str, folder: Path, scale: float) -> list[Finding]:
    files = int(10000 * scale)
    young, old = (seconds_for_new_file(binary, folder / str(n), n) for n in (0, files))
    return [Finding("load-new-file", old, "a fresh lake", young, GOAL)]


def time_many_runs(binary: str, folder: Path, scale: float) -> list[Finding]:
    def runs(first: int, end: int) -> list[str]:
        loop = f"WHILE @run < {end} BEGIN {SMALL_LOAD} SET @run += 1; END"
        return [*tarn, f"DECLARE @run int = {first}; {loop}"]

    def seconds_after(done: int, count: int) -> float:
        run_process(runs(done, count))
        return median_seconds(lambda sample: runs(count + sample, count + sample + 1))

    tarn, last = [binary, "sql", "--lake", str(folder)], max(int(5000 * scale), 20)
    empty_folder(folder)
    young, old = seconds_after(0, 6), seconds_after(6 + SAMPLES, last)
    require_rows(tarn, "accounts", 20 * (last + SAMPLES) + 2)
    return [Finding("load-many-runs", old, "a fresh lake", young, GOAL)]
