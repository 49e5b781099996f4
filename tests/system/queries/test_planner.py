"""The planner's rewrites and tarn's own join change no result: random queries against Python."""

import csv
import random
from collections import Counter, defaultdict

import pytest


def cell(value):
    return "~" if value is None else str(value)


def write_rows(lake, name, rows):
    lake.write(name, "".join(",".join(map(cell, row)) + "\n" for row in rows))


def read_rows(lake, name):
    with lake.file(name).open(newline="") as file:
        return Counter(map(tuple, csv.reader(file)))


def spelled(rows):
    return Counter(tuple(map(cell, row)) for row in rows)


def extract(columns, name):
    return f'EXTRACT {columns} FROM "{name}" USING Extractors.Csv(nullEscape: "~")'


def output(query, name):
    return f'OUTPUT ({query}) TO "{name}" USING Outputters.Csv(nullEscape: "~");\n'


def literal(value):
    return "null" if value is None else f'"{value}"' if isinstance(value, str) else str(value)


COLUMNS = {
    "zone": ["north", "North", "south", "west", None],
    "k": [*range(-3, 12), None],
    "name": ["a", "A", "a ", "b", "é", "", None],
    "n": [*range(50)],
}
ORDERINGS = {"<": int.__lt__, "<=": int.__le__, ">": int.__gt__, ">=": int.__ge__}


def random_test(rng):
    column = rng.choice(list(COLUMNS))
    value, kind = rng.choice(COLUMNS[column]), rng.random()
    if kind < 0.2:
        values = rng.sample(COLUMNS[column], 3)
        return f"{column} IN ({', '.join(map(literal, values))})", lambda r: r[column] in values
    if kind < 0.3:
        return '(zone ?? "").EndsWith("th")', lambda r: (r["zone"] or "").endswith("th")
    if kind < 0.6 and isinstance(value, int):
        op = rng.choice(list(ORDERINGS))
        text = f"{column} {op} {value}{rng.choice(['', 'L', 'm', '.0'])}"
        return text, lambda r: r[column] is not None and ORDERINGS[op](r[column], value)
    if kind < 0.9:
        return f"{literal(value)} == {column}", lambda r: r[column] == value
    return f"{column} != {literal(value)}", lambda r: r[column] != value


def random_condition(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        return random_test(rng)
    (a, holds_a), (b, holds_b) = random_condition(rng, depth - 1), random_condition(rng, depth - 1)
    return rng.choice(
        [
            (f"({a} && {b})", lambda r: holds_a(r) and holds_b(r)),
            (f"({a} OR {b})", lambda r: holds_a(r) or holds_b(r)),
            (f"!({a})", lambda r: not holds_a(r)),
        ]
    )


@pytest.mark.parametrize(
    "distribution",
    [
        "HASH (k) INTO 7",
        "HASH (name, k) INTO 5",
        "DIRECT HASH (n) INTO 4",
        "RANGE (k) INTO 5",
        "RANGE (k DESC, name) INTO 6",
        "RANGE (name) INTO 3",
        "ROUND ROBIN INTO 3",
    ],
)
def test_elimination_drops_no_wanted_row(lake, distribution):
    rng = random.Random(distribution)
    schema = "zone string, k int?, name string, n int"
    zones = ", ".join(f"PARTITION ((string) {literal(zone)})" for zone in COLUMNS["zone"])
    lake.usql(
        f"""CREATE TABLE T ({schema}, INDEX i CLUSTERED (n) PARTITIONED BY (zone)
            DISTRIBUTED BY {distribution}); ALTER TABLE T ADD {zones};"""
    )
    rows = []
    for size in (300, 40, 3):
        batch = [tuple(rng.choice(values) for values in COLUMNS.values()) for _ in range(size)]
        write_rows(lake, "/in.csv", batch)
        lake.usql(f"INSERT INTO T ON INTEGRITY VIOLATION IGNORE {extract(schema, '/in.csv')};")
        rows += batch
    conditions = [random_condition(rng, 3) for _ in range(60)]
    queries = (f"SELECT * FROM T WHERE {text}" for text, _ in conditions)
    totals = lake.usql("".join(output(query, f"/{i}.csv") for i, query in enumerate(queries)))
    for i, (text, holds) in enumerate(conditions):
        wanted = [row for row in rows if holds(dict(zip(COLUMNS, row, strict=True)))]
        assert read_rows(lake, f"/{i}.csv") == spelled(wanted), text
    assert totals["rows_read"] < 0.9 * len(conditions) * len(rows)


def full_join(left, right):
    """Pairs of rows with equal first columns, and the rest beside None. Null equals null."""
    by_key, left_keys = defaultdict(list), {row[0] for row in left}
    for row in right:
        by_key[row[0]].append(row)
    pairs = [(row, match) for row in left for match in by_key.get(row[0], [None])]
    return pairs + [(None, row) for row in right if row[0] not in left_keys]


KEYS = {
    "int": lambda n: n,
    "long?": lambda n: n << 33 if n else None,
    "short": lambda n: n % 30000,
    "decimal": lambda n: f"{n}.5",
    "string": lambda n: "k" * (n % 40) + str(n) if n else None,
}


def two_sides(lake, rng, key_type, rows, keys, text_bytes=20):
    sides = [
        [
            (KEYS[key_type](rng.randrange(keys)), name * rng.randrange(text_bytes))
            for _ in range(rows)
        ]
        for name in "lr"
    ]
    write_rows(lake, "/l.csv", sides[0])
    write_rows(lake, "/r.csv", sides[1])
    script = "".join(
        f"@{name} = {extract(f'k {key_type}, v string', f'/{name}.csv')};" for name in "lr"
    )
    return script, sides


@pytest.mark.parametrize(
    ("key_type", "rows", "keys", "text_bytes"),
    [
        *((key_type, 3000, 2500, 20) for key_type in KEYS),
        ("int", 0, 1, 1),
        ("int", 300, 2, 20),
        ("string", 40, 30, 100_000),
        ("string", 300_000, 300_000, 400),
    ],
)
def test_a_full_outer_join_in_little_memory(lake, key_type, rows, keys, text_bytes):
    csv.field_size_limit(1 << 20)
    script, sides = two_sides(lake, random.Random(rows), key_type, rows, keys, text_bytes)
    query = """SELECT l.k AS a, l.v AS b, r.k AS c, r.v AS d
               FROM @l AS l FULL OUTER JOIN @r AS r ON l.k == r.k"""
    lake.usql(script + output(query, "/out.csv"), "--memory", "100MB", "--threads", "2")
    wanted = [(*(a or (None, None)), *(b or (None, None))) for a, b in full_join(*sides)]
    assert read_rows(lake, "/out.csv") == spelled(wanted)


# Each arm of a union: its FROM, and whether it takes a pair of the full join.
ARMS = [
    ("@l AS l JOIN @r AS r ON l.k == r.k", lambda a, b: a and b),
    ("@r AS r JOIN @l AS l ON l.k == r.k WHERE l.v != r.v", lambda a, b: a and b and a[1] != b[1]),
    ("@l AS l LEFT JOIN @r AS r ON r.k == l.k", lambda a, b: a),
    ("@l AS l FULL JOIN @r AS r ON l.k == r.k", lambda a, b: True),
    (
        "@l AS l LEFT JOIN @r AS r ON l.k == r.k WHERE r.k IS NULL",
        lambda a, b: a and (not b or b[0] is None),
    ),
    (
        "@l AS l RIGHT JOIN @r AS r ON l.k == r.k WHERE l.k == null",
        lambda a, b: b and (not a or a[0] is None),
    ),
    ("@r AS r LEFT JOIN @l AS l ON l.k == r.k WHERE l.v == null", lambda a, b: b and not a),
]


@pytest.mark.parametrize("key_type", ["int", "string"])
def test_a_union_of_joins_of_two_inputs(lake, key_type):
    rng = random.Random(key_type)
    _, sides = two_sides(lake, rng, key_type, 60, 50, 2)
    script, wanted = "", []
    for i in range(40):
        arms = rng.sample(ARMS, rng.choice([2, 2, 3, 4]))
        selects = (
            f"SELECT {n} AS arm, l.v AS a, r.v AS b FROM {arm}" for n, (arm, _) in enumerate(arms)
        )
        for name in "lr":
            script += f"@{name} = {extract(f'k {key_type}, v string', f'/{name}.csv')};"
        script += output(" UNION ALL ".join(selects), f"/{i}.csv")
        wanted.append(
            [
                (n, a and a[1], b and b[1])
                for n, (_, takes) in enumerate(arms)
                for a, b in full_join(*sides)
                if takes(a, b)
            ]
        )
    totals = lake.usql(script)
    for i, rows in enumerate(wanted):
        assert read_rows(lake, f"/{i}.csv") == spelled(rows), i
    assert totals["exchanges"] <= 2 * len(wanted)


def test_many_threads_share_little_memory(lake):
    lake.write("/n.csv", "".join(f"{n}\n" for n in range(1_500_000)))
    query = """SELECT COUNT(*) FROM t AS a JOIN t AS b ON a.s = b.s"""
    lake.run(
        "sql",
        """CREATE TABLE t WITH (DISTRIBUTION = HASH(s)) AS SELECT CONCAT(REPLICATE('x', 20), n) AS s
        FROM OPENROWSET(BULK '/n.csv', FORMAT = 'CSV') WITH (n int) AS r""",
    )
    assert lake.rows(query, "--memory", "150MB", "--threads", "64") == [(1_500_000,)]
