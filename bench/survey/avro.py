"""Writes an Avro container of longs and strings, which no peer here can do."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path

BLOCK_ROWS = 4000
MARKER = bytes(range(16))
Row = Sequence[int | str]


def encode(value: int | str | bytes) -> bytes:
    if not isinstance(value, int):
        content = value.encode() if isinstance(value, str) else value
        return encode(len(content)) + content
    rest, encoded = value << 1 ^ value >> 63, bytearray()
    while rest > 127:
        encoded.append(rest & 127 | 128)
        rest >>= 7
    return bytes([*encoded, rest])


def schema(types: dict[str, str]) -> str:
    fields = [{"name": name, "type": type} for name, type in types.items()]
    return json.dumps({"type": "record", "name": "row", "fields": fields})


def write(path: Path, types: dict[str, str], rows: list[Row], codec: str) -> None:
    header: list[int | str] = [2, "avro.schema", schema(types), "avro.codec", codec, 0]
    with path.open("wb") as file:
        file.write(b"Obj\x01" + b"".join(map(encode, header)) + MARKER)
        for start in range(0, len(rows), BLOCK_ROWS):
            block = rows[start : start + BLOCK_ROWS]
            content = b"".join(encode(value) for row in block for value in row)
            if codec == "deflate":
                content = zlib.compress(content, wbits=-zlib.MAX_WBITS)
            file.write(encode(len(block)) + encode(content) + MARKER)
