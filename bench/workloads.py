"""The workloads, each with its goal: how many times faster than the fastest peer."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bench import datasets, usql
from bench.datasets import Shape
from bench.jobs import Export, Job, Load, Merge


@dataclass(frozen=True)
class Workload:
    job: Job
    script: str
    goal: float
    times_startup: bool = False  # The one peer is a whole Python process with DuckDB.


def loading(job: Load, goal: float) -> Workload:
    return Workload(job, usql.load(job), goal)


def partitioned(scale: float, shape: Shape) -> Workload:
    return loading(datasets.shipments(int(3e6 * scale), shape), goal=3)


def quoted(scale: float, shape: Shape) -> Workload:
    return loading(datasets.claims(int(1.5e6 * scale), shape), goal=2)


def export(scale: float, shape: Shape) -> Workload:
    job = Export(datasets.shipments(int(3e6 * scale), shape))
    return Workload(job, usql.export(job), goal=3)


def merging(pattern: Callable[[Merge], str], in_order: bool) -> Callable[[float, Shape], Workload]:
    def build(scale: float, shape: Shape) -> Workload:
        shape = replace(shape, shuffled=False) if in_order else shape
        job = datasets.accounts(int(5e6 * scale), shape)
        return Workload(job, pattern(job), goal=2)

    return build


def tiny(_scale: float, shape: Shape) -> Workload:
    return replace(loading(datasets.claims(1000, shape), goal=2), times_startup=True)


WORKLOADS: dict[str, Callable[[float, Shape], Workload]] = {
    "partitioned": partitioned,
    "quoted": quoted,
    "export": export,
    "merge-three": merging(usql.merge_by_three_joins, in_order=False),
    "merge-full": merging(usql.merge_by_full_join, in_order=False),
    "merge-three-sorted": merging(usql.merge_by_three_joins, in_order=True),
    "merge-full-sorted": merging(usql.merge_by_full_join, in_order=True),
    "tiny": tiny,
}
