"""Compares what tarn prints for a table with Arrow's values, nested ones too."""

import json
import math
import struct
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import pyarrow as pa

from lake import Lake


def is_list(kind: pa.DataType) -> bool:
    tests = (pa.types.is_list, pa.types.is_large_list, pa.types.is_list_view)
    return any(test(kind) for test in tests)


def is_bytes(kind: pa.DataType) -> bool:
    tests = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view)
    return any(test(kind) for test in tests)


def plain_scalar(value: Any, kind: pa.DataType) -> Any:
    if pa.types.is_floating(kind):
        real = float(value)
        return "NaN" if math.isnan(real) else struct.pack("f" if kind.bit_width < 64 else "d", real)
    if pa.types.is_timestamp(kind):
        moment = datetime.fromisoformat(value) if isinstance(value, str) else value
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    if pa.types.is_boolean(kind):
        return value in (True, "True", "true")
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return Decimal(value)
    if isinstance(value, str) and pa.types.is_date(kind):
        return date.fromisoformat(value)
    if isinstance(value, str) and is_bytes(kind):
        return bytes.fromhex(value.removeprefix("0x"))
    return value


def plain(value: Any, kind: pa.DataType) -> Any:
    """One form for a value from Arrow and from tarn's JSON, in which nested ones are text."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    if isinstance(value, str) and pa.types.is_nested(kind):
        value = json.loads(value, parse_float=Decimal)
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return tuple(plain(value[field.name], field.type) for field in kind)
    if pa.types.is_map(kind):
        pairs = value.items() if isinstance(value, dict) else value
        return frozenset((plain(k, kind.key_type), plain(v, kind.item_type)) for k, v in pairs)
    if is_list(kind):
        return tuple(plain(item, kind.value_type) for item in value)
    return plain_scalar(value, kind)


def difference(lake: Lake, table: str, expected: pa.Table) -> str:
    """Empty if the table has just these columns and rows, in any order."""
    printed = lake.run("sql", f"SELECT * FROM [{table}]", "--format", "json").stdout
    found = json.loads(printed, parse_float=Decimal)
    if found and set(found[0]) != set(expected.column_names):
        return f"columns {list(found[0])}, not {expected.column_names}"
    ours, theirs = (
        Counter(tuple(plain(row[f.name], f.type) for f in expected.schema) for row in rows)
        for rows in (found, expected.to_pylist())
    )
    if ours == theirs:
        return ""
    return f"extra {list(ours - theirs)[:1]}, missing {list(theirs - ours)[:1]}"
