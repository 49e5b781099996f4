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


def decode_variant(value: bytes, metadata: bytes) -> Any:
    """Objects, integers and short strings whose sizes and offsets take one byte."""
    basic, detail = value[0] & 3, value[0] >> 2
    if basic == 0 and 3 <= detail <= 6:
        return int.from_bytes(value[1 : 1 + (1 << detail - 3)], "little", signed=True)
    if basic == 1:
        return value[1 : 1 + detail].decode()
    assert (basic, detail, metadata[0] >> 6) == (2, 0, 0), value
    count, ends, names = value[1], metadata[2:], metadata[metadata[1] + 3 :]
    ids, starts, data = value[2 : 2 + count], value[2 + count :], value[3 + 2 * count :]
    return {
        names[ends[id] : ends[id + 1]].decode(): decode_variant(data[start:], metadata)
        for id, start in zip(ids, starts, strict=False)
    }


def plain(value: Any, kind: pa.DataType) -> Any:
    """One form for a value from Arrow and from tarn's JSON, in which nested ones are text."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    if isinstance(value, str) and pa.types.is_nested(kind):
        value = json.loads(value, parse_float=Decimal)
    if value is None:
        return None
    if pa.types.is_struct(kind) and {field.name for field in kind} == {"value", "metadata"}:
        is_encoded = isinstance(value, dict) and isinstance(value.get("value"), bytes)
        return json.dumps(decode_variant(**value) if is_encoded else value, sort_keys=True)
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
