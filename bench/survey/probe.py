"""One piece of work, for tarn and for DuckDB."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

TSQL, USQL = "tsql", "usql"
LAKE = "$LAKE"  # In DuckDB's statements, the folder of the lake.
RESULT = f"FROM read_parquet('{LAKE}/result/*.parquet')"

# Makes a folder, or finds it in the cache. Its files are put at the root of the lake.
Input = Callable[[], Path]


@dataclass(frozen=True)
class Check:
    """Two of DuckDB's queries that must give the same rows, once both engines have run."""

    actual: str
    expected: str
    script: str = ""  # More work for tarn first, and so done only on a few rows.


@dataclass(frozen=True)
class Work:
    script: str
    peer: str = ""  # Empty if DuckDB has nothing like it.
    check: Check | None = None
    inputs: tuple[Input, ...] = ()
    setup: str = ""  # Not timed; in T-SQL.
    peer_setup: str = ""
    fetches: bool = False  # The rows go all the way to the client.
    memory_mb: int = 0


@dataclass(frozen=True)
class Probe:
    name: str
    dialect: str
    work: Callable[[int], Work]  # For a number of rows.
    most_rows: int = 10_000_000
    shares_lake: bool = False  # It changes nothing, and so needs no lake of its own.


def keep_result(dialect: str, query: str) -> str:
    """A script that puts a query's rows where RESULT reads them."""
    if dialect == USQL:
        return (
            f'@result = {query};\nOUTPUT @result TO "/result/0.parquet" USING Outputters.Parquet();'
        )
    return (
        "IF NOT EXISTS (SELECT * FROM sys.external_file_formats WHERE name = 'kept')\n"
        "    CREATE EXTERNAL FILE FORMAT kept WITH (FORMAT_TYPE = PARQUET);\n"
        "CREATE EXTERNAL TABLE result WITH (LOCATION = '/result/', FILE_FORMAT = kept)"
        f" AS {query};\n"
        "DROP EXTERNAL TABLE result;"
    )
