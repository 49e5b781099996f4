"""The workloads, each with its goal: how many times faster than the fastest peer."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bench import datasets, tsql, usql
from bench.datasets import Shape
from bench.jobs import Export, Job, Load, Merge, Scripts


@dataclass(frozen=True)
class Workload:
    job: Job
    scripts: Scripts
    goal: float
    times_startup: bool = False  # The one peer is a whole Python process with DuckDB.
    delta_rs_goal: float | None = None  # A second goal, against that peer alone.
    baseline: Scripts | None = None  # In place of peers: tarn, doing the job the plain way.


Builder = Callable[[float, Shape], Workload]  # From the scale and the shape.


def loading(job: Load, goal: float) -> Workload:
    return Workload(job, usql.scripts(job, usql.load(job)), goal)


def partitioned(scale: float, shape: Shape) -> Workload:
    return loading(datasets.shipments(int(3e6 * scale), shape), goal=3)


def quoted(scale: float, shape: Shape) -> Workload:
    return loading(datasets.claims(int(1.5e6 * scale), shape), goal=2)


def export(scale: float, shape: Shape) -> Workload:
    job = Export(datasets.shipments(int(3e6 * scale), shape))
    return Workload(job, usql.scripts(job, usql.export(job)), goal=3)


def merging(pattern: Callable[[Merge], str], in_order: bool) -> Builder:
    def build(scale: float, shape: Shape) -> Workload:
        shape = replace(shape, shuffled=False) if in_order else shape
        job = datasets.accounts(int(5e6 * scale), shape)
        return Workload(job, usql.scripts(job, pattern(job)), goal=2)

    return build


def tiny(_scale: float, shape: Shape) -> Workload:
    return replace(loading(datasets.claims(1000, shape), goal=2), times_startup=True)


def gzip(scale: float, shape: Shape) -> Workload:
    job = datasets.packed_facts(int(3e6 * scale), shape)
    return Workload(job, tsql.load(job), goal=2)


def upserting(statement: Callable[..., Scripts], vectors: bool) -> Builder:
    def build(scale: float, shape: Shape) -> Workload:
        job = datasets.corrections(int(3e6 * scale), shape)
        scripts = statement(job, deletion_vectors=vectors)
        return Workload(job, scripts, 5) if vectors else Workload(job, scripts, 2, delta_rs_goal=5)

    return build


def load_snapshot(scale: float, shape: Shape) -> Workload:
    job = datasets.account_history(int(5e6 * scale), shape)
    return Workload(job, tsql.load_snapshot(job), goal=2)


def loading_facts(keyed: bool) -> Builder:
    def build(scale: float, shape: Shape) -> Workload:
        job = datasets.facts_with_lookups(int(3e6 * scale), shape, keyed=keyed)
        return Workload(job, tsql.load_facts(job), goal=2)

    return build


def switch(scale: float, shape: Shape) -> Workload:
    job = datasets.reloaded_week(int(3e6 * scale), shape)
    return Workload(job, tsql.switch(job), goal=8, baseline=tsql.delete_and_insert(job))


WORKLOADS: dict[str, Builder] = {
    "partitioned": partitioned,
    "quoted": quoted,
    "export": export,
    "merge-three": merging(usql.merge_by_three_joins, in_order=False),
    "merge-full": merging(usql.merge_by_full_join, in_order=False),
    "merge-three-sorted": merging(usql.merge_by_three_joins, in_order=True),
    "merge-full-sorted": merging(usql.merge_by_full_join, in_order=True),
    "tiny": tiny,
    "gzip": gzip,
    "upsert": upserting(tsql.merge, vectors=False),
    "upsert-vectors": upserting(tsql.merge, vectors=True),
    "load-upsert": upserting(tsql.load_changes, vectors=False),
    "load-upsert-vectors": upserting(tsql.load_changes, vectors=True),
    "load-snapshot": load_snapshot,
    "load-facts": loading_facts(keyed=False),
    "load-facts-keyed": loading_facts(keyed=True),
    "switch": switch,
}
