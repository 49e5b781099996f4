"""Tests that the planner turns into ranges or moves, against Python and the rows that are read."""

import datetime as dt
import json
import random

import pytest

from lake import Lake

ROWS = 60_000  # A table this large is worth a query of its own for a watermark.
START = dt.datetime(2028, 1, 1)
TIMES = [START + dt.timedelta(minutes=35 * n) for n in range(ROWS)]  # Up to the end of 2031.


@pytest.fixture(scope="module")
def sales(tarn, tmp_path_factory):
    """A partition for each year, and one row with no time."""
    lake = Lake(tarn, tmp_path_factory.mktemp("skipping"))
    lines = (f"{n},{time},{time.date()},{n % 4}\n" for n, time in enumerate(TIMES))
    lake.write("/in.csv", "".join(lines) + f"{ROWS},,,0\n")
    lake.run(
        "sql",
        """CREATE TABLE sale (id int, at datetime2, day date, shop int) WITH (HEAP,
             PARTITION (at RANGE RIGHT FOR VALUES ('2029-01-01', '2030-01-01', '2031-01-01')));
           COPY INTO sale FROM '/in.csv';
           CREATE TABLE mark (name varchar(9), at datetime2, text varchar(30));
           INSERT mark VALUES ('sale', '2031-12-01', '2031-12-01'), ('twice', '2031-01-01', 'no'),
                              ('twice', '2031-02-01', NULL), ('unset', NULL, NULL);
           CREATE TABLE shop (id int, code varchar(9));
           INSERT shop VALUES (0, '10'), (1, '11'), (2, '12'), (3, '13'), (9, 'closed')""",
    )
    return lake


def counts_and_rows_read(lake, queries):
    record = lake.folder / "stats.json"
    script = ";\n".join(f"SELECT COUNT(*) AS n FROM {query}" for query in queries)
    printed = lake.run("sql", script, "--stats", record).stdout
    counts = [int(word) for word in printed.split() if word != "n"]
    return counts, [job["totals"]["rows_read"] for job in json.loads(record.read_text())["jobs"]]


def test_a_watermark_skips_partitions(sales):
    mark = dt.datetime(2031, 12, 1)
    of_sale = "FROM mark WHERE name = 'sale'"
    later = sum(time > mark for time in TIMES)
    wanted = {
        f"sale WHERE at > (SELECT at {of_sale})": later,
        "sale WHERE at > (SELECT MAX(at) FROM mark)": later,
        "sale WHERE at > (SELECT TOP 1 at FROM mark ORDER BY at DESC)": later,
        f"sale WHERE at > (SELECT CAST(text AS datetime2) {of_sale})": later,
        f"sale WHERE at > (SELECT DATEADD(day, -7, MAX(at)) {of_sale})": later + 288,
        f"""sale JOIN shop ON shop.id = shop WHERE at > (SELECT at {of_sale})
            AND at <= (SELECT MAX(at) FROM sale WHERE at < '2031-12-02' AND at > '2031')""": sum(
            mark < time < dt.datetime(2031, 12, 2) for time in TIMES
        ),
        "sale JOIN mark ON sale.at > mark.at WHERE name = 'sale'": later,
        "sale JOIN (SELECT MAX(day) AS last FROM sale) AS m ON at = CAST(last AS datetime2)": sum(
            time == dt.datetime.combine(TIMES[-1], dt.time()) for time in TIMES
        ),
        "sale JOIN (SELECT MAX(at) AS last FROM sale) AS m ON at = last": 1,
        "mark, sale WHERE name = 'sale' AND sale.at > mark.at": later,
    }
    counts, rows_read = counts_and_rows_read(sales, wanted)
    assert counts == list(wanted.values())
    assert max(rows_read) < 0.6 * ROWS


def test_a_watermark_of_no_row_or_several(sales):
    unset = "(SELECT MAX(at) AS last FROM mark WHERE name = 'unset') AS m"
    january, february, december = (
        sum(time > dt.datetime(2031, month, 1) for time in TIMES) for month in (1, 2, 12)
    )
    wanted = {
        "sale WHERE at > (SELECT at FROM mark WHERE name = 'none')": 0,
        "sale WHERE at > (SELECT at FROM mark WHERE name = 'unset')": 0,
        "sale WHERE id < 3 OR at > (SELECT at FROM mark WHERE name = 'unset')": 3,
        "sale WHERE id < 0 AND at > (SELECT at FROM mark WHERE name = 'twice')": 0,
        "sale JOIN mark ON sale.at > mark.at WHERE name = 'twice'": january + february,
        "sale JOIN mark ON sale.at > mark.at WHERE name = 'none'": 0,
        f"sale JOIN {unset} ON at = last": 0,
        f"sale JOIN {unset} ON at = last OR (at IS NULL AND last IS NULL)": 1,
        "sale JOIN mark ON sale.at > mark.at WHERE name = 'sale' OR id = 0": december,
    }
    assert counts_and_rows_read(sales, wanted)[0] == list(wanted.values())
    for value, error in [("at", "512"), ("MAX(CAST(text AS date))", "241")]:
        query = f"SELECT id FROM sale WHERE at > (SELECT {value} FROM mark WHERE name = 'twice')"
        assert f"error {error}" in sales.run("sql", query, status=1).stderr


def test_a_watermark_stays_in_the_lineage(sales):
    query = "SELECT id FROM sale WHERE at > (SELECT MAX(at) FROM mark)"
    sales.run("sql", f"CREATE TABLE fresh WITH (HEAP) AS {query}")
    assert "master.dbo.mark" in sales.run("lineage", "fresh").stdout


def test_an_extreme_reads_only_the_files_that_may_hold_it(lake):
    lake.run(
        "sql",
        """CREATE TABLE t (n int, m int) WITH (HEAP, DELETION_VECTORS = ON);
           INSERT t VALUES (1, 9), (2, 9); INSERT t VALUES (3, 1), (8, 1);
           INSERT t VALUES (5, 1), (6, 1); INSERT t VALUES (NULL, 1), (NULL, 1), (20, 1);
           DELETE t WHERE n = 20""",
    )
    wanted = {"MAX(n) FROM t": 8, "MIN(n) FROM t": 1, "MAX(n) + MAX(m) FROM t": 17}
    wanted |= {"MIN(n) FROM t WHERE m = 1": 3, "MAX(-n) FROM t": -1, "MIN(n) + COUNT(*) FROM t": 9}
    record = lake.folder / "stats.json"
    printed = lake.run("sql", ";".join(f"SELECT {q}" for q in wanted), "--stats", record).stdout
    assert [int(line) for line in printed.split() if line != '""'] == list(wanted.values())
    rows_read = [job["totals"]["rows_read"] for job in json.loads(record.read_text())["jobs"]]
    assert rows_read[:3] == [7, 2, 9]


MIDDLE = dt.date(2030, 6, 15)
FUNCTIONS = {
    "YEAR({})": lambda time: time.year,
    "DATEPART(yy, {})": lambda time: time.year,
    "CAST({} AS date)": lambda time: time.date(),
    "YEAR(CAST({} AS date))": lambda time: time.year,
    f"DATEDIFF(day, {{}}, '{MIDDLE}')": lambda time: (MIDDLE - time.date()).days,
    f"DATEDIFF(month, '{MIDDLE}', {{}})": lambda time: (time.year - 2030) * 12 + time.month - 6,
}
COMPARISONS = {"<": "lt", "<=": "le", "=": "eq", "<>": "ne", ">=": "ge", ">": "gt"}


def test_a_function_of_a_time_gives_the_same_rows_as_a_range(sales):
    rng, wanted = random.Random(1), {}
    for function, compute in FUNCTIONS.items():
        values = list(map(compute, TIMES))
        for sign, name in COMPARISONS.items():
            a, b = rng.sample(values, 2)
            value = function.format(rng.choice(["at", "day"]))
            holds = sum(map(getattr(a, f"__{name}__"), values))
            wanted[f"sale WHERE '{a}' {sign} {value}"] = holds
            wanted[f"sale WHERE NOT '{a}' {sign} {value}"] = ROWS - holds
        wanted[f"sale WHERE {value} IN ('{a}', '{b}')"] = sum(v in (a, b) for v in values)
    wanted |= {"sale WHERE YEAR(at) >= 1": ROWS, "sale WHERE YEAR(day) > 9999": 0}
    assert counts_and_rows_read(sales, wanted)[0] == list(wanted.values())


def test_a_function_of_a_time_skips_partitions(sales):
    tests = ["YEAR(at) = 2029", "CAST(at AS date) = '2030-03-03'", "YEAR(day) IN (2028)"]
    tests += ["DATEDIFF(day, at, '2032-01-01') <= 30"]
    _, rows_read = counts_and_rows_read(sales, (f"sale WHERE {test}" for test in tests))
    assert max(rows_read) < 0.3 * ROWS


def test_a_property_of_a_time_skips_files(lake):
    lake.usql("CREATE TABLE T (t DateTime, INDEX i CLUSTERED (t) DISTRIBUTED BY ROUND ROBIN);")
    for year in (2030, 2031):
        first, last = f"new DateTime({year}, 1, 1)", f"new DateTime({year}, 12, 31, 23, 0, 0)"
        lake.usql(f"INSERT T VALUES ({first}), ({last});")
    totals = lake.usql(
        """@found = SELECT t.Month AS n FROM T WHERE t.Year == 2031
                    UNION ALL SELECT t.Hour AS n FROM T WHERE t.Date == new DateTime(2031, 12, 31);
           OUTPUT @found TO "/o.csv" ORDER BY n USING Outputters.Csv();"""
    )
    assert lake.get("/o.csv").split() == [b"1", b"12", b"23"]
    assert totals["rows_read"] == 4


def test_a_test_that_can_fail_does_so_only_for_joined_rows(sales):
    joined = "sale JOIN shop ON shop.id = shop WHERE"
    wanted = {
        f"{joined} CAST(code AS int) = 11": ROWS // 4,
        f"{joined} 100 / (shop.id - 9) = -11 AND CAST(code AS int) > 0": ROWS // 4 + 1,
        "shop LEFT JOIN sale ON shop.id = shop WHERE 1 / (shop.id + 1) = 0": ROWS // 4 * 3 + 1,
    }
    assert counts_and_rows_read(sales, wanted)[0] == list(wanted.values())
    failing = "SELECT COUNT(*) FROM shop LEFT JOIN sale ON shop.id = shop WHERE 0 = code"
    assert "closed" in sales.run("sql", failing, status=1).stderr


NEIGHBOURS = "a.shop / 2 = b.shop / 2 AND a.id = b.id + 1"


def test_a_test_that_can_fail_becomes_a_key(sales):
    """Each of these would otherwise try about two billion pairs."""
    numbered = "(SELECT shop, ROW_NUMBER() OVER (PARTITION BY shop ORDER BY id) AS n FROM sale)"
    wanted = {
        f"sale a JOIN sale b ON {NEIGHBOURS}": ROWS // 2,
        f"sale a, sale b WHERE {NEIGHBOURS} AND b.id % 4 = 0": ROWS // 4,
        f"sale a LEFT JOIN sale b ON {NEIGHBOURS} WHERE b.id IS NULL": ROWS // 2 + 1,
        f"sale a FULL JOIN sale b ON {NEIGHBOURS}": ROWS // 2 + 2 * (ROWS // 2 + 1),
        f"sale a WHERE NOT EXISTS (SELECT 1 FROM sale b WHERE {NEIGHBOURS})": ROWS // 2 + 1,
        f"{numbered} a JOIN {numbered} b ON a.shop = b.shop AND a.n = b.n + 1": ROWS + 1 - 4,
        """sale a JOIN sale b ON a.at > DATEADD(hour, -1, b.at)
           AND DATEADD(hour, 1, b.at) > a.at""": 3 * ROWS - 2,
    }
    assert counts_and_rows_read(sales, wanted)[0] == list(wanted.values())


def test_a_key_that_can_fail_does_so_only_for_matching_rows(sales):
    codes = """(SELECT id, CASE WHEN id = 7 THEN 'none' ELSE CAST(id AS varchar) END AS code
                FROM sale)"""
    joined = f"sale a JOIN {codes} b ON a.id = b.id AND a.id = CAST(b.code AS int)"
    wanted = {f"{joined} WHERE a.shop = 0": ROWS // 4 + 1, f"{joined} AND code <> 'none'": ROWS}
    assert counts_and_rows_read(sales, wanted)[0] == list(wanted.values())
    assert "none" in sales.run("sql", f"SELECT COUNT(*) FROM {joined}", status=1).stderr
