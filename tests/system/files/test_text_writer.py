"""Python's csv, gzip, codecs and decimal read back what OUTPUT and --format write."""

import csv
import io
import random
import struct
import subprocess
import zlib
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

SCHEMA = "id int, n long?, m decimal?, d double?, t DateTime?, s string"
EXTRACT = f'@rows = EXTRACT {SCHEMA} FROM "/in.csv" USING Extractors.Csv();\n'
PARSERS = (int, int, Decimal, float, datetime.fromisoformat, str)


def random_row(rng, number):
    digits = rng.randint(1, 38 if number // 500 % 2 else 12)
    places = rng.randint(max(0, digits - 20), 18 if number // 500 % 2 else 7)
    (any_double,) = struct.unpack("d", struct.pack("Q", rng.randrange(0x7FF0 << 48)))
    values = [
        rng.randint(-(2**63), 2**63 - 1) >> rng.randrange(64),
        Decimal(f"{rng.randrange(1 - 10**digits, 10**digits)}e-{places}"),
        rng.choice([any_double, rng.uniform(-1e6, 1e6), round(rng.random() * 100, 2)]),
        datetime(1, 1, 1) + timedelta(microseconds=rng.randrange(315 * 10**15)),
    ]
    text = "".join(rng.choices('abc ,"\r\n^é€😀', k=rng.choice([0, 3, 12, 13, 31, 33, 200])))
    return (number, *(None if rng.random() < 0.1 else value for value in values), text)


def write_input(lake, count=6000):
    rng = random.Random(5)
    rows = [random_row(rng, number) for number in range(count)]
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"{value:f}" if isinstance(value, Decimal) else value for value in row] for row in rows
    )
    lake.write("/in.csv", text.getvalue())
    return rows


def parse(text):
    return [
        tuple(
            parser(field) if field or parser is str else None
            for parser, field in zip(PARSERS, fields, strict=True)
        )
        for fields in csv.reader(io.StringIO(text, newline=""))
    ]


def inflate_one_member(data):
    inflater = zlib.decompressobj(wbits=31)
    plain = inflater.decompress(data)
    assert inflater.eof and not inflater.unused_data
    return plain


@pytest.mark.parametrize(
    ("encoding", "codec"),
    [
        ("UTF8", "utf-8"),
        ("Unicode", "utf-16-le"),
        ("BigEndianUnicode", "utf-16-be"),
        ("UTF32", "utf-32-le"),
        ("UTF7", "utf-7"),
        ("GetEncoding(1252)", "cp1252"),
        ("[ASCII]", "ascii"),
    ],
)
def test_random_rows_read_back(lake, encoding, codec):
    rows = write_input(lake)
    using = f"USING Outputters.Csv(encoding: Encoding.{encoding});"
    written = sum(
        lake.usql(f'{EXTRACT}OUTPUT @rows TO "{path}" {using}')["bytes_written"]
        for path in ("/out.csv", "/out.csv.gz")
    )
    plain, packed = lake.file("/out.csv").read_bytes(), lake.file("/out.csv.gz").read_bytes()
    expected = [(*row[:-1], row[-1].encode(codec, "replace").decode(codec)) for row in rows]
    assert parse(plain.decode(codec)) == expected
    assert parse(inflate_one_member(packed).decode(codec)) == expected
    assert written == len(plain) + len(packed)


@pytest.mark.parametrize("quoting", ["true", "false"])
def test_escaped_rows_read_back_in_tarn(lake, quoting):
    rows = write_input(lake)
    dialect = f"Text(delimiter: '€', escapeCharacter: '^', nullEscape: \"~\", quoting: {quoting})"
    lake.usql(f'{EXTRACT}OUTPUT @rows TO "/escaped.txt" USING Outputters.{dialect};')
    lake.usql(
        f'@rows = EXTRACT {SCHEMA} FROM "/escaped.txt" USING Extractors.{dialect};\n'
        'OUTPUT @rows TO "/out.csv" USING Outputters.Csv();'
    )
    assert parse(lake.file("/out.csv").read_bytes().decode()) == rows


def test_empty_gzip_is_valid(lake):
    write_input(lake, 0)
    lake.usql(f'{EXTRACT}OUTPUT @rows TO "/out.csv.gz" USING Outputters.Csv();')
    assert inflate_one_member(lake.file("/out.csv.gz").read_bytes()) == b""


def test_order_is_kept_on_millions_of_rows(lake):
    lines = [b'%d,"row"\r\n' % (n * 7919 % 3_000_000) for n in range(3_000_000)]
    lake.write("/in.csv", b"".join(lines))
    extract = '@rows = EXTRACT n int, s string FROM "/in.csv" USING Extractors.Csv();'
    for output in (
        '@rows TO "/same.csv"',
        '(SELECT * FROM @rows WHERE n % 10 == 0) TO "/some.csv.gz"',
        '@rows TO "/sorted.csv" ORDER BY n',
    ):
        lake.usql(f"{extract}\nOUTPUT {output} USING Outputters.Csv();", "--threads", "2")
    assert lake.file("/same.csv").read_bytes().splitlines(keepends=True) == lines
    some = inflate_one_member(lake.file("/some.csv.gz").read_bytes())
    assert some.splitlines(keepends=True) == [line for line in lines if b"0," in line]
    in_order = [b'%d,"row"' % n for n in range(len(lines))]
    assert lake.file("/sorted.csv").read_bytes().splitlines() == in_order


def load_table(lake):
    lake.usql(
        f"{EXTRACT}CREATE TABLE t ({SCHEMA}, INDEX i CLUSTERED (id) DISTRIBUTED BY HASH (id));\n"
        "INSERT INTO t SELECT * FROM @rows;"
    )


def print_table(lake, result_format, stdout=subprocess.PIPE):
    command = [lake.tarn, "sql", "SELECT * FROM t ORDER BY id", "--format", result_format]
    return subprocess.run(
        command, env=lake.environment, stdout=stdout, stderr=subprocess.PIPE, check=False
    )


def test_results_read_back_from_csv_and_json(lake):
    rows = write_input(lake)
    load_table(lake)
    header, body = print_table(lake, "csv").stdout.decode().split("\n", 1)
    assert header == "id,n,m,d,t,s"
    assert parse(body) == rows
    from_json = [
        tuple(v if v is None else parser(v) for parser, v in zip(PARSERS, row, strict=True))
        for row in lake.rows("SELECT * FROM t ORDER BY id")
    ]
    assert from_json == rows


def test_results_in_each_format(lake):
    lake.write("/in.csv", '1,,1.5,0.1,2031-05-06 07:08:09.5,"日本\t"\n20,-7,,NaN,,""\n')
    load_table(lake)
    assert print_table(lake, "table").stdout.decode().splitlines() == [
        "id     n                     m    d  t                      s",
        "--  ----  --------------------  ---  ---------------------  ------",
        " 1  NULL  1.500000000000000000  0.1  2031-05-06 07:08:09.5  日本\\t",
        "20    -7                  NULL  NaN  NULL                   ",
        "(2 rows)",
    ]
    assert print_table(lake, "csv").stdout.decode().splitlines()[1:] == [
        "1,,1.500000000000000000,0.1,2031-05-06 07:08:09.5,日本\t",
        '20,-7,,NaN,,""',
    ]
    assert print_table(lake, "json").stdout.decode().splitlines() == [
        "[",
        '{"id":1,"n":null,"m":1.500000000000000000,"d":0.1,"t":"2031-05-06T07:08:09.5",'
        '"s":"日本\\t"},',
        '{"id":20,"n":-7,"m":null,"d":"NaN","t":null,"s":""}',
        "]",
    ]


@pytest.mark.parametrize("result_format", ["table", "csv", "json"])
def test_results_that_cannot_be_printed_are_an_error(lake, result_format):
    write_input(lake, 3)
    load_table(lake)
    with Path("/dev/full").open("wb") as full:
        done = print_table(lake, result_format, full)
    assert done.returncode == 1
    assert b"No space left" in done.stderr
