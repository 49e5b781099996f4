"""A value of every type, as T-SQL spells it and as Python's drivers give it."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

GUID = "6F9619FF-8B86-D011-B42D-00C04FC964FF"
LONG_TEXT = "aé日😀" * 3000

SAMPLES = [
    ("bit", "1", True),
    ("tinyint", "255", 255),
    ("smallint", "-32768", -32768),
    ("int", "2147483647", 2**31 - 1),
    ("bigint", "-9223372036854775807", 1 - 2**63),
    ("real", "1.5", 1.5),
    ("float", "-2.5e300", -2.5e300),
    ("decimal(9,2)", "-1234567.89", Decimal("-1234567.89")),
    ("numeric(38,10)", "1" * 18 + ".0123456789", Decimal("1" * 18 + ".0123456789")),
    ("money", "-922337203685.4775", Decimal("-922337203685.4775")),
    ("smallmoney", "214748.3647", Decimal("214748.3647")),
    ("char(4)", "'ab'", "ab  "),
    ("varchar(5)", "N'hé日lo'", "hé日lo"),
    ("varchar(max)", f"N'{'é日' * 5000}'", "é日" * 5000),
    ("nchar(3)", "N'é'", "é  "),
    ("nvarchar(9)", "N'Ω😀'", "Ω😀"),
    ("nvarchar(max)", f"N'{LONG_TEXT}'", LONG_TEXT),
    ("binary(3)", "0x01", b"\1\0\0"),
    ("varbinary(max)", "0x" + "00FF" * 5000, b"\0\xff" * 5000),
    ("uniqueidentifier", f"'{GUID}'", UUID(GUID)),
    ("date", "'9999-12-31'", date(9999, 12, 31)),
    ("time(3)", "'23:59:59.12'", time(23, 59, 59, 120000)),
    ("smalldatetime", "'2031-03-09 07:05'", datetime(2031, 3, 9, 7, 5)),
    ("datetime", "'1800-03-09 07:05:01.5'", datetime(1800, 3, 9, 7, 5, 1, 500000)),
    ("datetime2", "'2031-03-09 07:05:01.123'", datetime(2031, 3, 9, 7, 5, 1, 123000)),
    (
        "datetimeoffset(0)",
        "'2031-03-09 01:05:01 +05:30'",
        datetime(2031, 3, 9, 1, 5, 1, tzinfo=timezone(timedelta(minutes=330))),
    ),
]
VALUES = tuple(value for _, _, value in SAMPLES)
NULLS = (None,) * len(SAMPLES)


def create(table: str) -> str:
    columns = ", ".join(f"c{i} {kind} NULL" for i, (kind, _, _) in enumerate(SAMPLES))
    return f"CREATE TABLE {table} ({columns}) WITH (HEAP)"


def fill(table: str) -> str:
    """With the values, and then a row of nulls."""
    rows = [spelled for _, spelled, _ in SAMPLES], ["NULL"] * len(SAMPLES)
    return "; ".join(f"INSERT {table} VALUES ({', '.join(row)})" for row in rows)
