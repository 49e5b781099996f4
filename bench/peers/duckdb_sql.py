"""Each job as DuckDB SQL, in the ways that might be fastest."""

from pathlib import Path

from bench.jobs import (
    BATCH,
    NOW,
    TABLE,
    TEXT,
    Column,
    Export,
    Job,
    Load,
    Merge,
    Source,
    Table,
    Upsert,
)

PARQUET = "FORMAT parquet, COMPRESSION snappy"
UNORDERED = "SET preserve_insertion_order = false;"


def read_text(path: str, columns: tuple[Column, ...], options: str) -> str:
    """As in U-SQL, an empty field in a string column is the empty string."""
    types = {column.name: column.sql_type for column in columns}
    strings = [column.name for column in columns if column.type == "string"]
    not_null = f", force_not_null = {strings}" if strings else ""
    return f"read_csv('{path}', columns = {types}, auto_detect = false, {options}{not_null})"


def read_source(source: Source) -> str:
    quote = '"' if source.quoting else ""
    options = f"header = true, quote = '{quote}', escape = '{quote}'"
    return read_text(source.glob, source.columns, options)


def read_table(files: list[Path], table: Table) -> str:
    parts = table.partitioning
    hive = f"hive_types = {{{parts.column}: VARCHAR}}" if parts else "hive_partitioning = false"
    return f"read_parquet({[str(file) for file in files]}, {hive})"


def row_order(table: Table) -> str:
    """Bucket, then key, as one integer."""
    if not table.hashed:
        return table.key
    return f"((hash({table.key}) % {table.buckets})::BIGINT << 32) + {table.key}"


def write_table(rows: str, table: Table, out: Path) -> dict[str, str]:
    order, target = row_order(table), out / TABLE
    if not table.partitioning:
        query = (
            f"COPY (FROM {rows} ORDER BY {order})"
            if table.buckets
            else f"{UNORDERED} COPY (FROM {rows})"
        )
        return {
            "one file": f"{query} TO '{target}/0.parquet' ({PARQUET});",
            "file per thread": f"{query} TO '{target}' ({PARQUET}, PER_THREAD_OUTPUT, OVERWRITE);",
        }
    parts = table.partitioning
    column = parts.column
    routed = (
        f"SELECT * REPLACE (CASE WHEN {column} IN {parts.values} THEN {column}"
        f" ELSE '{parts.stray}' END AS {column}) FROM {rows}"
    )
    options = f"{PARQUET}, PARTITION_BY ({column}), ORDER_BY ({order}), APPEND"
    each = "".join(
        f"COPY (FROM routed WHERE {column} = '{value}') TO '{target}' ({options});"
        for value in (*parts.values, parts.stray)
    )
    return {
        "streaming": f"{UNORDERED} COPY ({routed}) TO '{target}' ({options});",
        "staged": f"{UNORDERED} CREATE TEMP TABLE routed AS {routed}; {each}",
    }


def write_text(rows: str, table: Table, out: Path) -> str:
    names = ", ".join(column.name for column in table.columns)
    return f"COPY (SELECT {names} FROM {rows}) TO '{out / TEXT}' (HEADER false);"


def merged_rows(job: Merge, stored: str) -> str:
    key = job.table.key
    listed = f"e.{key} IS NOT NULL"
    chosen = ", ".join(
        f"if({listed}, e.{c.name}, t.{c.name}) AS {c.name}" for c in job.extract.columns
    )
    return (
        f"SELECT {chosen}, if({listed}, NULL, TIMESTAMP '{NOW}') AS closed_at,"
        f" if({listed}, '{BATCH}', t.batch) AS batch"
        f" FROM {read_source(job.extract)} e FULL JOIN {stored} t ON e.{key} = t.{key}"
    )


def scripts(job: Job, stored: Path, out: Path) -> dict[str, str]:
    if isinstance(job, Load):
        return write_table(read_source(job.source), job.table, out)
    table = read_table(sorted(stored.rglob("*.parquet")), job.table)
    if isinstance(job, Export):
        text = write_text(table, job.table, out)
        return {"unordered": UNORDERED + text, "ordered": text}
    if isinstance(job, Upsert):
        changes = f"CREATE TEMP TABLE changes AS FROM {read_source(job.changes)};"
        rows = f"(FROM {table} t ANTI JOIN changes USING ({job.table.key}) UNION ALL FROM changes)"
        return {name: changes + sql for name, sql in write_table(rows, job.table, out).items()}
    assert isinstance(job, Merge)
    join = (
        f"{UNORDERED} CREATE TEMP TABLE merged AS {merged_rows(job, table)};"
        f" {write_text('merged', job.table, out)} RESET preserve_insertion_order;"
    )
    return {name: join + sql for name, sql in write_table("merged", job.table, out).items()}
