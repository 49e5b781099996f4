"""The other engines. Each module offers its ways to do a job, and the fastest one counts."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.jobs import Job
from bench.measure import empty_folder, seconds_to_run, seconds_to_sync

# By name, functions that write a job's results into an empty folder.
Variants = dict[str, Callable[[Path], object]]

PEERS = {"DuckDB": "with_duckdb", "Polars": "with_polars", "delta-rs": "with_delta_rs"}
STARTUP_PEERS = {"DuckDB": "with_python_process"}


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    synced_seconds: float
    variant: str


def time_peer(module: str, job: Job, stored: Path, out: Path, runs: int) -> list[Timing]:
    """Each variant's best time, fastest first. The fastest one's results are left in `out`.

    `stored` holds the Parquet files of the table that the job starts from, if there is one.
    """
    variants: Variants = importlib.import_module(f"{__name__}.{module}").variants(job, stored)

    def run(name: str) -> Timing:
        empty_folder(out)
        seconds = seconds_to_run(partial(variants[name], out))
        return Timing(seconds, seconds + seconds_to_sync(out), name)

    if not variants:
        return []
    fastest, *others = sorted(map(run, variants))
    repeats = max(runs - 1, 1 if others else 0)
    return [min([fastest, *(run(fastest.variant) for _ in range(repeats))]), *others]
