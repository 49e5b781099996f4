"""One workload on tarn and on its peers."""

import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb

from bench.findings import Finding, against_fastest
from bench.jobs import TABLE, TEXT, Job, Load, Lookups
from bench.measure import BenchError, isolated
from bench.peers import PEERS, STARTUP_PEERS, Timing, time_peer
from bench.peers.duckdb_sql import store_members
from bench.results import Result, read_result
from bench.tarn import Trial, Usage

PEER_FOLDER = Path("build/bench/peers")
BASELINE = "plain tarn"
SIZE_LIMIT = 1.25  # tarn's Parquet bytes over DuckDB's.


@dataclass(frozen=True)
class PeerRun:
    timing: Timing
    result: Result


@dataclass(frozen=True)
class TarnRun:
    usage: Usage
    result: Result


@cache
def run_peers(
    job: Job, peers: tuple[str, ...], times_startup: bool, runs: int
) -> dict[str, PeerRun]:
    """Cached, since both merge scripts are set against the same single join."""
    before, out = PEER_FOLDER / "before", PEER_FOLDER / "out"
    if peers and not isinstance(job, Load):
        isolated(time_peer, PEERS["DuckDB"], job.before, Path(), before, 1)
    if isinstance(job, Lookups):
        (before / TABLE).mkdir(parents=True, exist_ok=True)
        with duckdb.connect() as connection:
            connection.execute(store_members(job, before / TABLE))
    found = {}
    for peer, module in (STARTUP_PEERS if times_startup else PEERS).items():
        timings = peer in peers and isolated(time_peer, module, job, before / TABLE, out, runs)
        if timings:
            print(f"  {peer}:", "; ".join(f"{t.variant} {t.seconds:.2f} s" for t in timings))
            print(f"  {peer}, with its files synced: {timings[0].synced_seconds:.2f} s")
            found[peer] = PeerRun(timings[0], read_result(job, out / TABLE, out / TEXT))
    shutil.rmtree(PEER_FOLDER, ignore_errors=True)
    return found


def run_tarn(trial: Trial, runs: int, name: str = "tarn") -> TarnRun:
    usage = trial.best_of(runs)
    print(f"  {name}: {usage.seconds:.2f} s, peak memory {usage.peak_bytes / 1e6:.0f} MB")
    return TarnRun(usage, read_result(trial.job, trial.table, trial.lake / TEXT))


def run_baseline(trial: Trial, runs: int) -> dict[str, PeerRun]:
    run = run_tarn(trial, runs, BASELINE)
    return {BASELINE: PeerRun(Timing(run.usage.seconds, run.usage.seconds, ""), run.result)}


@dataclass(frozen=True)
class Comparison:
    name: str
    goal: float
    tarn: TarnRun | None
    peers: dict[str, PeerRun]

    @property
    def size_ratio(self) -> float | None:
        if not (self.tarn and "DuckDB" in self.peers and self.tarn.result.table_bytes):
            return None
        return self.tarn.result.table_bytes / self.peers["DuckDB"].result.table_bytes

    def findings(self) -> list[Finding]:
        """None, if only one side ran."""
        times = {peer: run.timing.seconds for peer, run in self.peers.items()}
        if not (self.tarn and times):
            return []
        return [against_fastest(self.name, self.tarn.usage.seconds, times, self.goal)]

    def check(self) -> None:
        digests = {peer: run.result.digest for peer, run in self.peers.items()}
        if self.tarn:
            digests["tarn"] = self.tarn.result.digest
        if len(set(digests.values())) > 1:
            raise BenchError(f"results differ; (rows, checksum) by engine: {digests}")
        if self.size_ratio:
            print(f"  tarn's files over DuckDB's: {self.size_ratio:.2f}")
        if self.size_ratio and self.size_ratio > SIZE_LIMIT:
            raise BenchError(f"tarn's files are {self.size_ratio:.2f} times the size of DuckDB's")
