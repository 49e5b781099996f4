"""Reads back what an engine wrote, to show that every engine did the same job."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import duckdb
import pyarrow
from deltalake import DeltaTable, QueryBuilder

from bench.jobs import Export, Job, Table, writes_text
from bench.measure import BenchError
from bench.peers.duckdb_sql import read_table, read_text

Digest = tuple[int, int]  # The number of rows, and the sum of their hashes.


@dataclass(frozen=True)
class Result:
    digest: Digest
    table_bytes: int  # 0 for a job that writes no table.


def query(sql: str, **tables: pyarrow.Table) -> tuple[int, ...]:
    with duckdb.connect() as connection:
        for name, rows in tables.items():
            connection.register(name, rows)
        connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        return connection.execute(sql).fetchall()[0]


def digest(rows: str, table: Table, **tables: pyarrow.Table) -> Digest:
    values = ", ".join(f"{column.name}::{column.sql_type}" for column in table.columns)
    count, total = query(f"SELECT count(*), sum(hash(hash({values}))) FROM {rows}", **tables)
    return count, total


def data_files(folder: Path) -> list[Path]:
    if not (folder / "_delta_log").exists():
        return sorted(folder.rglob("*.parquet"))
    paths = pyarrow.table(DeltaTable(folder).get_add_actions())["path"].to_pylist()
    return [folder / unquote(path) for path in paths]


def has_vectors(folder: Path) -> bool:
    is_delta = (folder / "_delta_log").exists()
    return is_delta and "deletionVectors" in (DeltaTable(folder).protocol().reader_features or [])


def table_digest(folder: Path, files: list[Path], table: Table) -> Digest:
    """Of delta-rs's readers, only the one for SQL leaves out the rows that a vector deletes."""
    if not has_vectors(folder):
        return digest(read_table(files, table), table)
    rows = QueryBuilder().register("t", DeltaTable(folder)).execute("SELECT * FROM t")
    return digest("live", table, live=pyarrow.table(rows.read_all()))


def require_clustered(files: list[Path], table: Table) -> None:
    """Engines hash differently, but in each the key may fall only where a bucket starts."""
    for file in files if table.buckets else []:
        (falls,) = query(
            f"SELECT count(*) FILTER (fell) FROM (SELECT {table.key} < lag({table.key}) OVER ()"
            f" AS fell FROM read_parquet('{file}'))"
        )
        if falls >= table.buckets:
            raise BenchError(f"{file} is not in order of bucket and {table.key}")


def read_result(job: Job, table_folder: Path, text: Path) -> Result:
    digests, files = set(), []
    if not isinstance(job, Export):
        files = data_files(table_folder)
        require_clustered(files, job.table)
        digests.add(table_digest(table_folder, files, job.table))
    if writes_text(job):
        options = "header = false, quote = '\"', escape = '\"'"
        digests.add(digest(read_text(str(text), job.table.columns, options), job.table))
    if len(digests) > 1:
        raise BenchError(f"{text} and {table_folder} hold different rows")
    return Result(digests.pop(), sum(file.stat().st_size for file in files))
