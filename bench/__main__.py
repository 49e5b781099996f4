"""Times tarn beside its peers, and checks that their results are equal."""

import argparse
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bench import ageing, file_set, json_rows, limits, phases, queries, report, serve, spark
from bench.compare import Comparison, run_baseline, run_peers, run_tarn
from bench.datasets import SHAPES
from bench.findings import Finding
from bench.measure import BenchError
from bench.peers import PEERS
from bench.tarn import Trial
from bench.workloads import WORKLOADS, Workload

# These make their own data. Each takes the program, a folder and the scale.
STANDALONE: dict[str, Callable[[str, Path, float], list[Finding]]] = {
    "queries": queries.compare,
    "file-set": file_set.compare,
    "json": json_rows.compare,
    "serve": serve.compare,
    "spark": spark.compare,
    "load-new-file": ageing.time_new_file,
    "load-many-runs": ageing.time_many_runs,
    "loop": limits.time_loop,
    "threads": limits.compare_threads,
    "memory": limits.compare_sizes,
    "phases": phases.print_phases,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    add = parser.add_argument
    names = [*WORKLOADS, *STANDALONE]
    add("--only", nargs="+", choices=names, default=names)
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
    add("--chart", type=Path, help="draw the ratios in this SVG file")
    options = parser.parse_args()
    if not options.no_tarn and not shutil.which(options.tarn):
        parser.error(f"{options.tarn} is not built")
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


def run_workload(label: str, workload: Workload, options: argparse.Namespace) -> list[Finding]:
    trial = Trial(options.tarn, options.work / label, workload.job, workload.scripts)
    trial.prepare()
    if options.keep:
        print(*(f"  $ {shlex.join(command)}" for command in trial.commands()), sep="\n")
    comparison = compare(label, workload, trial, options)
    comparison.check()
    findings = comparison.findings()
    if workload.delta_rs_goal and "delta-rs" in comparison.peers:
        alone = {"delta-rs": comparison.peers["delta-rs"]}
        findings += replace(comparison, goal=workload.delta_rs_goal, peers=alone).findings()
    return findings


def run(name: str, shape: str, options: argparse.Namespace) -> list[Finding]:
    label = name if shape == "usual" else f"{name}-{shape}"
    print(label, flush=True)
    if name in WORKLOADS:
        findings = run_workload(label, WORKLOADS[name](options.scale, SHAPES[shape]), options)
    elif options.no_tarn:
        findings = []
    else:
        findings = STANDALONE[name](options.tarn, options.work / label, options.scale)
    if not options.keep:
        shutil.rmtree(options.work / label, ignore_errors=True)
    return findings


def main() -> int:
    options = parse_options()
    findings: list[Finding] = []
    status = 0
    for shape in options.shape:
        for name in options.only:
            try:
                findings += run(name, shape, options)
            except BenchError as error:
                print(f"  FAILED: {error}")
                status = 1
    if findings:
        print(f"\n{report.table(findings)}\n\nTimes are seconds. A bold ratio misses its goal.")
    if options.chart:
        options.chart.write_text(report.chart(findings), encoding="utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main())
