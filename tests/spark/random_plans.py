"""Random tables and queries for both languages. Every rowset has the columns k, b, s, d and v."""

import random

COLUMNS = "k, b, s, d, v"
WORDS = ["ant", "Ant", "ANT ", "bee", "Bée", "cat", "a much longer word than twelve bytes", "Z"]

TSQL_LAYOUTS = {
    "by_k": ("int", "", "DISTRIBUTION = HASH(k)"),
    "by_wide_k": ("bigint", "", "DISTRIBUTION = HASH(k)"),
    "by_exact_k": ("decimal(9, 0)", "", "DISTRIBUTION = HASH(k)"),
    "by_b": ("int", "", "DISTRIBUTION = HASH(b)"),
    "by_s": ("int", "", "DISTRIBUTION = HASH(s)"),
    "by_k_s": ("int", "", "DISTRIBUTION = HASH(k, s)"),
    "ranged": ("int", "", "DISTRIBUTION = HASH(k), PARTITION (v RANGE RIGHT FOR VALUES (3, 6))"),
    "in_turn": ("int", "", "DISTRIBUTION = ROUND_ROBIN"),
    "copied": ("int", "", "DISTRIBUTION = REPLICATE"),
    "by_bare_s": ("int", "COLLATE Latin1_General_CI_AI", "DISTRIBUTION = HASH(s)"),
}
USQL_LAYOUTS = {
    "Hashed": "HASH (k) INTO 7",
    "HashedToo": "HASH (k) INTO 7",
    "Wide": "HASH (b) INTO 7",
    "Few": "HASH (k) INTO 4",
    "Words": "HASH (s) INTO 7",
    "Direct": "DIRECT HASH (v) INTO 5",
    "Ranges": "RANGE (k) INTO 4",
    "Spelled": "RANGE (s DESC) INTO 3",
    "Turns": "ROUND ROBIN",
}


def rows_text(rng: random.Random, count: int) -> str:
    def maybe(value: object) -> str:
        return "\\N" if rng.random() < 0.08 else str(value)

    return "".join(
        f"{maybe(rng.randrange(-3, 40))},{maybe(rng.randrange(40))},{maybe(rng.choice(WORDS))},"
        f"{maybe(rng.randrange(-999, 999) / 100)},{rng.randrange(9)}\n"
        for _ in range(count)
    )


def extract(path: str) -> str:
    return (
        f'EXTRACT k int?, b long?, s string, d decimal?, v int FROM "{path}"'
        r' USING Extractors.Csv(nullEscape : "\\N")'
    )


def fill(lake, seed: int) -> None:
    """Each table has two inserts, and so several files for a bucket."""
    rng = random.Random(seed)
    usql, tsql = [], []
    for name in [*USQL_LAYOUTS, *TSQL_LAYOUTS]:
        for part in (0, 1):
            lake.write(f"/in/{name}-{part}.csv", rows_text(rng, rng.randrange(10, 40)))
    declared = "k int?, b long?, s string, d decimal?, v int, INDEX i CLUSTERED (v)"
    for name, scheme in {
        **USQL_LAYOUTS,
        **{f"{n}_rows": "ROUND ROBIN" for n in TSQL_LAYOUTS},
    }.items():
        usql.append(f"CREATE TABLE {name} ({declared} DISTRIBUTED BY {scheme});")
        for part in (0, 1):
            path = f"/in/{name.removesuffix('_rows')}-{part}.csv"
            usql.append(f"@rows = {extract(path)};")
            usql.append(f"INSERT INTO {name} SELECT * FROM @rows;")
    for name, (key, collation, layout) in TSQL_LAYOUTS.items():
        tsql.append(
            f"CREATE TABLE {name} (k {key}, b bigint, s nvarchar(50) {collation},"
            f" d decimal(9, 2), v int NOT NULL) WITH ({layout});"
        )
        tsql += [f"INSERT {name} SELECT * FROM {name}_rows WHERE v % 2 = {n};" for n in (0, 1)]
    lake.usql("\n".join(usql))
    lake.run("sql", "\n".join(tsql))


class Query:
    """A few rowsets, each made of earlier ones. No result depends on how a string is spelled."""

    def __init__(self, rng: random.Random, is_tsql: bool) -> None:
        self.rng, self.is_tsql = rng, is_tsql
        self.rowsets: list[str] = []
        self.equals = "=" if is_tsql else "=="
        makers = [self.join] * 5 + [self.group] * 3
        makers += [self.filter, self.window, self.combine, self.top, self.semijoin, self.swap]
        for _ in range(rng.randrange(1, 5)):
            self.rowsets.append(rng.choice(makers)())

    def name(self, place: int) -> str:
        return f"r{place}" if self.is_tsql else f"@r{place}"

    def source(self) -> str:
        if self.is_tsql:
            name = self.rng.choice(list(TSQL_LAYOUTS))
            bare = "(SELECT k, b, s COLLATE DATABASE_DEFAULT AS s, d, v FROM by_bare_s)"
            return bare if name == "by_bare_s" else name
        name = self.rng.choice(list(USQL_LAYOUTS))
        if self.rng.random() < 0.8:
            return name
        self.rowsets.append(extract(f"/in/{name}-{{*}}.csv"))
        return self.name(len(self.rowsets) - 1)

    def first(self) -> str:
        return self.name(len(self.rowsets) - 1) if self.rowsets else self.source()

    def second(self) -> str:
        if self.rowsets and self.rng.random() < 0.35:
            return self.name(self.rng.randrange(len(self.rowsets)))
        return self.source()

    def cast(self, value: str, tsql_type: str, usql_type: str) -> str:
        return f"CAST({value} AS {tsql_type})" if self.is_tsql else f"({usql_type}) ({value})"

    def either(self, first: str, second: str) -> str:
        return f"COALESCE({first}, {second})" if self.is_tsql else f"({first} ?? {second})"

    def keys(self) -> str:
        pairs = [["kk"], ["kk"], ["kk"], ["kb"], ["bk"], ["ss", "vv"], ["kk", "ss"], ["bb"], ["ss"]]
        return " AND ".join(f"x.{a} {self.equals} y.{b}" for a, b in self.rng.choice(pairs))

    def join(self) -> str:
        sides = [self.first(), self.second()]
        self.rng.shuffle(sides)
        kind = self.rng.choice(["INNER", "INNER", "LEFT OUTER", "RIGHT OUTER", "FULL OUTER"])
        on = self.keys()
        if self.is_tsql and self.rng.random() < 0.3:
            on = self.rng.choice([f"{on} AND x.v < y.v", "x.k > y.b + 35"])
        k = self.rng.choice(["x.k", "y.k", self.either("x.k", "y.k")])
        b, s, d = (f"{self.rng.choice('xy')}.{name}" for name in "bsd")
        v = self.either(self.cast("x.v", "int", "int?"), "0")
        return (
            f"SELECT {k} AS k, {b} AS b, {s} AS s, {d} AS d, {v} AS v"
            f" FROM {sides[0]} AS x {kind} JOIN {sides[1]} AS y ON {on}"
        )

    def semijoin(self) -> str:
        left, right, rng = self.first(), self.second(), self.rng
        if not self.is_tsql:
            kind = rng.choice(["SEMIJOIN", "ANTISEMIJOIN"])
            return f"SELECT x.* FROM {left} AS x LEFT {kind} {right} AS y ON {self.keys()}"
        test = rng.choice(
            [
                f"EXISTS (SELECT 1 FROM {right} AS y WHERE {self.keys()})",
                f"x.k IN (SELECT b FROM {right} AS y WHERE v < 2)",
                f"x.d > (SELECT AVG(d) FROM {right} AS y)",
                f"x.v < (SELECT COUNT(*) FROM {right} AS y WHERE y.k = x.k)",
            ]
        )
        return f"SELECT * FROM {left} AS x WHERE {rng.choice(['', 'NOT'])} {test}"

    def group(self) -> str:
        rng = self.rng
        keys = rng.choice(["k", "k", "s", "b", "ks", "v", "kv", ""])
        counts = ["COUNT(*)", "COUNT(k)", "COUNT(DISTINCT s)", "COUNT(DISTINCT k)"]
        values = {
            "k": rng.choice(["MIN(k)", "MAX(k)"]),
            "b": rng.choice(["SUM(b)", "MAX(b)", "SUM(b)", "SUM(DISTINCT b)"]),
            "s": rng.choice(["MIN(s)", "MAX(s)"]),
            "d": rng.choice(["SUM(d)", "AVG(d)", "MIN(d)"]),
            "v": self.cast(rng.choice(counts), "int", "int"),
        }
        shown = ", ".join(n if n in keys else f"{value} AS {n}" for n, value in values.items())
        grouping = f" GROUP BY {', '.join(keys)}" if keys else ""
        return f"SELECT {shown} FROM {self.first()} AS x{grouping}"

    def filter(self) -> str:
        tests = [
            "k > 9",
            f"k {self.equals} 7",
            "v < 5",
            "b IS NULL",
            "k IN (1, 2, 3, 20)",
            "v > 99",
        ]
        return f"SELECT * FROM {self.first()} AS x WHERE {self.rng.choice(tests)}"

    def swap(self) -> str:
        k, b = self.cast("b % 50", "int", "int?"), self.cast("k", "bigint", "long?")
        return f"SELECT {k} AS k, {b} AS b, s, d, v FROM {self.first()} AS x"

    def window(self) -> str:
        by = [f"PARTITION BY {keys}" for keys in ("k", "s", "k, v", "b")] + [""]
        rank = self.cast(f"RANK() OVER ({self.rng.choice(by)} ORDER BY d)", "int", "int")
        total = f"SUM(b) OVER ({self.rng.choice(by)})"
        return f"SELECT k, {total} AS b, s, d, {rank} AS v FROM {self.first()} AS x"

    def combine(self) -> str:
        how = self.rng.choice(["UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT"])
        return (
            f"SELECT {COLUMNS} FROM {self.first()} AS x {how}"
            f" SELECT {COLUMNS} FROM {self.second()} AS y WHERE v < 6"
        )

    def top(self) -> str:
        skipped, taken = self.rng.choice([0, 0, 3]), self.rng.randrange(1, 30)
        return (
            f"SELECT * FROM {self.first()} AS x ORDER BY d DESC, k, b, v, s"
            f" OFFSET {skipped} ROWS FETCH NEXT {taken} ROWS ONLY"
        )

    def text(self, path: str) -> str:
        """In T-SQL a statement with a result, and in U-SQL statements that write `path`."""
        named = [(self.name(place), rows) for place, rows in enumerate(self.rowsets)]
        last = named[-1][0]
        if self.is_tsql:
            common = ",\n".join(f"{name} AS ({rows})" for name, rows in named)
            return f"WITH {common}\nSELECT k, b, UPPER(RTRIM(s)) AS s, d, v FROM {last};\n"
        steps = "".join(f"{name} = {rows};\n" for name, rows in named)
        return f'{steps}OUTPUT {last} TO "{path}" USING Outputters.Csv();\n'
