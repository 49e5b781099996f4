"""Times every feature of tarn beside DuckDB, and ranks the gaps."""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import duckdb

from bench.measure import BenchError
from bench.survey import coverage, files, scripts, shapes, tables
from bench.survey.interfaces import INTERFACES
from bench.survey.probe import Probe, Work
from bench.survey.ranking import HEADER, Timing, print_ranking
from bench.survey.sample import TARN
from bench.survey.session import Session, Settings

WORK = Path("build/bench/survey")
FEW_ROWS = 5000  # More than two batches.


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="survey", description=__doc__)
    add = parser.add_argument
    add("--rows", nargs="+", type=int, default=[1_000_000], help="the sizes to try")
    add("--through", nargs="+", choices=list(INTERFACES), default=["library"])
    add("--only", default="", help="a regular expression that the probes' names must hold")
    add("--threads", type=int, default=os.cpu_count(), help="for each engine")
    add("--wall", action="store_true", help="elapsed time, and not the processor's")
    add("--runs", type=int, default=3, help="how often a probe that misses a goal is tried")
    add("--show", type=int, default=10, help="how many to rank of those that meet the goals")
    add("--each", action="store_true", help="print each timing as it is made")
    add("--list", action="store_true", help="only print the names")
    add("--tarn", default=os.environ.get(TARN, "build/tarn"), help="with libtarn.so.0 beside it")
    return parser.parse_args()


class Survey:
    def __init__(self, rows: int, settings: Settings) -> None:
        self.rows, self.settings = rows, settings
        self.folder = WORK / str(os.getpid())
        self.shared: dict[tuple[str, int], Session] = {}
        self.open = ExitStack()

    def close(self) -> None:
        self.open.close()

    @contextmanager
    def session(self, probe: Probe, work: Work, rows: int) -> Iterator[Session]:
        if not probe.shares_lake:
            with closing(Session(self.folder, work, self.settings)) as session:
                yield session
            return
        if (key := (probe.dialect, rows)) not in self.shared:
            folder = self.folder.with_suffix(f".{probe.dialect}-{rows}")
            self.shared[key] = self.open.enter_context(
                closing(Session(folder, work, self.settings))
            )
        yield self.shared[key]

    def time_once(self, probe: Probe, rows: int, checks: bool = False) -> tuple[float, float]:
        work = probe.work(rows)
        with self.session(probe, work, rows) as session:
            seconds = session.time_tarn(probe.dialect, work)
            peer_seconds = session.time_peer(work) if work.peer else 0
            if checks and work.check:
                session.check(probe.dialect, work.check)
        return seconds, peer_seconds

    def time(self, probe: Probe, runs: int) -> Timing:
        """The best of the runs counts. They end early once the probe meets its goals."""
        check = probe.work(self.rows).check
        if check and check.script:
            self.time_once(probe, min(self.rows, FEW_ROWS), True)
        times = []
        for run in range(runs):
            tenth, peer_tenth = self.time_once(probe, self.rows // 10)
            whole, peer_whole = self.time_once(
                probe, self.rows, bool(check and not check.script and not run)
            )
            times.append((whole, tenth, peer_whole, peer_tenth))
            whole, tenth, peer_whole, peer_tenth = map(min, zip(*times, strict=True))
            timing = Timing(
                probe.name, whole, tenth, peer_whole or None, peer_tenth or None, bool(check)
            )
            if not (timing.is_slow or timing.outgrows):
                break
        return timing


def run_survey(probes: list[Probe], rows: int, through: str, options: argparse.Namespace) -> bool:
    print(f"\n{rows:,} rows through {through}", *[HEADER] * options.each, sep="\n", flush=True)
    interface = INTERFACES[through]
    timings, succeeded = [], True
    with closing(Survey(rows, Settings(interface, options.threads, options.wall))) as survey:
        for probe in probes:
            try:
                if rows > probe.most_rows or not interface.takes(
                    probe.dialect, probe.work(rows).script
                ):
                    continue
                timings.append(survey.time(probe, options.runs))
                if options.each:
                    print(timings[-1], flush=True)
            except (BenchError, duckdb.Error) as error:
                print(f"FAILED {probe.name}: {str(error)[:500]}", flush=True)
                succeeded = False
    print_ranking(timings, options.show)
    return succeeded


def main() -> int:
    options = parse_options()
    os.environ[TARN] = str(Path(options.tarn).absolute())
    if missing := coverage.left_out():
        print("No probe calls", *missing)
        return 1
    every = [*tables.probes(), *files.probes(), *shapes.probes(), *scripts.probes()]
    probes = [probe for probe in every if re.search(options.only, probe.name)]
    if options.list:
        print(*(probe.name for probe in probes), sep="\n")
        return 0
    results = [
        run_survey(probes, rows, through, options)
        for rows in options.rows
        for through in options.through
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
