"""T-SQL's text on many threads, against Python's csv module, and the scripts of `tarn infer`."""

import csv
import gzip
import io
import random
import re

import duckdb
import pytest

FORMAT = """CREATE EXTERNAL FILE FORMAT csv WITH (FORMAT_TYPE = DELIMITEDTEXT,
    FORMAT_OPTIONS (FIELD_TERMINATOR = ',', STRING_DELIMITER = '"', FIRST_ROW = 2));"""


def table(name, options):
    return (
        f"CREATE EXTERNAL TABLE {name} (id int NOT NULL, n int, s varchar(30))"
        f" WITH (LOCATION = '/in/', FILE_FORMAT = csv, {options});"
    )


def write_files(lake):
    """One file that lanes share, among small ones. Gives good rows, and bad rows' places."""
    draw = random.Random(3)
    good, bad = [], []
    for number, rows in enumerate([50, 0, 90_000, 3000, 7, 3000]):
        name = f"/in/{number}.csv" + ".gz" * (number == 3)
        text, line = io.StringIO(), 2
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["id", "n", "s"])
        for _ in range(rows):
            note = draw.choice([None, 'say "hi", twice', "two\nlines", "é" * 30])
            row = [len(good), draw.choice([None, draw.randrange(1000)]), note]
            if number and draw.random() < 0.03:
                row = draw.choice([[1, "x", note], [None, 1, note], [1, 1, "y" * 31], [1, 2]])
                bad.append((name, line))
            else:
                good.append(tuple(row))
            writer.writerow(row)
            line += 1 + ("two\nlines" in row)
        data = text.getvalue().encode()
        lake.write(name, gzip.compress(data, 1) if number == 3 else data)
    return good, bad


@pytest.mark.parametrize("threads", ["1", "4"])
def test_rejects_are_the_same_on_any_threads(lake, threads):
    good, bad = write_files(lake)
    script = (
        FORMAT
        + table("enough", f"REJECT_VALUE = {len(bad)}, REJECTED_ROW_LOCATION = '/bad/'")
        + table("short", f"REJECT_VALUE = {len(bad) - 1}")
        + "CREATE EXTERNAL FILE FORMAT columns WITH (FORMAT_TYPE = PARQUET);"
        + "CREATE EXTERNAL TABLE copied WITH (LOCATION = '/out/', FILE_FORMAT = columns)"
        + " AS SELECT * FROM enough;"
    )
    lake.run("sql", script, "--threads", threads, "--memory", "100MB")
    assert duckdb.sql(f"FROM '{lake.file('/out')}/*.parquet' ORDER BY id").fetchall() == good
    (reasons,) = lake.file("/bad").rglob("*.Error.txt")
    places = [line.split("\t")[:2] for line in reasons.read_text().splitlines()]
    assert [(path, int(line)) for path, line in places] == bad
    failed = lake.run("sql", "SELECT * INTO t FROM short", "--threads", threads, status=1)
    assert re.search(r"{}, line {}\b".format(*bad[0]), failed.stderr)


def test_many_small_files_name_their_rows(lake):
    for number in range(1500):
        lake.write(f"/in/{number}.csv", f"b,a\n0,{number}\n" if number % 2 else f"a\n{number}\n")
    query = """SELECT COUNT(*) FROM OPENROWSET(BULK '/in/*.csv', FORMAT = 'CSV', HEADER_ROW = TRUE)
        WITH (a int) AS r WHERE a = r.filepath(1)"""
    assert lake.rows(query) == [(1500,)]


PEOPLE = [(1, "Zoë, Jr", "007"), (2, "Bo", "12")]
SAVED = {
    "commas": 'id,name,zip\n1,"Zoë, Jr",007\n2,Bo,12\n'.encode(),
    "title": "Report for May;;\r\n\r\nid;name;zip\r\n1;Zoë, Jr;007\r\n2;Bo;12\r\n".encode(
        "utf-8-sig"
    ),
    "utf16": "id\tname\tzip\n1\tZoë, Jr\t007\n2\tBo\t12".encode("utf-16"),
    "utf16 without a mark": "id|name|zip\n1|Zoë, Jr|007\n2|Bo|12\n".encode("utf-16-le"),
    "windows": "id;name;zip\n1;Zoë, Jr;007\n2;Bo;12\n".encode("cp1252"),
    "no header": gzip.compress("1\x01Zoë, Jr\x01007\n2\x01Bo\x0112\n".encode()),
    "awkward names": '"a] int); --\nGO\n$(x)",SELECT,select\n1,"Zoë, Jr",007\n2,Bo,12\n'.encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_inferred_scripts_run(lake, form):
    lake.write("/people/o'k {1} 100%.txt", SAVED[form])
    lake.run("sql", "\n" + lake.run("infer", "/people").stdout)
    assert sorted(lake.rows("SELECT * FROM people")) == PEOPLE
    extract = lake.run("infer", "/people", "--dialect", "usql").stdout
    lake.usql(extract + 'OUTPUT @people TO "/out.csv" USING Outputters.Csv();')
    assert lake.file("/out.csv").read_text() == '1,"Zoë, Jr","007"\n2,"Bo","12"\n'


def test_long_text_and_late_nulls_reach_an_unordered_table(lake):
    """The rows fill many row groups, and the first null comes in a later batch."""
    rows = [(n if n < 3000 else None, "x" * (n % 7 * 1500) + str(n)) for n in range(3100)]
    lake.write("/in/a.csv", "".join(f"{'' if n is None else n},{text}\n" for n, text in rows))
    source = "OPENROWSET(BULK '/in/', FORMAT = 'CSV') WITH (n int, s varchar(max)) AS r"
    script = f"CREATE TABLE t WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT * FROM {source}"
    lake.run("sql", script, "--memory", "100MB")
    assert set(duckdb.sql(f"FROM '{lake.table('t')}/*.parquet'").fetchall()) == set(rows)
