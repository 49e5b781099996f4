"""tarn alone: a loop, what a second thread gains, and a load ten times the size of its memory."""

import math
from dataclasses import replace
from pathlib import Path

from bench import tsql, usql
from bench.generate import repeat
from bench.jobs import TEXT, Load
from bench.measure import BenchError, empty_folder
from bench.report import verdict
from bench.results import read_result
from bench.tarn import Trial, run_process

THREAD_GOAL = 1.8
INPUT_BYTES = 10e9
MEMORY = "1GB"
ALLOWED_BYTES = 1e9 + 150e6  # The limit, and a fixed allowance for code and libraries.
LOOP_ASSIGNMENTS = 10_000
LOOP_SECONDS = 1


def time_loop(binary: str, lake: Path, runs: int) -> None:
    empty_folder(lake)
    command = [binary, "sql", tsql.loop(LOOP_ASSIGNMENTS), "--lake", str(lake)]
    seconds = min(run_process(command) for _ in range(runs)).seconds
    print(
        f"  {LOOP_ASSIGNMENTS:,} assignments {seconds:.3f} s,"
        f" goal {LOOP_SECONDS} s, {verdict(seconds < LOOP_SECONDS)}"
    )


def compare_threads(trial: Trial, runs: int) -> None:
    one, two = (trial.best_of(runs, "--threads", count).seconds for count in "12")
    print(
        f"  1 thread {one:.2f} s, 2 threads {two:.2f} s: {one / two:.2f}x,"
        f" goal {THREAD_GOAL}x, {verdict(one / two >= THREAD_GOAL)}"
    )


def measure_load(trial: Trial, job: Load) -> tuple[int, ...]:
    usage = trial.run("--memory", MEMORY)
    size_gb = job.source.size_bytes / 1e9
    print(
        f"  {size_gb:.1f} GB under --memory {MEMORY}: {usage.seconds:.1f} s"
        f" ({usage.seconds / size_gb:.2f} s/GB), peak {usage.peak_bytes / 1e6:.0f} MB,"
        f" goal {ALLOWED_BYTES / 1e6:.0f} MB, {verdict(usage.peak_bytes <= ALLOWED_BYTES)}"
    )
    return read_result(job, trial.table, trial.lake / TEXT).digest


def compare_sizes(trial: Trial, job: Load, scale: float) -> None:
    """Loads the job's rows once, then repeated to fill a large file."""
    copies = math.ceil(INPUT_BYTES * scale / job.source.size_bytes)
    large = replace(job, source=repeat(job.source, copies))
    large_trial = Trial(
        trial.binary, trial.folder / "large", large, usql.scripts(large, usql.load(large))
    )
    expected = tuple(copies * part for part in measure_load(trial, job))
    if measure_load(large_trial, large) != expected:
        raise BenchError(f"the large table is not {copies} copies of the small one")
