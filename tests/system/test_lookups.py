"""A lookup of one key gives the rows that a scan by DuckDB gives."""

import pytest

ROWS = 150_000
DIGITS = "(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))"
NUMBERS = f"""SELECT a.n + 10 * b.n + 100 * c.n + 1000 * d.n + 10000 * e.n + 100000 * f.n AS n
    FROM {", ".join(f"{DIGITS} {name} (n)" for name in "abcdef")}"""

# The first two keys have runs of rows that cross pages and row groups.
LAYOUTS = {
    "int": ("n / 70000", "REPLICATE", [0, 1, 2, 3]),
    "nullable": ("NULLIF(CAST(n % 3 AS bigint), 1)", "ROUND_ROBIN", [0, 1, 2]),
    "unique": ("n", "REPLICATE", [-1, 0, 7, 32767, 32768, 131071, 131072, ROWS - 1]),
    "text": ("CONCAT('Key é', n / 2)", "HASH(k)", ["'KEY É40000  '", "N'key é0'", "'key e1'"]),
    "decimal": ("CAST(n / 8.0 AS decimal(30, 3))", "HASH(k)", ["0.125", "100", "0.0001"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_lookup_agrees_with_a_scan(lake, layout):
    key, distribution, wanted = LAYOUTS[layout]
    lake.run(
        "sql",
        f"""CREATE TABLE t WITH (DISTRIBUTION = {distribution}, CLUSTERED INDEX (k),
            DELETION_VECTORS = ON) AS
        SELECT {key} AS k, n, NULLIF(n % 5, 2) AS sparse, CAST(n % 2 AS bit) AS odd,
            CONCAT(REPLICATE('long ', n % 9), n) AS note FROM ({NUMBERS}) s WHERE n < {ROWS};
        DELETE t WHERE n % 1000 = 7;
        ALTER TABLE t ADD later int;
        INSERT t SELECT k, -n, sparse, odd, note, 1 FROM t WHERE n < 2""",
    )

    def answers(more):
        queries = (
            f"SELECT *, n + 1 FROM t WHERE k = {value} AND n % 7 < 2 {more}" for value in wanted
        )
        return sorted(lake.run("sql", "; ".join(queries)).stdout.splitlines())

    found = answers("")
    assert found == answers("ORDER BY n")
    assert len(found) > len(wanted)
