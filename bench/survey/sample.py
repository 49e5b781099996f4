"""The tables that functions are tried on: T for T-SQL and U for U-SQL, as Parquet for DuckDB."""

import os
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb

from bench.generate import MACROS, cached
from bench.survey.probe import LAKE, TSQL, USQL

TARN = "TARN"  # The environment's name for the program.
WORDS = "['North', 'old', 'harbour', 'Green', 'mill', 'lane', 'upper', 'Market', 'stone', 'yard']"
ACCENTED = "['Nörth', 'été', 'гавань', 'Grün', 'mill', '小路', 'upper', 'Αγορά', 'stone', 'yard']"
TIME = "TIMESTAMP '2010-01-01' + to_seconds(pick(id, {}, 400000000))"
GUID = "md5(id::VARCHAR)::UUID"
SMALL = "pick(id, 30, 1000000) * 0.0001"  # Every type of number holds these.
LONG_ROWS = 100


def phrase(words: str, row: str = "id") -> str:
    return f"concat_ws(' ', {', '.join(f'one_of({row}, {n}, {words})' for n in (1, 2, 3))}, {row})"


@dataclass(frozen=True)
class Column:
    name: str
    tsql: str  # Its type, or empty if the table lacks it.
    usql: str
    recipe: str


# The types of numbers, each with DuckDB's. The column n_TYPE holds one.
NUMBERS = {
    TSQL: {
        "bit": "BOOLEAN",
        "tinyint": "UTINYINT",
        "smallint": "SMALLINT",
        "int": "INTEGER",
        "bigint": "BIGINT",
        "decimal(18,6)": "DECIMAL(18,6)",
        "decimal(38,10)": "DECIMAL(38,10)",
        "smallmoney": "DECIMAL(10,4)",
        "money": "DECIMAL(19,4)",
        "real": "FLOAT",
        "float": "DOUBLE",
    },
    USQL: {
        "sbyte": "TINYINT",
        "byte": "UTINYINT",
        "short": "SMALLINT",
        "ushort": "USMALLINT",
        "int": "INTEGER",
        "uint": "UINTEGER",
        "long": "BIGINT",
        "ulong": "UBIGINT",
        "float": "FLOAT",
        "double": "DOUBLE",
        "decimal": "DECIMAL(38,18)",
    },
}


def number_column(type: str) -> str:
    return "n_" + "".join(filter(str.isalnum, type))


COLUMNS = (
    Column("id", "bigint", "long", "id"),
    Column("k", "int", "int", "pick(id, 4, 100)::INTEGER"),
    Column("i", "int", "int", "1 + pick(id, 5, 1000000)::INTEGER"),
    Column("z", "int", "int?", "if(id % 5 > 0, pick(id, 6, 1000000)::INTEGER, NULL)"),
    Column("l", "bigint", "long", "pick(id, 7, 1000000000000)"),
    Column("b", "bit", "bool", "pick(id, 8, 2) = 0"),
    Column("f", "float", "double", "(1 + pick(id, 9, 1000000)) / 1000"),
    Column("x", "float", "double", "(1 + pick(id, 10, 999999936)) / 999999937"),
    Column("m", "decimal(18,4)", "", "money(pick(id, 11, 100000000))::DECIMAL(18,4)"),
    Column("m", "", "decimal", "money(pick(id, 11, 100000000))::DECIMAL(38,18)"),
    Column("w", "decimal(38,10)", "", "money(pick(id, 12, 100000000000))::DECIMAL(38,10)"),
    Column("t", "datetime2", "DateTime", TIME.format(13)),
    Column("u", "datetime2", "DateTime", TIME.format(14)),
    Column("d", "date", "", f"({TIME.format(13)})::DATE"),
    Column("dt", "datetime", "", TIME.format(13)),
    Column("tm", "time", "", f"({TIME.format(13)})::TIME"),
    Column("o", "datetimeoffset", "", TIME.format(13)),
    Column("g", "uniqueidentifier", "Guid", GUID),
    Column("bin", "varbinary(20)", "byte[]", "encode(left(md5(id::VARCHAR), 16))"),
    Column("s", "nvarchar(max)", "string", phrase(WORDS)),
    Column("zs", "nvarchar(50)", "string", f"if(id % 5 > 0, {phrase(WORDS, '(id // 2)')}, NULL)"),
    Column("c", "varchar(20)", "string", "'kind ' || pick(id, 15, 20)"),
    Column("ns", "varchar(20)", "string", "pick(id, 16, 10000000)::VARCHAR"),
    Column("fs", "varchar(20)", "string", "money(pick(id, 17, 100000000))::VARCHAR"),
    Column("ts", "varchar(30)", "string", f"({TIME.format(18)})::VARCHAR"),
    Column("us", "varchar(30)", "string", f"strftime({TIME.format(18)}, '%m/%d/%Y')"),
    Column("gs", "varchar(36)", "string", f"{GUID}::VARCHAR"),
    Column(
        "url",
        "varchar(100)",
        "string",
        "format('https://shop.example/aisle/{}/item/{}.html?page={}', id % 211, id, id % 7)",
    ),
    Column(
        "tags",
        "varchar(50)",
        "string",
        "array_to_string([pick(id, 19 + n, 50) FOR n IN range(2 + id % 5)], ',')",
    ),
    Column(
        "js",
        "nvarchar(200)",
        "string",
        "to_json({id: id, kind: 'kind ' || id % 37, client: {name: 'café ' || id % 1009},"
        " sizes: [id % 1920, id % 1080], paid: id % 3 = 0})::VARCHAR",
    ),
    *(Column(number_column(t), t, "", f"({SMALL})::{d}") for t, d in NUMBERS[TSQL].items()),
    *(Column(number_column(t), "", t, f"({SMALL})::{d}") for t, d in NUMBERS[USQL].items()),
)
TABLES = {TSQL: "T", USQL: "U"}
# Each table has two more forms, with only `id` and another kind of text in `s`. The long one has a
# fixed number of rows, so that its strings grow.
VARIANTS = ("_accented", "_long")


def queries(dialect: str, rows: int) -> dict[str, str]:
    name = TABLES[dialect]
    values = ", ".join(f"{c.recipe} AS {c.name}" for c in COLUMNS if getattr(c, dialect))
    numbers = f"FROM range({rows}) AS numbers (id)"
    return {
        name: f"SELECT {values} {numbers}",
        f"{name}_accented": f"SELECT id, {phrase(ACCENTED)} AS s {numbers}",
        f"{name}_long": f"SELECT id % {LONG_ROWS} AS id, string_agg({phrase(WORDS)}, ' ') AS s"
        f" {numbers} GROUP BY 1",
    }


def load(dialect: str, table: str) -> str:
    whole = table in TABLES.values()
    columns = [c for c in COLUMNS if getattr(c, dialect) and (whole or c.name in ("id", "s"))]
    declared = ", ".join(f"{c.name} {getattr(c, dialect)}" for c in columns)
    if dialect == TSQL:
        return (
            f"CREATE TABLE {table} ({declared});\n"
            f"COPY INTO {table} FROM '/{table}.parquet' WITH (FILE_TYPE = 'PARQUET');\n"
        )
    return (
        f"CREATE TABLE {table} ({declared},"
        " INDEX by_id CLUSTERED (id) DISTRIBUTED BY ROUND ROBIN);\n"
        f'@{table} = EXTRACT {declared} FROM "/{table}.parquet" USING Extractors.Parquet();\n'
        f"INSERT INTO {table} SELECT * FROM @{table};\n"
    )


def connect() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    connection.execute(MACROS + "SET enable_progress_bar = false")
    return connection


@cache
def empty(dialect: str) -> duckdb.DuckDBPyConnection:
    """The tables with no rows, which tell the types of a query."""
    connection = connect()
    for table, query in queries(dialect, 0).items():
        connection.execute(f"CREATE TABLE {table} AS {query}")
    return connection


@cache
def lake(dialect: str, rows: int) -> Path:
    tables = queries(dialect, rows)
    script = "".join(load(dialect, table) for table in tables)

    def write(folder: Path) -> None:
        with connect() as connection:
            for table, query in tables.items():
                connection.execute(f"COPY ({query}) TO '{folder}/{table}.parquet'")
        command = [os.environ[TARN], "run", "-", "--dialect", dialect, "--lake", str(folder)]
        subprocess.run(command, input=script, text=True, check=True)

    return cached(f"sample-{dialect}-{rows}", f"{MACROS}{tables}{script}", write)


def views(dialect: str) -> str:
    return "".join(
        f"CREATE OR REPLACE VIEW {table} AS FROM '{LAKE}/{table}.parquet';"
        for table in queries(dialect, 0)
    )
