"""What is timed, described once for every engine."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

# The clock and the extract's name that a merge stamps on its rows.
NOW = datetime(2026, 3, 2, 6, 0)
BATCH = "second"
FIRST_RUN = datetime(2026, 3, 1, 6, 0)

# In a result folder, the Parquet files are under TABLE and the text is in TEXT.
TABLE = "table"
TEXT = "rows.csv"

SQL_TYPES = {
    "bool": "BOOLEAN",
    "int": "INTEGER",
    "long": "BIGINT",
    "double": "DOUBLE",
    "decimal": "DECIMAL(38,18)",
    "amount": "DECIMAL(18,4)",
    "string": "VARCHAR",
    "DateTime": "TIMESTAMP",
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # As U-SQL spells it, or `amount` for a warehouse's usual decimal.
    recipe: str = ""  # SQL for the value in row `i`, using the macros in generate.py.

    @property
    def plain_type(self) -> str:
        return self.type.rstrip("?")

    @property
    def sql_type(self) -> str:
        return SQL_TYPES[self.plain_type]


@dataclass(frozen=True)
class Source:
    """CSV with a header, in one file or several."""

    folder: Path
    columns: tuple[Column, ...]
    quoting: bool = True
    files: int = 1
    gzip: bool = False

    @property
    def pattern(self) -> str:
        return "*.csv.gz" if self.gzip else "*.csv"

    @property
    def glob(self) -> str:
        return str(self.folder / self.pattern)

    @property
    def size_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.folder.glob(self.pattern))


@dataclass(frozen=True)
class Partitioning:
    column: str
    values: tuple[str, ...]
    stray: str  # Takes the rows whose value is not listed.


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    key: str  # A non-negative int: the clustered key, and the hash key too if `hashed`.
    hashed: bool
    buckets: int  # 0 if the rows may lie in any order.
    partitioning: Partitioning | None = None


@dataclass(frozen=True)
class Load:
    """CSV into a new table."""

    source: Source
    table: Table


@dataclass(frozen=True)
class Export:
    """A loaded table to CSV."""

    before: Load

    @property
    def table(self) -> Table:
        return self.before.table


@dataclass(frozen=True)
class Merge:
    """A full extract over a loaded table, giving the new table and the same rows as CSV.

    The table has the extract's columns, then `closed_at` for rows that the extract has lost,
    and `batch` for the last extract that held the row.
    """

    before: Load
    extract: Source

    @property
    def table(self) -> Table:
        return self.before.table


@dataclass(frozen=True)
class Change:
    """A file of rows for a loaded table."""

    before: Load
    changes: Source

    @property
    def table(self) -> Table:
        return self.before.table


@dataclass(frozen=True)
class Upsert(Change):
    """Each row replaces the one with its key, or is added."""


@dataclass(frozen=True)
class Replace(Change):
    """The rows replace all of one range of `column`."""

    column: str
    boundaries: tuple[int, ...]  # The least value of each range but the first.
    partition: int  # From 1.


@dataclass(frozen=True)
class Snapshot(Change):
    """A full extract for a type 2 table, which adds `valid_from`, `valid_to` and `is_current`."""


@dataclass(frozen=True)
class Dimension:
    members: Source  # Each has an `id` and its surrogate key `sk`.
    column: str  # The facts' column that holds an `id`.

    @property
    def number(self) -> str:
        return f"{self.column}_sk"


@dataclass(frozen=True)
class Lookups(Load):
    """Facts into a new table, each with its members' surrogate keys, or -1."""

    dimensions: tuple[Dimension, ...]
    keyed: bool  # No key may be stored twice.


Job = Load | Export | Merge | Upsert | Replace | Snapshot


def writes_text(job: Job) -> bool:
    return isinstance(job, Export | Merge)


@dataclass(frozen=True)
class Scripts:
    """How tarn does a job."""

    extension: str
    timed: str
    setup: str = ""
