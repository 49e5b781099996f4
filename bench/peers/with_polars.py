"""Polars, on its streaming and in-memory engines."""

from functools import partial
from pathlib import Path
from typing import Literal

import polars as pl

from bench.jobs import (
    BATCH,
    NOW,
    TABLE,
    TEXT,
    Export,
    Job,
    Load,
    Lookups,
    Merge,
    Snapshot,
    Source,
    Table,
    Upsert,
    writes_text,
)
from bench.peers import Variants
from bench.peers.duckdb_sql import members_file

Engine = Literal["streaming", "in-memory"]
ENGINES: tuple[Engine, ...] = ("streaming", "in-memory")
# With a stated format, times convert several times faster than the CSV reader converts them.
TIME_FORMAT = "%Y-%m-%d %H:%M:%S"
TEXT_TYPES = {
    "bool": pl.Boolean(),
    "int": pl.Int32(),
    "long": pl.Int64(),
    "double": pl.Float64(),
    "decimal": pl.Decimal(38, 18),
    "amount": pl.Decimal(18, 4),
    "string": pl.String(),
    "DateTime": pl.String(),
}


def scan_source(source: Source) -> pl.LazyFrame:
    rows = pl.scan_csv(
        source.glob,
        schema={column.name: TEXT_TYPES[column.plain_type] for column in source.columns},
        quote_char='"' if source.quoting else None,
        empty_string_is_null=False,
    )
    times = pl.col([column.name for column in source.columns if column.plain_type == "DateTime"])
    return rows.with_columns(
        times.str.to_datetime(TIME_FORMAT, time_unit="us", strict=False, cache=False)
    )


def scan_table(stored: Path, table: Table) -> pl.LazyFrame:
    parts = table.partitioning
    rows = pl.scan_parquet(stored, hive_schema={parts.column: pl.String} if parts else None)
    return rows.select(column.name for column in table.columns)


def apply_snapshot(job: Snapshot, rows: pl.LazyFrame) -> pl.LazyFrame:
    key, names = job.table.key, [column.name for column in job.changes.columns]
    current = rows.filter("is_current").select(names)
    delta = (
        scan_source(job.changes)
        .join(current, on=key, how="full", suffix="_old")
        .filter(pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_old")) for name in names))
        .collect(engine="streaming")
    )
    closes = pl.col("is_current") & pl.col(key).is_in(delta[f"{key}_old"].drop_nulls().implode())
    kept = rows.with_columns(
        valid_to=pl.when(closes).then(pl.lit(NOW)).otherwise("valid_to"),
        is_current=pl.col("is_current") & ~closes,
    )
    opened = delta.filter(pl.col(key).is_not_null()).select(
        *names, valid_from=pl.lit(NOW), valid_to=pl.lit(None, pl.Datetime("us")), is_current=True
    )
    return pl.concat([kept, opened.lazy()])


def look_up(job: Lookups, stored: Path) -> pl.LazyFrame:
    rows = scan_source(job.source)
    for d in job.dimensions:
        members = pl.scan_parquet(members_file(stored, d)).select(
            "id", pl.col("sk").alias(d.number)
        )
        rows = rows.join(members, left_on=d.column, right_on="id", how="left")
    return rows.with_columns(pl.col(d.number).fill_null(-1) for d in job.dimensions)


def check_keys(job: Job, out: Path) -> None:
    if isinstance(job, Lookups) and job.keyed:
        keys = pl.read_parquet(out / TABLE / "*.parquet", columns=[job.table.key])
        if keys.to_series().n_unique() < keys.height:
            raise ValueError("a key came twice")


def result_rows(job: Job, stored: Path) -> pl.LazyFrame:
    if isinstance(job, Lookups):
        return look_up(job, stored)
    if isinstance(job, Load):
        rows, parts = scan_source(job.source), job.table.partitioning
        if not parts:
            return rows
        value = pl.col(parts.column)
        known = value.is_in(parts.values)
        return rows.with_columns(pl.when(known).then(value).otherwise(pl.lit(parts.stray)))
    rows = scan_table(stored, job.table)
    if isinstance(job, Export):
        return rows
    if isinstance(job, Snapshot):
        return apply_snapshot(job, rows)
    if isinstance(job, Upsert):
        changes, key = scan_source(job.changes).collect(), job.table.key
        kept = rows.join(changes.lazy().select(key), on=key, how="anti")
        return pl.concat([kept, changes.lazy()])
    assert isinstance(job, Merge)
    listed = pl.col(job.table.key).is_not_null()
    joined = scan_source(job.extract).join(rows, on=job.table.key, how="full", suffix="_old")
    return joined.select(
        *(pl.when(listed).then(c.name).otherwise(f"{c.name}_old") for c in job.extract.columns),
        closed_at=pl.when(~listed).then(pl.lit(NOW)),
        batch=pl.when(listed).then(pl.lit(BATCH)).otherwise("batch"),
    )


def row_order(table: Table) -> pl.Expr:
    """Bucket, then key, as one integer."""
    key = pl.col(table.key)
    return key.hash() % table.buckets * 2**32 + key.cast(pl.UInt64) if table.hashed else key


def in_order(rows: pl.LazyFrame, table: Table) -> pl.LazyFrame:
    return rows.sort(row_order(table)) if table.buckets else rows


def sink_text(rows: pl.LazyFrame, out: Path) -> pl.LazyFrame:
    return rows.sink_csv(
        out / TEXT,
        include_header=False,
        datetime_format=TIME_FORMAT,
        maintain_order=False,
        lazy=True,
    )


def sink_parquet(rows: pl.LazyFrame, target: Path | pl.PartitionBy) -> pl.LazyFrame:
    return rows.sink_parquet(target, compression="snappy", mkdir=True, lazy=True)


def sink_table(rows: pl.LazyFrame, table: Table, out: Path) -> pl.LazyFrame:
    parts, ordered = table.partitioning, in_order(rows, table)
    if parts:
        return sink_parquet(
            ordered, pl.PartitionBy(out / TABLE, key=parts.column, include_key=False)
        )
    return sink_parquet(ordered, out / TABLE / "0.parquet")


def in_one_plan(job: Job, stored: Path, engine: Engine, out: Path) -> None:
    rows = result_rows(job, stored)
    sinks = [sink_text(rows, out)] if writes_text(job) else []
    if not isinstance(job, Export):
        sinks.append(sink_table(rows, job.table, out))
    pl.collect_all(sinks, engine=engine)
    check_keys(job, out)


def in_pieces(job: Job, stored: Path, engine: Engine, out: Path) -> None:
    """Collects the rows, then sorts and writes each partition apart, which suits the cache."""
    rows, parts = result_rows(job, stored).collect(engine=engine), job.table.partitioning
    if writes_text(job):
        sink_text(rows.lazy(), out).collect()
    pieces = {out / TABLE: rows}
    if parts:
        split = rows.partition_by(parts.column, as_dict=True, include_key=False)
        pieces = {out / TABLE / f"{parts.column}={key[0]}": piece for key, piece in split.items()}
    for folder, piece in pieces.items():
        sink_parquet(in_order(piece.lazy(), job.table), folder / "0.parquet").collect()
    check_keys(job, out)


def variants(job: Job, stored: Path) -> Variants:
    found: Variants = {engine: partial(in_one_plan, job, stored, engine) for engine in ENGINES}
    if not isinstance(job, Export):
        found |= {f"{e}, collected": partial(in_pieces, job, stored, e) for e in ENGINES}
    return found
