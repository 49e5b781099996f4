"""tarn alone: a loop, what a second thread gains, and a load ten times the size of its memory."""

import math
from dataclasses import replace
from pathlib import Path

from bench import tsql, usql
from bench.datasets import SHAPES
from bench.findings import Finding, within
from bench.generate import repeat
from bench.jobs import TEXT, Load
from bench.measure import BenchError, empty_folder
from bench.results import Digest, read_result
from bench.tarn import Trial, run_process
from bench.workloads import WORKLOADS

RUNS = 3
THREAD_GOAL = 1.8
GROWTH_GOAL = 10 / 12  # Ten times the input may take twelve times as long.
INPUT_BYTES = 10e9
MEMORY = "1GB"
ALLOWED_BYTES = 1e9 + 150e6  # The limit, and a fixed allowance for code and libraries.
LOOP_ASSIGNMENTS = 10_000
LOOP_SECONDS = 1


def time_loop(binary: str, lake: Path, _scale: float) -> list[Finding]:
    empty_folder(lake)
    command = [binary, "sql", tsql.loop(LOOP_ASSIGNMENTS), "--lake", str(lake)]
    return [within("loop", min(run_process(command) for _ in range(RUNS)).seconds, LOOP_SECONDS)]


def compare_threads(binary: str, folder: Path, scale: float) -> list[Finding]:
    findings = []
    for name in ("partitioned", "quoted"):
        workload = WORKLOADS[name](scale, SHAPES["usual"])
        trial = Trial(binary, folder / name, workload.job, workload.scripts)
        one, two = (trial.best_of(RUNS, "--threads", count).seconds for count in "12")
        findings.append(Finding(f"threads-{name}", two, "one thread", one, THREAD_GOAL))
    return findings


def load_in_little_memory(binary: str, folder: Path, job: Load) -> tuple[float, Digest]:
    trial = Trial(binary, folder, job, usql.scripts(job, usql.load(job)))
    usage = trial.run("--memory", MEMORY)
    size = f"{job.source.size_bytes / 1e9:.1f} GB under --memory {MEMORY}"
    print(f"  {size}: {usage.seconds:.1f} s, peak {usage.peak_bytes / 1e6:.0f} MB")
    if usage.peak_bytes > ALLOWED_BYTES:
        raise BenchError(f"that is more than {ALLOWED_BYTES / 1e6:.0f} MB")
    return usage.seconds, read_result(job, trial.table, trial.lake / TEXT).digest


def compare_sizes(binary: str, folder: Path, scale: float) -> list[Finding]:
    """Loads the partitioned load's rows once, then repeated to fill a large file."""
    job = WORKLOADS["partitioned"](scale, SHAPES["usual"]).job
    assert isinstance(job, Load)
    copies = math.ceil(INPUT_BYTES * scale / job.source.size_bytes)
    small, (rows, checksum) = load_in_little_memory(binary, folder / "small", job)
    repeated = replace(job, source=repeat(job.source, copies))
    large, digest = load_in_little_memory(binary, folder / "large", repeated)
    if digest != (copies * rows, copies * checksum):
        raise BenchError(f"the large table is not {copies} copies of the small one")
    return [Finding("memory", large, f"{copies} small loads", copies * small, GROWTH_GOAL)]
