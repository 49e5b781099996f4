"""What clients send to `tarn serve`, as seeds for tds_fuzz.c."""

import struct
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
import tds_client as tds  # noqa: E402

# Types, each with a value.
TYPED = [
    (bytes.fromhex(kind), bytes.fromhex(value))
    for kind, value in [
        ("2604", "04ffffffff"),
        ("38", "01000000"),
        ("6801", "0101"),
        ("6d08", "0800000000000000c0"),
        ("6a050402", "05007d000000"),
        ("6e08", "08fffffffffeffffff"),
        ("6f08", "08ffffffff02000000"),
        ("28", "03010000"),
        ("2901", "030f0000"),
        ("2a07", "08f6bf692ac9dab937"),
        ("2b00", "087043010000003c00"),
        ("2410", "10" + "a1" * 16),
        ("a50900", "020000ff"),
        ("af0200" + tds.LATIN1.hex(), "020080e9"),
        ("a70900" + tds.UTF8.hex(), "0300e697a5"),
        ("e7ffff" + tds.LATIN1.hex(), tds.chunks(tds.wide("é😀"), 3).hex()),
        ("f100", tds.chunks(tds.wide("<a/>")).hex()),
    ]
]
ONLY_PARAMETERS = ["1f", "2209000000010000007f", "62491f0000090000006a020501010f000000"]


def conversations():
    greeting = tds.packets(tds.PRELOGIN, tds.prelogin(tds.ENCRYPT_NOTHING))
    batch = tds.packets(tds.BATCH, tds.HEADERS + tds.wide("SELECT N'é😀'"), size=20)
    yield greeting + tds.packets(tds.LOGIN, tds.login(database="shop")) + batch
    yield tds.packets(tds.PRELOGIN, tds.prelogin(tds.ENCRYPT_ALL)) + greeting
    yield tds.packets(tds.TRANSACTION, tds.HEADERS + b"\7\0\0\1\0\0")
    for typed in [*map(b"".join, TYPED), *map(bytes.fromhex, ONLY_PARAMETERS)]:
        calls = tds.call("p", tds.argument(typed, "@p", True)), tds.call(12, tds.argument(typed))
        yield tds.packets(tds.CALLS, tds.HEADERS + b"\xff".join(calls))
    for kind, value in TYPED:
        rows = (b"\xd1" + value) * 2 + struct.pack("<B12x", tds.DONE)
        yield tds.packets(tds.BULK_ROWS, tds.bulk_columns(kind) + rows, size=16)
