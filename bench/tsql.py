"""The T-SQL scripts for each job."""

from dataclasses import replace

from bench.jobs import (
    FIRST_RUN,
    Column,
    Load,
    Lookups,
    Replace,
    Scripts,
    Snapshot,
    Source,
    Table,
    Upsert,
)

TYPES = {
    "bool": "bit",
    "int": "int",
    "long": "bigint",
    "double": "float",
    "amount": "decimal(18, 4)",
    "string": "nvarchar(500)",
    "DateTime": "datetime2(3)",
}

FILES = """CREATE EXTERNAL DATA SOURCE lake WITH (TYPE = HADOOP, LOCATION = 'adl://bench.azuredatalakestore.net');
CREATE EXTERNAL FILE FORMAT csv WITH (FORMAT_TYPE = DELIMITEDTEXT,
    FORMAT_OPTIONS (FIELD_TERMINATOR = ',', STRING_DELIMITER = '"', FIRST_ROW = 2));
"""


def declarations(columns: tuple[Column, ...]) -> str:
    return ",\n    ".join(f"{column.name} {TYPES[column.plain_type]}" for column in columns)


def external_table(name: str, source: Source) -> str:
    return (
        f"CREATE EXTERNAL TABLE {name} (\n    {declarations(source.columns)}\n)"
        f" WITH (LOCATION = '/{source.folder.name}/', DATA_SOURCE = lake, FILE_FORMAT = csv);\n"
    )


def ctas(table: Table, rows: str, *options: str) -> str:
    distribution = f"HASH({table.key})" if table.hashed else "ROUND_ROBIN"
    listed = ", ".join([f"DISTRIBUTION = {distribution}", *options])
    return f"CREATE TABLE {table.name} WITH ({listed}) AS SELECT * FROM {rows};\n"


def load(job: Load) -> Scripts:
    return Scripts("sql", ctas(job.table, "input"), FILES + external_table("input", job.source))


def setup(before: Load, changes: Source, *options: str) -> str:
    return (
        FILES
        + external_table("input", before.source)
        + external_table("changes", changes)
        + ctas(before.table, "input", *options)
    )


def merge(job: Upsert, *, deletion_vectors: bool) -> Scripts:
    key = job.table.key
    names = [column.name for column in job.table.columns]
    timed = (
        f"MERGE {job.table.name} AS t USING changes AS c ON t.{key} = c.{key}\n"
        f"WHEN MATCHED THEN UPDATE SET {', '.join(f'{n} = c.{n}' for n in names if n != key)}\n"
        f"WHEN NOT MATCHED THEN INSERT ({', '.join(names)})\n"
        f"    VALUES ({', '.join(f'c.{name}' for name in names)});\n"
    )
    options = ["DELETION_VECTORS = ON"] if deletion_vectors else []
    return Scripts("sql", timed, setup(job.before, job.changes, *options))


def load_changes(job: Upsert, *, deletion_vectors: bool) -> Scripts:
    timed = (
        f"LOAD INTO {job.table.name} FROM CHANGES (SELECT * FROM changes) KEY ({job.table.key});\n"
    )
    return replace(merge(job, deletion_vectors=deletion_vectors), timed=timed)


def load_snapshot(job: Snapshot) -> Scripts:
    names = ", ".join(column.name for column in job.changes.columns)

    def statement(rows: str) -> str:
        return (
            f"LOAD INTO {job.table.name} FROM SNAPSHOT (SELECT {names} FROM {rows})"
            f" KEY ({job.table.key}) SCD TYPE 2"
        )

    tables = external_table("input", job.before.source) + external_table("changes", job.changes)
    first = f"{statement('input')} AS OF '{FIRST_RUN}';\n"
    return Scripts("sql", statement("changes") + ";\n", FILES + tables + first)


def load_facts(job: Lookups) -> Scripts:
    before = FILES + external_table("input", job.source)
    timed = f"LOAD INTO {job.table.name} FROM CHANGES (SELECT * FROM input)\n"
    for dimension in job.dimensions:
        name = dimension.column
        before += external_table(f"{name}_input", dimension.members) + (
            f"LOAD INTO {name} FROM SNAPSHOT (SELECT id, name FROM {name}_input)"
            " KEY (id) SURROGATE KEY sk;\n"
        )
        timed += f"LOOKUP {dimension.number} FROM {name} USING ({name})\n"
    return Scripts("sql", timed + (f"KEY ({job.table.key});\n" if job.keyed else ";\n"), before)


def switch(job: Replace) -> Scripts:
    boundaries = ", ".join(map(str, job.boundaries))
    ranges = f"PARTITION ({job.column} RANGE RIGHT FOR VALUES ({boundaries}))"
    timed = ctas(replace(job.table, name="staged"), "changes", ranges) + (
        f"ALTER TABLE staged SWITCH PARTITION {job.partition}"
        f" TO {job.table.name} PARTITION {job.partition} WITH (TRUNCATE_TARGET = ON);\n"
        "DROP TABLE staged;\n"
    )
    return Scripts("sql", timed, setup(job.before, job.changes, ranges))


def delete_and_insert(job: Replace) -> Scripts:
    low, high = job.boundaries[job.partition - 2 : job.partition]
    timed = (
        "BEGIN TRANSACTION;\n"
        f"DELETE FROM {job.table.name} WHERE {job.column} >= {low} AND {job.column} < {high};\n"
        f"INSERT INTO {job.table.name} SELECT * FROM changes;\n"
        "COMMIT;\n"
    )
    return Scripts("sql", timed, setup(job.before, job.changes))


def loop(assignments: int) -> str:
    """Fails unless it has counted right."""
    return (
        "DECLARE @i int = 0;\n"
        f"WHILE @i < {assignments} SET @i = @i + 1;\n"
        f"IF @i <> {assignments} THROW 50000, 'the loop miscounted', 1;\n"
    )
