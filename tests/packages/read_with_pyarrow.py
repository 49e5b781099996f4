"""Imports libtarn's stream into pyarrow, which checks it. Each installation needs a process."""

import ctypes
import datetime as dt
import sys
from decimal import Decimal

import pyarrow as pa

GUID = "6F9619FF-8B86-D011-B42D-00C04FC964FF"
CASES = [
    ("bit", "1", pa.bool_(), True),
    ("tinyint", "255", pa.uint8(), 255),
    ("smallint", "-2", pa.int16(), -2),
    ("int", "3", pa.int32(), 3),
    ("bigint", "4000000000", pa.int64(), 4_000_000_000),
    ("real", "0.5", pa.float32(), 0.5),
    ("float", "0.1", pa.float64(), 0.1),
    ("decimal(4,1)", "-1.5", pa.decimal128(4, 1), Decimal("-1.5")),
    ("money", "2.25", pa.decimal128(19, 4), Decimal("2.25")),
    ("nvarchar(40)", "N'longer than twelve, Zoë'", pa.string(), "longer than twelve, Zoë"),
    ("varbinary(4)", "0x00FF", pa.binary(), b"\0\xff"),
    ("uniqueidentifier", f"'{GUID}'", pa.string(), GUID),
    ("date", "'2026-05-03'", pa.date32(), dt.date(2026, 5, 3)),
    ("time", "'08:30:01.25'", pa.time64("us"), dt.time(8, 30, 1, 250_000)),
    ("datetime2", "'2026-05-03 08:30'", pa.timestamp("us"), dt.datetime(2026, 5, 3, 8, 30)),
    (
        "datetimeoffset",
        "'2026-05-03 08:30 +02:00'",
        pa.timestamp("us", "UTC"),
        dt.datetime(2026, 5, 3, 6, 30, tzinfo=dt.UTC),
    ),
]

tarn, connection = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p()
stream = (ctypes.c_void_p * 5)()
columns = ", ".join(f"CAST(IIF(n % 3 = 0, NULL, {text}) AS {kind})" for kind, text, _, _ in CASES)
query = f"""SELECT {columns} FROM (SELECT ROW_NUMBER() OVER (ORDER BY value) AS n
    FROM STRING_SPLIT(REPLICATE(',', 4999), ',')) AS numbers ORDER BY n"""
assert tarn.tarn_open(sys.argv[2].encode(), None, ctypes.byref(connection)) == 0
assert tarn.tarn_query(connection, query.encode(), ctypes.c_size_t(0), None, stream) == 0
table = pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)).read_all()
tarn.tarn_close(connection)

table.validate(full=True)
for column, (_, _, kind, value) in zip(table.columns, CASES, strict=True):
    assert column.type == kind, column.type
    assert column.to_pylist() == [value if n % 3 else None for n in range(1, 5001)], kind
