"""Joins that the planner finds keys for once it knows that both sides are long."""

import random
import sqlite3

import pytest

from lake import Lake

ROWS = 120
EITHER = "(a.x = b.x OR a.y = b.y)"
CONDITIONS = [
    EITHER,
    "a.x IN (b.x, b.y + 1)",
    "a.x + 1 = b.x OR a.y = b.y * 2",
    f"{EITHER} AND a.id > b.id AND a.id > 9",
    f"{EITHER} AND 100 / (a.id + b.id + 1) > 0",
    "(a.x = b.x AND a.id < b.id) OR (a.y = b.x AND a.x = b.y) OR a.id = b.y",
    "a.x = b.x OR (a.x IS NULL AND b.x IS NULL) OR a.y = b.y",
]
SHAPES = [
    "SELECT a.id AS i, b.id AS j FROM a JOIN b ON {}",
    "SELECT a.id AS i, b.id AS j FROM a LEFT JOIN b ON {}",
    "SELECT a.id AS i, b.id AS j FROM a LEFT JOIN b ON {} WHERE b.y IS NULL AND a.id < 90",
    "SELECT a.id AS i, b.id AS j FROM a FULL JOIN b ON {}",
    "SELECT id AS i, y AS j FROM a WHERE EXISTS (SELECT 1 FROM b WHERE {})",
    "SELECT id AS i, y AS j FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE {})",
]


@pytest.fixture(scope="module")
def twins(tarn, tmp_path_factory):
    """The same rows in views of files, and in SQLite."""
    lake, peer = Lake(tarn, tmp_path_factory.mktemp("keyless")), sqlite3.connect(":memory:")
    draw = random.Random(1)
    values = [*range(150), *[None] * 20, *[7] * 20]
    for name in "ab":
        rows = [(n, draw.choice(values), draw.choice(values)) for n in range(ROWS)]
        lake.write(
            f"/{name}.csv", "".join(f"{n},{x},{y}\n" for n, x, y in rows).replace("None", "")
        )
        lake.run(
            "sql",
            f"""CREATE VIEW {name} AS SELECT * FROM OPENROWSET(BULK '/{name}.csv', FORMAT = 'CSV')
                WITH (id int, x int, y int) AS f""",
        )
        peer.execute(f"CREATE TABLE {name} (id, x, y)")
        peer.executemany(f"INSERT INTO {name} VALUES (?, ?, ?)", rows)
    yield lake, peer
    peer.close()


@pytest.mark.parametrize("condition", CONDITIONS)
def test_alternatives_give_each_row_once(twins, condition):
    lake, peer = twins
    parts = (f"SELECT {n} AS n, * FROM ({s.format(condition)}) q" for n, s in enumerate(SHAPES))
    query = " UNION ALL ".join(parts) + " ORDER BY 1, 2, 3"
    assert lake.rows(query) == peer.execute(query).fetchall()


def test_an_alternative_fails_only_where_none_before_it_holds(twins):
    query = "SELECT COUNT(*) FROM a JOIN b ON a.id = b.id OR {} a.id = 1000 / b.id"
    lake, peer = twins
    guarded = query.format("b.id = 0 OR")
    assert lake.rows(guarded) == peer.execute(guarded).fetchall()
    assert "zero" in lake.run("sql", query.format(""), status=1).stderr


def crossed(lake, codes, condition):
    lake.write("/codes.csv", "".join(f"{n},{code}\n" for n, code in enumerate(codes)) + "misfit\n")
    return f"""
        @codes = EXTRACT id int, code string FROM "/codes.csv" USING Extractors.Csv(silent: true);
        @pairs = SELECT COUNT(*) AS n FROM @codes AS a CROSS JOIN @codes AS b WHERE {condition};
        OUTPUT @pairs TO "/pairs.csv" USING Outputters.Csv();"""


def test_files_are_joined_by_a_converted_value(lake):
    """This would otherwise try ten billion pairs."""
    script = crossed(lake, range(1, 100_001), "a.id == int.Parse(b.code)")
    warnings = lake.run("run", lake.script(script)).stderr
    assert lake.get("/pairs.csv").split() == [b"99999"]
    assert warnings.count("warning") == 1


def test_a_converted_value_fails_only_for_rows_that_reach_it(lake):
    codes = [*range(ROWS), "none"]
    lake.usql(crossed(lake, codes, "a.id > b.id && a.id - 1 == int.Parse(b.code)"))
    assert lake.get("/pairs.csv").split() == [b"120"]
    assert "none" in lake.usql_error(crossed(lake, codes, "a.id == int.Parse(b.code)"))


def test_a_load_counts_a_files_rows_once(lake):
    lake.write("/in/a.csv", "".join(f"{n}\n" for n in range(ROWS)))
    lake.write("/codes.csv", "".join(f"{n}\n" for n in range(ROWS)))
    numbers = "OPENROWSET(BULK '{}', FORMAT = 'CSV') WITH (n int)"
    lake.run(
        "sql",
        f"""SELECT n INTO codes FROM {numbers.format("/codes.csv")} AS f;
            LOAD INTO t FROM NEW FILES (SELECT f.n FROM {numbers.format("/in/*.csv")} AS f
                                        JOIN codes AS c ON f.n = c.n OR f.n = c.n + 1000)""",
    )
    assert lake.rows("SELECT rows FROM sys.tarn_loaded_files") == [(ROWS,)]
