"""The sizing model of docs/spark.md, worked from a measured job on Spark."""

from dataclasses import dataclass, replace
from typing import Any

INPUT_BYTES = 1e12
MACHINES = 1, 10, 100
CORES_EACH = 16
LINK_BYTES_PER_SECOND = 1.25e9


@dataclass(frozen=True)
class Measured:
    name: str
    record: dict[str, Any]  # Of a warm run.
    input_bytes: int  # Of the CSV.
    table_bytes: int  # Of the table that it also reads.
    single_file_bytes: int  # Of an output that the coordinator puts together.
    core_seconds: float  # The warm time, on all cores: the vertices' work and Spark's.
    start_seconds: float  # What a command that starts its application takes beyond that.

    @property
    def waves(self) -> list[dict[str, Any]]:
        return [wave for job in self.record["jobs"] for wave in job.get("waves", [])]

    @property
    def shuffle_bytes(self) -> int:
        return sum(send["bytes"] for wave in self.waves for send in wave["sends"])

    @property
    def vertex_seconds(self) -> float:
        return float(sum(wave["seconds"] for wave in self.waves))

    def modelled_seconds(self, machines: int) -> float:
        stored = self.input_bytes + self.table_bytes + self.record["totals"]["bytes_written"]
        moved = stored + self.shuffle_bytes * (machines - 1) / machines
        shared = (self.core_seconds / CORES_EACH + moved / LINK_BYTES_PER_SECOND) / machines
        serial = self.single_file_bytes / LINK_BYTES_PER_SECOND
        return self.start_seconds + float(shared + serial) * INPUT_BYTES / self.input_bytes


def markdown(heads: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *rows])


def rates(jobs: list[Measured]) -> str:
    heads = ["measured", "CSV, MB", "MB/s in a vertex", "MB/s for a core, with Spark's share"]
    heads += ["shuffled ÷ CSV", "written ÷ CSV", "start, s"]
    rows = [
        [
            job.name,
            f"{job.input_bytes / 1e6:.0f}",
            f"{job.input_bytes / 1e6 / job.vertex_seconds:.0f}",
            f"{job.input_bytes / 1e6 / job.core_seconds:.0f}",
            f"{job.shuffle_bytes / job.input_bytes:.2f}",
            f"{job.record['totals']['bytes_written'] / job.input_bytes:.2f}",
            f"{job.start_seconds:.1f}",
        ]
        for job in jobs
    ]
    return markdown(heads, rows)


def model(jobs: list[Measured]) -> str:
    heads = ["modelled, for 1 TB of CSV", *(f"{n} machine{'s' * (n > 1)}" for n in MACHINES)]
    cases = [(job.name, job) for job in jobs]
    cases += [
        (f"{job.name}, with its text as a file set", replace(job, single_file_bytes=0))
        for job in jobs
        if job.single_file_bytes
    ]
    rows = [
        [name, *(f"{job.modelled_seconds(n) / 60:.1f} min" for n in MACHINES)]
        for name, job in cases
    ]
    return markdown(heads, rows)
