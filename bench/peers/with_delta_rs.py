"""delta-rs writes the table. It neither parses nor writes CSV, so Polars does that for it."""

import os
import shutil
from functools import partial
from pathlib import Path

from deltalake import DeltaTable, WriterProperties, write_deltalake

from bench.jobs import TABLE, Export, Job, Merge, Upsert
from bench.peers import Variants, with_polars

SNAPPY = WriterProperties(compression="SNAPPY")


def write(job: Job, stored: Path, engine: with_polars.Engine, out: Path) -> None:
    rows = with_polars.result_rows(job, stored).collect(engine=engine)
    if isinstance(job, Merge):
        with_polars.sink_text(rows.lazy(), out).collect()
    parts = job.table.partitioning
    partition_by = [parts.column] if parts else []
    write_deltalake(
        out / TABLE,
        rows.sort(*partition_by, with_polars.row_order(job.table)) if job.table.buckets else rows,
        partition_by=partition_by or None,
        writer_properties=SNAPPY,
    )
    with_polars.check_keys(job, out)


def merge(job: Upsert, original: Path, streamed: bool, out: Path) -> None:
    """Linking the table's few files takes well under a millisecond each."""
    shutil.copytree(original, out / TABLE, copy_function=os.link)
    changes, key = with_polars.scan_source(job.changes).collect(), job.table.key
    DeltaTable(out / TABLE).merge(
        changes,
        f"t.{key} = c.{key}",
        source_alias="c",
        target_alias="t",
        writer_properties=SNAPPY,
        streamed_exec=streamed,
    ).when_matched_update_all().when_not_matched_insert_all().execute()


def merges(job: Upsert, stored: Path) -> Variants:
    original = stored.with_name("delta")
    rows = with_polars.scan_table(stored, job.table).collect()
    write_deltalake(original, rows, writer_properties=SNAPPY)
    ways = {"merge": False, "streamed merge": True}
    return {name: partial(merge, job, original, streamed) for name, streamed in ways.items()}


def variants(job: Job, stored: Path) -> Variants:
    if isinstance(job, Export):
        return {}
    if isinstance(job, Upsert):
        return merges(job, stored)
    return {engine: partial(write, job, stored, engine) for engine in with_polars.ENGINES}
