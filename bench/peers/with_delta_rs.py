"""delta-rs writes the table. It neither parses nor writes CSV, so Polars does that for it."""

from functools import partial
from pathlib import Path

from deltalake import WriterProperties, write_deltalake

from bench.jobs import TABLE, Export, Job, Merge
from bench.peers import Variants, with_polars


def write(job: Job, stored: Path, engine: with_polars.Engine, out: Path) -> None:
    rows = with_polars.result_rows(job, stored).collect(engine=engine)
    if isinstance(job, Merge):
        with_polars.sink_text(rows.lazy(), out).collect()
    parts = job.table.partitioning
    partition_by = [parts.column] if parts else []
    write_deltalake(
        out / TABLE,
        rows.sort(*partition_by, with_polars.row_order(job.table)),
        partition_by=partition_by or None,
        writer_properties=WriterProperties(compression="SNAPPY"),
    )


def variants(job: Job, stored: Path) -> Variants:
    if isinstance(job, Export):
        return {}
    return {engine: partial(write, job, stored, engine) for engine in with_polars.ENGINES}
