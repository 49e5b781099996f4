"""What DuckDB does on its own to order, guards, sinks, paths and decimals, on millions of rows."""

import shutil
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pytest

from lake import Lake

ROWS = 2_000_000
THREADS = ("--threads", "2")
SOURCE = """@rows = EXTRACT id int, shuffled int, text string, divisor int
                    FROM "/rows.csv" USING Extractors.Csv();"""


@pytest.fixture(scope="module")
def rows():
    """Every tenth row has text that is no number, and a divisor of zero."""
    ids = pa.array(range(ROWS), pa.int64())
    divisor = pa.array([i % 10 for i in range(ROWS)])
    return pa.table(
        {
            "id": ids,
            "shuffled": pa.array([i * 7919 % ROWS for i in range(ROWS)]),
            "text": pc.if_else(pc.equal(divisor, 0), "none", pc.cast(ids, pa.string())),
            "divisor": divisor,
        }
    )


@pytest.fixture(scope="module")
def rows_file(rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("traps") / "rows.csv"
    pyarrow.csv.write_csv(rows, path, pyarrow.csv.WriteOptions(include_header=False))
    return path


@pytest.fixture
def big(lake, rows_file):
    shutil.copy(rows_file, lake.file("/rows.csv"))
    return lake


def first_column(lake, name):
    options = pyarrow.csv.ReadOptions(autogenerate_column_names=True)
    return pyarrow.csv.read_csv(lake.file(name), options).column(0).to_pylist()


@pytest.mark.parametrize("memory", ["4GB", "100MB"])
def test_a_sorted_output_is_in_exact_order(big, memory):
    big.usql(
        SOURCE
        + """OUTPUT (SELECT shuffled, text + text + text AS ballast FROM @rows)
             TO "/sorted.csv" ORDER BY shuffled DESC USING Outputters.Csv();""",
        *THREADS,
        "--memory",
        memory,
    )
    assert first_column(big, "/sorted.csv") == list(range(ROWS - 1, -1, -1))


def test_sorted_outputs_of_one_rowset_keep_their_own_orders(big):
    big.usql(
        SOURCE
        + """@r = SELECT shuffled FROM @rows;
             OUTPUT @r TO "/up.csv" ORDER BY shuffled USING Outputters.Csv();
             OUTPUT @r TO "/page.csv" ORDER BY shuffled DESC OFFSET 5 ROWS FETCH 700000 ROWS
             USING Outputters.Csv();
             OUTPUT @r TO "/top.csv" ORDER BY shuffled FETCH 400000 ROWS USING Outputters.Csv();""",
        *THREADS,
    )
    assert first_column(big, "/up.csv") == list(range(ROWS))
    assert first_column(big, "/page.csv") == list(range(ROWS - 6, ROWS - 700_006, -1))
    assert first_column(big, "/top.csv") == list(range(400_000))


def test_a_sorted_result_set_is_in_exact_order(big):
    big.usql(
        SOURCE
        + """CREATE TABLE T (INDEX i CLUSTERED (id) DISTRIBUTED BY HASH (id))
             AS SELECT id, shuffled FROM @rows;"""
    )
    printed = big.run("sql", "SELECT shuffled FROM T ORDER BY 1", *THREADS).stdout
    assert printed.split()[1:] == [str(n) for n in range(ROWS)]


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("true", range(ROWS)),
        ("id % 1000 == 7", range(7, ROWS, 1000)),
        ("id < 10 || id >= 1500000", [*range(10), *range(1_500_000, ROWS)]),
    ],
)
def test_a_filtered_file_keeps_its_order(big, condition, kept):
    big.usql(
        SOURCE
        + f"""OUTPUT (SELECT id FROM @rows WHERE {condition})
              TO "/out.csv" USING Outputters.Csv();""",
        *THREADS,
    )
    assert first_column(big, "/out.csv") == list(kept)


GOOD = "@good = SELECT * FROM @rows WHERE divisor != 0;"
DIGITS = "(VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9)) AS d(digit)"


@pytest.mark.parametrize(
    "query",
    [
        'SELECT id FROM @rows WHERE text != "none" && int.Parse(text) >= 0',
        'SELECT id FROM @rows WHERE NOT (text == "none" OR int.Parse(text) < 0)',
        "SELECT id FROM @rows WHERE divisor != 0 AND 9 / divisor > 0 AND int.Parse(text) == id",
        "SELECT id FROM @good WHERE int.Parse(text) >= 0",
        f"SELECT id FROM @rows JOIN {DIGITS} ON divisor == digit WHERE int.Parse(text) >= 0",
        f"SELECT id FROM @rows JOIN {DIGITS} ON divisor == digit AND 9 / divisor > 0",
        f"SELECT id FROM @rows SEMIJOIN {DIGITS} ON divisor == digit AND 9 / divisor > 0",
        f"""SELECT id FROM @rows JOIN {DIGITS}
            ON text != "none" AND int.Parse(text) % 10 == digit""",
        """SELECT id FROM (SELECT id, divisor != 0 && 9 / divisor > 0 AS a,
                                  divisor != 0 && 9 / divisor < 10 AS b FROM @rows) AS t
           WHERE a & b""",
        """SELECT id FROM @rows
           WHERE ((divisor == 0 ? (int?) 0 : null) ?? int.Parse(text) + 1) > 0""",
        """SELECT id FROM (SELECT id, CASE WHEN divisor == 0 THEN 0 ELSE 9 / divisor END AS a,
                                  divisor == 0 ? 1 : 9 / divisor AS b FROM @rows) AS t
           WHERE a == b""",
        """SELECT id FROM @good WHERE int.Parse(text) % 2 == 0
           UNION ALL SELECT id FROM @good WHERE int.Parse(text) % 2 == 1""",
        """SELECT id FROM (SELECT id, text FROM @rows GROUP BY id, text
                           HAVING MAX(divisor) > 0) AS t WHERE int.Parse(text) >= 0""",
    ],
)
def test_nothing_fails_on_a_row_that_a_guard_drops(big, query):
    big.usql(
        f"""{SOURCE} {GOOD} @r = {query};
            OUTPUT (SELECT COUNT(id) AS n FROM @r) TO "/n.csv" USING Outputters.Csv();""",
        *THREADS,
    )
    assert first_column(big, "/n.csv") == [ROWS // 10 * 9]


def test_identical_sinks_each_get_every_row(big):
    totals = big.usql(
        SOURCE
        + """@r = SELECT id FROM @rows;
             CREATE TABLE T (id int, INDEX i CLUSTERED (id) DISTRIBUTED BY HASH (id));
             OUTPUT @r TO "/a.csv" USING Outputters.Csv();
             OUTPUT @r TO "/b.csv" USING Outputters.Csv();
             INSERT INTO T SELECT * FROM @r;
             INSERT INTO T SELECT * FROM @r;
             OUTPUT (SELECT 1 AS one FROM @r) TO "/ones.csv" USING Outputters.Csv();""",
        *THREADS,
    )
    assert (totals["rows_read"], totals["rows_written"]) == (ROWS, 5 * ROWS)
    assert sorted(first_column(big, "/a.csv")) == list(range(ROWS))
    assert sorted(first_column(big, "/b.csv")) == list(range(ROWS))
    assert first_column(big, "/ones.csv") == [1] * ROWS
    assert big.rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM T") == [(2 * ROWS, ROWS)]


def test_a_lake_s_path_is_no_pattern_and_no_column_and_times_have_no_zone(
    tarn, tmp_path, rows_file
):
    lakes = []
    for name in ("a[1]*/id=7/it's é", "a1/id=7/it's é"):
        (tmp_path / name).mkdir(parents=True)
        lakes.append(Lake(tarn, tmp_path / name))
    for number, lake in enumerate(lakes):
        shutil.copy(rows_file, lake.file("/rows.csv"))
        lake.usql(
            SOURCE
            + f"""CREATE TABLE T (INDEX i CLUSTERED (id) DISTRIBUTED BY HASH (id)) AS
                  SELECT id + {number} AS id, new DateTime(2024, 3, 10).AddSeconds(id) AS at
                  FROM @rows;"""
        )
    assert lakes[0].rows("SELECT COUNT(*), MAX(id), MIN(at), MAX(at) FROM T", *THREADS) == [
        (ROWS, ROWS - 1, "2024-03-10T00:00:00", "2024-04-02T03:33:19")
    ]


def test_decimals_neither_overflow_early_nor_pass_through_doubles(big):
    big.usql(
        SOURCE
        + """@r = SELECT (id + 0.000000001m) * 1000000.000000001m AS product,
                         (id + 0.5m) / 8 AS quotient FROM @rows;
             OUTPUT (SELECT SUM(product) AS a, SUM(quotient) AS b, AVG(product) AS c FROM @r)
             TO "/sums.csv" USING Outputters.Csv();""",
        *THREADS,
    )
    ids, scale = ROWS * (ROWS - 1) // 2, 10**9
    product = (ids * scale + ROWS) * (10**6 * scale + 1)
    expected = [f"{product}e-18", f"{(2 * ids + ROWS) * 625}e-4", f"{product // ROWS}e-18"]
    assert product % ROWS == 0
    found = big.file("/sums.csv").read_text().split(",")
    assert [Decimal(text) for text in found] == [Decimal(text) for text in expected]


def test_a_file_that_is_split_in_two_keeps_its_order(big):
    totals = big.usql(
        SOURCE
        + """@tagged = SELECT id, text, text == "none" AS bad FROM @rows;
             OUTPUT (SELECT id FROM @tagged WHERE bad) TO "/bad.csv" USING Outputters.Csv();
             OUTPUT (SELECT int.Parse(text) AS n FROM @tagged WHERE !bad) TO "/good.csv"
             USING Outputters.Csv();
             OUTPUT @rows TO "/copy.csv" USING Outputters.Csv();""",
        *THREADS,
    )
    assert totals["rows_read"] == ROWS
    assert first_column(big, "/bad.csv") == list(range(0, ROWS, 10))
    assert first_column(big, "/good.csv") == [i for i in range(ROWS) if i % 10]
    assert first_column(big, "/copy.csv") == list(range(ROWS))


def test_a_slow_kernel_remembers_its_results(lake):
    """More values than a batch's search takes, which drift until a memo is full."""
    numbers = [i // 8 + i * 7919 % 900 for i in range(160_000)]
    lake.write(
        "/in.csv", "".join(f'{n},"{"x" * (n % 20)}{n}"\n' if n % 7 else f"{n},\n" for n in numbers)
    )
    lake.usql(
        """@in = EXTRACT n int, s string FROM "/in.csv" USING Extractors.Csv();
        OUTPUT (SELECT s == null ? "" : Regex.Replace(s, "x", "yz") AS s,
                       ((Func<string, string>) (e => e?.Length > 9 ? e.ToUpper() : null))(s) AS t,
                       n.ToString("N2") AS n FROM @in)
        TO "/out.csv" USING Outputters.Tsv(quoting: false);""",
        "--threads",
        "1",
    )
    texts = ["x" * (n % 20) + str(n) if n % 7 else "" for n in numbers]
    assert lake.file("/out.csv").read_text().splitlines() == [
        f"{s.replace('x', 'yz')}\t{s.upper() * (len(s) > 9)}\t{n:,.2f}"
        for n, s in zip(numbers, texts, strict=True)
    ]


def test_a_long_case_computes_only_the_chosen_arm(lake):
    arms = "".join(f"WHEN {n} THEN CONCAT(s, {n} / (n - {n + 1})) " for n in range(70))
    values = "(1, 'a long first text '), (69, NULL), (70, 'b'), (NULL, 'c')"
    query = f"SELECT CASE n {arms} ELSE s END FROM (VALUES {values}) AS v (n, s) ORDER BY n"
    assert lake.rows(query) == [("c",), ("a long first text -1",), ("-69",), ("b",)]


def test_a_grouping_by_few_spellings_joins_those_that_compare_equal(lake):
    spellings = ["north", "North ", "NORTH", "Été", "été  ", "a long name of a place", ""]
    lake.write("/in.csv", "".join(f"{n},{spellings[n % 7]}\n" for n in range(140_000)))
    create = "CREATE TABLE t (n int, s nvarchar(30)) WITH (HEAP); COPY INTO t FROM '/in.csv';"
    query = """SELECT RTRIM(LOWER(s)), COUNT(*), MIN(n), SUM(n % 7), LOWER(LEFT(MAX(s), 1))
               FROM t WHERE n >= 7 GROUP BY s ORDER BY 3"""
    assert lake.rows(create + query, *THREADS) == [
        ("north", 3 * 19_999, 7, 3 * 19_999, "n"),
        ("été", 2 * 19_999, 10, 7 * 19_999, "é"),
        ("a long name of a place", 19_999, 12, 5 * 19_999, "a"),
        (None, 19_999, 13, 6 * 19_999, None),
    ]


def test_many_computed_columns_of_few_rows_keep_their_order_and_nulls(lake):
    values = ", ".join(f"({n}, {'NULL' if n % 5 == 0 else n})" for n in range(600))
    columns = ", ".join(f"CONCAT('the number ', z + {c}) AS c{c}" for c in range(40))
    rows = f"SELECT TOP 600 * FROM (VALUES {values}) AS v (n, z) ORDER BY n DESC"
    assert lake.rows(f"SELECT {columns} FROM ({rows}) AS q ORDER BY n DESC") == [
        tuple(f"the number {n + c if n % 5 else ''}" for c in range(40)) for n in range(599, -1, -1)
    ]


def test_a_run_of_likes_keeps_each_one_s_rules(lake):
    values = "(1, 'Abc'), (2, 'x  '), (3, 'y '), (4, NULL), (5, 'z9')"
    test = "s LIKE 'a%' OR s LIKE 'x' OR s LIKE N'y' OR s LIKE '_[0-9]'"
    query = f"SELECT CASE WHEN {test} THEN 1 WHEN NOT ({test}) THEN 0 END FROM (VALUES {values})"
    assert lake.rows(query + " AS v (n, s) ORDER BY n") == [(1,), (1,), (0,), (None,), (1,)]
