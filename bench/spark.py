"""tarn with --on spark beside Spark SQL with Delta, on one cluster of a master and two workers.

"Whole" is a command that starts its application. "Warm" is a job on one that has run it before.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from bench import sizing
from bench.datasets import Shape
from bench.findings import Finding
from bench.jobs import TABLE, TEXT, Load, Merge
from bench.measure import BenchError, empty_folder, seconds_to_run
from bench.peers import spark_sql
from bench.results import Result, read_result
from bench.tarn import Trial, sources
from bench.workloads import WORKLOADS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from spark.standalone import Standalone, standing_driver  # noqa: E402

GOAL = 2
CORES = 2
WARM_RUNS = 2  # The best counts.
PEER = "Spark SQL"
APPLICATION = Path(__file__).parent / "peers/spark_application.py"
SETTINGS = {
    "spark.driver.memory": "2g",
    "spark.executor.memory": "5g",
    "spark.executor.extraJavaOptions": "-XX:+UseParallelGC",
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC -XX:TieredStopAtLevel=1",
    "spark.locality.wait": "0",
}


@dataclass(frozen=True)
class Times:
    whole: float
    warm: float
    result: Result


class Peer:
    def __init__(self, cluster: Standalone, job: Load | Merge, folder: Path) -> None:
        self.cluster, self.job, self.folder = cluster, job, folder
        self.before = folder / "before"
        self.outs = 0
        empty_folder(folder)

    def ways(self, out: Path) -> dict[str, list[str]]:
        job = self.job
        return spark_sql.load(job, out) if isinstance(job, Load) else spark_sql.merge(job, out)

    def step(self, way: str) -> dict[str, list[str]]:
        """Each writes to a new folder, as Delta remembers the tables that it has seen."""
        self.outs += 1
        copy = [str(self.before), str(self.out / TABLE)] if isinstance(self.job, Merge) else []
        return {"copy": copy, "statements": self.ways(self.out)[way]}

    @property
    def out(self) -> Path:
        return self.folder / str(self.outs)

    def submit(self, steps: list[dict[str, list[str]]]) -> list[float]:
        path, log = self.folder / "steps.json", self.folder / "log"
        path.write_text(json.dumps(steps))
        source = sources(self.job)[-1]
        settings = [f"--conf={k}={v}" for k, v in spark_sql.settings(CORES, source).items()]
        with log.open("w") as messages:
            command = [str(self.cluster.home / "bin/spark-submit"), *settings, str(APPLICATION)]
            if subprocess.call([*command, path], stdout=messages, stderr=messages, cwd=self.folder):
                raise BenchError(f"{PEER} failed; see {log}")
        times: list[float] = json.loads(path.read_text())
        return times

    def measure(self) -> Times:
        if isinstance(self.job, Merge):
            self.submit([{"copy": [], "statements": spark_sql.store_before(self.job, self.before)}])
        ways = list(self.ways(self.out))
        times = self.submit([self.step(way) for way in ways * WARM_RUNS])
        best = {way: min(times[n :: len(ways)]) for n, way in enumerate(ways)}
        print(f"  {PEER}, warm:", "; ".join(f"{way} {best[way]:.2f} s" for way in ways))
        step = self.step(min(ways, key=best.__getitem__))
        if step["copy"]:
            shutil.copytree(step["copy"][0], step["copy"][1])
        whole = seconds_to_run(lambda: self.submit([{**step, "copy": []}]))
        result = read_result(self.job, self.out / TABLE, self.out / TEXT / "*.csv")
        return Times(whole, min(best.values()), result)


def measure_tarn(trial: Trial, record: Path) -> Times:
    driver = standing_driver(trial.binary, record.with_name("socket"), {})
    with driver as standing, patch.dict(os.environ, standing):
        warm = trial.best_of(2 * WARM_RUNS, "--on", "spark", "--stats", str(record))
    whole = trial.run("--on", "spark")
    result = read_result(trial.job, trial.table, trial.lake / TEXT)
    return Times(whole.seconds, warm.seconds, result)


def for_sizing(name: str, trial: Trial, record: Path, times: Times) -> sizing.Measured:
    """A merge's old table is about as large as its new one."""
    is_merge = isinstance(trial.job, Merge)
    return sizing.Measured(
        name,
        json.loads(record.read_text()),
        input_bytes=sources(trial.job)[-1].size_bytes,
        table_bytes=times.result.table_bytes if is_merge else 0,
        single_file_bytes=(trial.lake / TEXT).stat().st_size if is_merge else 0,
        core_seconds=times.warm * CORES,
        start_seconds=times.whole - times.warm,
    )


def against_peer(cluster: Standalone, name: str, trial: Trial, ours: Times) -> list[Finding]:
    assert isinstance(trial.job, Load | Merge)
    theirs = Peer(cluster, trial.job, trial.folder / "peer").measure()
    if ours.result.digest != theirs.result.digest:
        raise BenchError(f"tarn wrote {ours.result}, but {PEER} wrote {theirs.result}")
    return [
        Finding(f"spark-{name}-whole", ours.whole, PEER, theirs.whole, GOAL),
        Finding(f"spark-{name}-warm", ours.warm, PEER, theirs.warm, GOAL),
    ]


def compare(binary: str, folder: Path, scale: float) -> list[Finding]:
    folder, findings, measured = folder.absolute(), [], []
    empty_folder(folder)
    with (
        closing(Standalone(folder / "cluster", SETTINGS, CORES)) as cluster,
        patch.dict(os.environ, cluster.environment),
    ):
        cluster.wait()
        for name in "partitioned", "merge-full":
            workload = WORKLOADS[name](scale, Shape())
            trial = Trial(binary, folder / name, workload.job, workload.scripts)
            record = folder / f"{name}.json"
            ours = measure_tarn(trial, record)
            print(f"  {name}: tarn {ours.whole:.2f} s whole, {ours.warm:.2f} s warm", flush=True)
            measured.append(for_sizing(name, trial, record, ours))
            findings += against_peer(cluster, name, trial, ours)
    print("", sizing.rates(measured), "", sizing.model(measured), "", sep="\n")
    return findings
