"""Times tarn beside DuckDB, Polars and delta-rs, and checks that their results are equal."""

import argparse
import os
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from bench import ageing, file_set, json_rows, limits, serve
from bench.compare import Comparison, run_baseline, run_peers, run_tarn
from bench.datasets import SHAPES
from bench.jobs import Load
from bench.measure import BenchError
from bench.peers import PEERS
from bench.report import print_table
from bench.tarn import Trial
from bench.workloads import WORKLOADS, Workload

MEMORY = "memory"  # Runs only when asked for, on the partitioned load's data.
LOOP = "loop"
# These make their own data, and print their own results.
STANDALONE = {
    "load-new-file": ageing.time_new_file,
    "load-many-runs": ageing.time_many_runs,
    "file-set": file_set.compare,
    "json": json_rows.compare,
    "serve": serve.compare,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    add = parser.add_argument
    add(
        "--only",
        nargs="+",
        choices=[*WORKLOADS, *STANDALONE, LOOP, MEMORY],
        default=[*WORKLOADS, *STANDALONE, LOOP],
    )
    add(
        "--shape", nargs="+", choices=list(SHAPES), default=["usual"], help="variations of the data"
    )
    add("--scale", type=float, default=1, help="multiplies the number of rows")
    add("--runs", type=int, default=3, help="the best of this many counts")
    add("--tarn", default=os.environ.get("TARN", "build/tarn"), help="the program to time")
    add("--work", type=Path, default=Path("build/bench/work"), help="the folder for tarn's lakes")
    add("--peers", nargs="*", choices=list(PEERS), default=list(PEERS), help="none times only tarn")
    add("--no-tarn", action="store_true", help="time only the peers")
    add("--keep", action="store_true", help="leave lakes and scripts, and print tarn's commands")
    options = parser.parse_args()
    if not options.no_tarn and not shutil.which(options.tarn):
        parser.error(f"{options.tarn} is not built")
    if options.no_tarn and MEMORY in options.only:
        parser.error(f"{MEMORY} measures tarn alone")
    return options


def compare(
    label: str, workload: Workload, trial: Trial, options: argparse.Namespace
) -> Comparison:
    tarn = None if options.no_tarn else run_tarn(trial, options.runs)
    if workload.baseline and tarn:
        plain = Trial(trial.binary, trial.folder / "baseline", trial.job, workload.baseline)
        return Comparison(label, workload.goal, tarn, run_baseline(plain, options.runs))
    names = () if workload.baseline else tuple(options.peers)
    peers = run_peers(workload.job, names, workload.times_startup, options.runs)
    return Comparison(label, workload.goal, tarn, peers)


def run_workload(
    name: str, shape: str, options: argparse.Namespace, rows: list[Comparison]
) -> None:
    label = name if shape == "usual" else f"{name}-{shape}"
    print(label, flush=True)
    if name == LOOP:
        if not options.no_tarn:
            limits.time_loop(options.tarn, options.work / label, options.runs)
        return
    if name in STANDALONE:
        if not options.no_tarn:
            STANDALONE[name](options.tarn, options.work / label, options.scale)
        if not options.keep:
            shutil.rmtree(options.work / label, ignore_errors=True)
        return
    workload = WORKLOADS["partitioned" if name == MEMORY else name](options.scale, SHAPES[shape])
    trial = Trial(options.tarn, options.work / label, workload.job, workload.scripts)
    trial.prepare()
    if options.keep:
        print(*(f"  $ {shlex.join(command)}" for command in trial.commands()), sep="\n")
    if name == MEMORY:
        assert isinstance(workload.job, Load)
        limits.compare_threads(trial, options.runs)
        limits.compare_sizes(trial, workload.job, options.scale)
    else:
        row = compare(label, workload, trial, options)
        rows.append(row)
        if workload.delta_rs_goal and "delta-rs" in row.peers:
            alone = {"delta-rs": row.peers["delta-rs"]}
            rows.append(replace(row, goal=workload.delta_rs_goal, peers=alone))
        row.check()
    if not options.keep:
        shutil.rmtree(trial.folder)


def main() -> int:
    options = parse_options()
    rows: list[Comparison] = []
    status = 0
    for shape in options.shape:
        for name in options.only:
            try:
                run_workload(name, shape, options, rows)
            except BenchError as error:
                print(f"  FAILED: {error}")
                status = 1
    if rows:
        print_table(rows)
    return status


if __name__ == "__main__":
    sys.exit(main())
