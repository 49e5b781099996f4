"""Awkward values of every U-SQL type, and their way into and out of a tarn table."""

import csv
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import pyarrow as pa

from lake import Lake

NULL = "<null>"


@dataclass(frozen=True)
class Sample:
    type: str
    stored: pa.DataType  # What another engine must see.
    parse: Callable[[str], Any]
    texts: Sequence[str]  # As in a CSV file, in ascending order, with NaN last.

    @property
    def column(self) -> str:
        return "a_" + self.type.replace("[]", "s").lower()

    @property
    def nullable_type(self) -> str:
        return self.type if self.type in ("string", "byte[]") else self.type + "?"

    @property
    def values(self) -> list[Any]:
        return [self.parse(text) for text in self.texts]

    def literal(self, text: str) -> str:
        if self.type in ("string", "Guid", "DateTime"):
            quoted = json.dumps(text, ensure_ascii=False)
            return quoted if self.type == "string" else f"{self.type}.Parse({quoted})"
        return f"({self.type}) ({text.lower()}{'m' if self.type == 'decimal' else ''})"


def integers(type: str, stored: pa.DataType, least: int, most: int) -> Sample:
    parse = Decimal if pa.types.is_decimal(stored) else int
    return Sample(type, stored, parse, [str(n) for n in sorted({least, 0, 1, most - 1, most})])


def single(text: str) -> Any:
    return pa.scalar(float(text), pa.float32()).as_py()


def moment(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


LARGEST_DECIMAL = "9" * 20 + "." + "9" * 18
SAMPLES = [
    Sample("bool", pa.bool_(), lambda text: text == "True", ["False", "True"]),
    integers("sbyte", pa.int8(), -(2**7), 2**7 - 1),
    integers("byte", pa.int16(), 0, 2**8 - 1),
    integers("short", pa.int16(), -(2**15), 2**15 - 1),
    integers("ushort", pa.int32(), 0, 2**16 - 1),
    integers("int", pa.int32(), -(2**31), 2**31 - 1),
    integers("uint", pa.int64(), 0, 2**32 - 1),
    integers("long", pa.int64(), -(2**63), 2**63 - 1),
    integers("ulong", pa.decimal128(20, 0), 0, 2**64 - 1),
    integers("char", pa.int32(), 0, 2**16 - 1),
    Sample(
        "float",
        pa.float32(),
        single,
        ["-Infinity", "-3.4028234e38", "0", "1e-45", "0.1", "3.4028234e38", "Infinity", "NaN"],
    ),
    Sample(
        "double",
        pa.float64(),
        float,
        ["-Infinity", "-1.7976931348623157e308", "0", "5e-324", "0.1", "1e23", "Infinity", "NaN"],
    ),
    Sample(
        "decimal",
        pa.decimal128(38, 18),
        Decimal,
        ["-" + LARGEST_DECIMAL, "-1.5", "0", "0.000000000000000001", "9.3", LARGEST_DECIMAL],
    ),
    Sample(
        "DateTime",
        pa.timestamp("us", "UTC"),
        moment,
        [
            "0001-01-01T00:00:00",
            "1582-10-10T12:00:00",  # A day that the Julian switch skipped.
            "1969-12-31T23:59:59.999999",
            "2024-03-10T02:30:00",  # An hour that New York skipped.
            "2024-03-10T02:30:00.000501",  # Delta's statistics have only milliseconds.
            "9999-12-31T23:59:59.999999",
        ],
    ),
    Sample(
        "Guid",
        pa.string(),
        str,
        [
            "00000000-0000-0000-0000-000000000000",
            "01234567-89ab-cdef-0123-456789abcdef",
            "ffffffff-ffff-ffff-ffff-ffffffffffff",
        ],
    ),
    Sample(
        "string",
        pa.string(),
        str,
        # The long ones differ only past the point where statistics cut them short.
        [
            "",
            " a ",
            'a,"b"\r\n\\',
            "x" * 300 + "a",
            "x" * 300 + "b",
            "é" * 200,
            "\uffee",
            "🦆" * 99,
        ],
    ),
    Sample("byte[]", pa.binary(), bytes.fromhex, ["00", "00FF7F80", "C328", "FF" * 300]),
]


def comparable(value: Any) -> Any:
    return "NaN" if isinstance(value, float) and math.isnan(value) else value


def by_id(table: pa.Table, column: str) -> list[tuple[int, Any]]:
    values = map(comparable, table[column].to_pylist())
    return sorted(zip(table["id"].to_pylist(), values, strict=True))


def numbered(values: Sequence[Any]) -> list[tuple[int, Any]]:
    return list(enumerate(map(comparable, values)))


def padded(values: Sequence[Any]) -> list[Any]:
    """The same length for every sample, with at least one null."""
    return [*values, *[None] * (10 - len(values))]


def create(table: str, columns: str, partitioned_by: str = "") -> str:
    partitioning = f"PARTITIONED BY ({partitioned_by})" if partitioned_by else ""
    return (
        f"CREATE TABLE {table} (id int, {columns},"
        f" INDEX i CLUSTERED (id) {partitioning} DISTRIBUTED BY HASH (id) INTO 4);"
    )


def extract(lake: Lake, columns: str, rows: Sequence[Sequence[Any]]) -> str:
    """Writes rows that start with an id, and returns the statement that reads them as @rows."""

    def field(value: Any) -> str:
        return NULL if value is None else '"' + str(value).replace('"', '""') + '"'

    lake.write("/in.csv", "".join(",".join(map(field, row)) + "\n" for row in rows))
    return (
        f'@rows = EXTRACT id int, {columns} FROM "/in.csv"'
        f' USING Extractors.Csv(nullEscape : "{NULL}");'
    )


def read_with_tarn(
    lake: Lake, table: str, sample: Sample, where: str = ""
) -> list[tuple[int, Any]]:
    lake.usql(
        f"@rows = SELECT id, {sample.column} FROM {table} {where};"
        f'OUTPUT @rows TO "/out.csv" ORDER BY id USING Outputters.Csv(nullEscape : "{NULL}");'
    )
    with lake.file("/out.csv").open(encoding="utf-8", newline="") as file:
        return [
            (int(id), None if text == NULL else comparable(sample.parse(text)))
            for id, text in csv.reader(file)
        ]
