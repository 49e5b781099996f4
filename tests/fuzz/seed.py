"""Fills each fuzz target's corpus from the cases: python seed.py TARN CORPORA."""

import json
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from delta_seeds import foreign_logs
from tds_seeds import conversations

CASES = Path(__file__).parents[1] / "cases"
TABLES = """
CREATE TABLE a (k int NOT NULL IDENTITY, s varchar(9) DEFAULT 'x', m money, t datetime2(3), z time,
    UNIQUE (k) NOT ENFORCED)
WITH (DISTRIBUTION = HASH(s), DELETION_VECTORS = ON, PARTITION (m RANGE RIGHT FOR VALUES (5)));
INSERT INTO a (m, t) VALUES (1, '2031-01-01'), (2, NULL), (3, NULL), (7, NULL);
DELETE FROM a WHERE m = 2;
"""
PARTITIONED = """
CREATE TABLE b (k long, d DateTime, x decimal?, INDEX i CLUSTERED (k DESC)
    PARTITIONED BY (d) DISTRIBUTED BY RANGE (k) INTO 2);
ALTER TABLE b ADD PARTITION (new DateTime(2031, 1, 1));
INSERT INTO b (k, x) PARTITION (new DateTime(2031, 1, 1)) VALUES (1, 1.5m), (2, null);
"""
PAGES = """
CREATE TABLE c (i int, b bit, r real, f float, s varchar(300), d decimal(38, 4), n bigint NOT NULL);
INSERT INTO c SELECT NULLIF(k % 3, 0), k % 2, k, NULLIF(k, 4), REPLICATE('é', k % 4 * 30), k, 7
FROM (SELECT 5 * a + b AS k FROM (VALUES (0), (1), (2), (3), (4), (5)) AS A(a)
    CROSS JOIN (VALUES (0), (1), (2), (3), (4)) AS B(b)) AS K;
"""
JSON_PATHS = ["", "a[*]", "$..a[0:2]", "a[?(@.b > 1 && @.c != 'x')]", "[*]['a','b']", "a[-1]"]
JSON_ROWS = b'{"a": [{"a": "\\u00e9", "b": 2, "c": "2031-01-01"}, {a: 1e3, b: null, /**/ c: [1]}]}'
CONVERSIONS = {
    "1,234.50": ["N2", "C", "E3", "P1", "R", "X4", "G", "#,##0.00;(0.0E+0);'z'%"],
    "Tue, 06 May 2031 16:05:00.25 +02:00": ["ddd, dd MMM yyyy HH:mm:ss.FF zzz", "O", "F", "u"],
    "5/6/31 4:05 PM": ["M/d/yy h:mm tt", "g"],
    "1.02:03:04.5": ["c", "G", r"d\.hh\:mm\:ss\.f"],
}
# Each is a schema, and a value in Avro's encoding.
AVRO_VALUES = [
    ("string", b"\2x"),
    ("int", b"\4"),
    (["null", "long"], b"\2\6"),
    ("double", bytes(8)),
    ("boolean", b"\1"),
    ("bytes", b"\2x"),
    ({"type": "array", "items": "int"}, b"\2\4\0"),
    ({"type": "map", "values": "string"}, b"\2\2k\2v\0"),
    ({"type": "enum", "name": "E", "symbols": ["X", "Y"]}, b"\2"),
    ({"type": "fixed", "name": "F", "size": 2}, b"xy"),
    (["null", "R"], b"\0"),
]


def sections():
    for case in CASES.rglob("*.case"):
        for kind, body in re.findall(r"^--- (\w+).*\n((?:(?!--- ).*\n)*)", case.read_text(), re.M):
            if kind in ("usql", "tsql"):
                yield kind, body.encode()
            elif kind == "file":
                yield "text", bytes(8) + body.encode()
                yield "text", bytes([64, 2, 1, 9, 3, 0, 66, 68]) + body.encode()
                yield "infer", b"\5" + body.encode()
                if body.startswith(("{", "[")):
                    yield "json", b"\0\1\7\0\n\n" + body.encode()


def documents():
    for number, path in enumerate(JSON_PATHS):
        yield "json", bytes([0, 3, 7, number]) + f"{path}\nb\n".encode() + JSON_ROWS
    for text, patterns in CONVERSIONS.items():
        for pattern in patterns:
            yield "convert", b"\0\xff\5" + f"{pattern}\n{text}".encode()


def avro_files():
    def sized(data):
        size = 2 * len(data)
        return (bytes([size]) if size < 128 else bytes([size & 127 | 128, size >> 7])) + data

    for number, (schema, value) in enumerate(AVRO_VALUES):
        fields = [{"name": name, "type": "string"} for name in "ab"]
        fields += [{"name": "c" if number < 6 else "d", "type": schema}]
        fields += [{"name": "c", "type": "int"}] * (number >= 6)
        record = b"\2a\2b" + value + b"\2" * (number >= 6)
        snapped = bytes([len(record), len(record) - 1 << 2]) + record
        for codec, block in (
            (b"null", record),
            (b"deflate", zlib.compress(record)[2:-4]),
            (b"snappy", snapped + zlib.crc32(record).to_bytes(4, "big")),
        ):
            text = json.dumps({"type": "record", "name": "R", "fields": fields}).encode()
            header = b"".join(map(sized, [b"avro.schema", text, b"avro.codec", codec]))
            file = b"Obj\1\4" + header + bytes(17) + b"\2" + sized(block) + bytes(16)
            yield "avro", bytes([0, 0, number % 7]) + file


def vectors():
    """Rows 1 and 2 in Roaring's array and run forms."""
    start = struct.pack("<BIQI", 2, 1681511377, 1, 0)
    yield "vector", start + struct.pack("<IIHHIHH", 12346, 1, 0, 1, 16, 1, 2)
    yield "vector", start + struct.pack("<IBHHHHH", 12347, 1, 0, 1, 1, 1, 1)


def tables(tarn):
    with tempfile.TemporaryDirectory() as lake:
        for dialect, script in ("tsql", TABLES + PAGES), ("usql", PARTITIONED):
            command = [tarn, "run", "-", "--lake", lake, "--dialect", dialect]
            subprocess.run(command, input=script, text=True, check=True)
        for log in Path(lake).glob("catalog/*/*/*/_delta_log"):
            yield "delta", b"".join(commit.read_bytes() for commit in sorted(log.glob("*.json")))
        for file in Path(lake).glob("catalog/**/*.parquet"):
            yield "parquet", b"\0" + file.read_bytes()


if __name__ == "__main__":
    tarn, corpora = sys.argv[1:]
    seeds = [*sections(), *documents(), *avro_files(), *vectors(), *tables(tarn), *foreign_logs()]
    seeds += [("tds", sent) for sent in conversations()]
    for number, (target, content) in enumerate(seeds):
        (Path(corpora) / target).mkdir(parents=True, exist_ok=True)
        (Path(corpora) / target / f"seed-{number}").write_bytes(content)
