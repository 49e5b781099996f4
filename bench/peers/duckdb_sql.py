"""Each job as DuckDB SQL, in the ways that might be fastest."""

from pathlib import Path

from bench.jobs import (
    BATCH,
    NOW,
    TABLE,
    TEXT,
    Column,
    Dimension,
    Export,
    Job,
    Load,
    Lookups,
    Merge,
    Snapshot,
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


def apply_snapshot(job: Snapshot, stored: str, out: Path) -> dict[str, str]:
    """One full join finds the few keys that differ, and a second pass rewrites the table."""
    key, names = job.table.key, [column.name for column in job.changes.columns]
    differs = " OR ".join(f"e.{name} IS DISTINCT FROM t.{name}" for name in names)
    find = (
        f"{UNORDERED} CREATE TEMP TABLE delta AS SELECT e.*, t.{key} AS closed"
        f" FROM {read_source(job.changes)} e FULL JOIN (FROM {stored} WHERE is_current) t"
        f" ON e.{key} = t.{key} WHERE {differs};"
    )
    closes, now = "closed IS NOT NULL AND is_current", f"TIMESTAMP '{NOW}'"
    rows = (
        f"(SELECT t.* REPLACE (if({closes}, {now}, valid_to) AS valid_to,"
        f" is_current AND closed IS NULL AS is_current)"
        f" FROM {stored} t LEFT JOIN delta ON t.{key} = closed"
        f" UNION ALL SELECT {', '.join(names)}, {now}, NULL, true"
        f" FROM delta WHERE {key} IS NOT NULL)"
    )
    return {name: find + sql for name, sql in write_table(rows, job.table, out).items()}


def look_up(job: Lookups, stored: Path, out: Path) -> dict[str, str]:
    numbers = "".join(f", coalesce(d_{d.column}.sk, -1) AS {d.number}" for d in job.dimensions)
    joins = "".join(
        f" LEFT JOIN '{members_file(stored, d)}' d_{d.column} ON f.{d.column} = d_{d.column}.id"
        for d in job.dimensions
    )
    rows = f"(SELECT f.*{numbers} FROM {read_source(job.source)} f{joins})"
    check = (
        f"SELECT if(count(*) > count(DISTINCT {job.table.key}), error('a key came twice'), 0)"
        f" FROM '{out / TABLE}/*.parquet';"
    )
    found = write_table(rows, job.table, out)
    return {name: sql + check * job.keyed for name, sql in found.items()}


def members_file(stored: Path, dimension: Dimension) -> Path:
    return stored / f"{dimension.column}.parquet"


def store_members(job: Lookups, stored: Path) -> str:
    return "".join(
        f"COPY (FROM {read_source(d.members)}) TO '{members_file(stored, d)}' ({PARQUET});"
        for d in job.dimensions
    )


def scripts(job: Job, stored: Path, out: Path) -> dict[str, str]:
    if isinstance(job, Lookups):
        return look_up(job, stored, out)
    if isinstance(job, Load):
        return write_table(read_source(job.source), job.table, out)
    table = read_table(sorted(stored.rglob("*.parquet")), job.table)
    if isinstance(job, Export):
        text = write_text(table, job.table, out)
        return {"unordered": UNORDERED + text, "ordered": text}
    if isinstance(job, Snapshot):
        return apply_snapshot(job, table, out)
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
