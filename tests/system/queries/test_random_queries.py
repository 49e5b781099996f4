"""Random queries with subqueries, APPLY, windows and nulls give the rows that SQLite does.

SQLite runs a subquery again for each row, and so shares nothing with tarn's way. What it lacks
is spelled out for it: each piece of a query is a pair of texts, T-SQL's and SQLite's.
"""

import json
import random
import sqlite3
from collections import Counter

import pytest

TABLES = {"p": 9, "q": 14, "r": 5, "nothing_": 0}
COMPARISONS = ["=", "=", "=", "<>", "<", "<=", ">", ">="]


def both(template, *parts, sqlite=None):
    """Fills the template for each dialect. A part is a pair, or one text for both."""
    return tuple(
        text.format(*(part[side] if isinstance(part, tuple) else part for part in parts))
        for side, text in enumerate([template, sqlite or template])
    )


class Generator:
    """`sight` lists the aliases in scope, innermost last; `depth` bounds further nesting."""

    def __init__(self, seed):
        self.random, self.aliases = random.Random(seed), 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def alias(self):
        self.aliases += 1
        return f"t{self.aliases}"

    def column(self, sight):
        return f"{self.pick(*sight, sight[-1])}.{self.pick('a', 'b')}"

    def value(self, sight, depth):
        kind = self.pick("column", "column", "sum", *(["total", "first", "case"] if depth else []))
        if kind == "column":
            return self.column(sight)
        if kind == "sum":
            return f"({self.column(sight)} + {self.pick(1, self.column(sight))})"
        if kind == "case":
            test, value = self.test(sight, depth), self.value(sight, depth - 1)
            return both("CASE WHEN {0} THEN {1} WHEN NOT ({0}) THEN -1 END", test, value)
        alias, rows = self.rows(sight, depth - 1)
        if kind == "total":
            total = self.pick("COUNT(*)", "COUNT({}.a)", "SUM({}.b)", "MAX({}.a)").format(alias)
            return both("(SELECT {} {})", total, rows)
        return both(
            "(SELECT TOP 1 {0}.a {1} ORDER BY {0}.b DESC, {0}.a)",
            alias,
            rows,
            sqlite="(SELECT {0}.a {1} ORDER BY {0}.b DESC, {0}.a LIMIT 1)",
        )

    def test(self, sight, depth):
        kind = self.pick("compare", "text", *(["exists", "in", "any", "logic"] if depth else []))
        operator, negation = self.pick(*COMPARISONS), self.pick("", "NOT ")
        if kind == "compare":
            return both("{} {} {}", self.column(sight), operator, self.value(sight, depth))
        if kind == "text":
            return f"{sight[-1]}.s {operator} {self.pick(*sight)}.s"
        if kind == "logic":
            left, right = self.test(sight, depth - 1), self.test(sight, depth)
            return both("{}({} {} {})", negation, left, self.pick("AND", "OR"), right)
        alias, rows = self.rows(sight, depth - 1)
        if kind == "exists":
            return both("{}EXISTS (SELECT * {})", negation, rows)
        probe, column = self.pick(
            (self.value(sight, 0), f"{alias}.a"), (f"{sight[0]}.s", f"{alias}.s")
        )
        if kind == "in":
            return both("{} {}IN (SELECT {} {})", probe, negation, column, rows)
        word, function, empty = self.pick(("ANY", "MAX", 0), ("ALL", "MIN", 2))
        # False, unknown and true are 0, 1 and 2.
        grade = f"coalesce(2 * ({probe} {operator} {column}), 1)"
        return both(
            f"{probe} {operator} {word} (SELECT {column} {{}})",
            rows,
            sqlite=f"(SELECT nullif(coalesce({function}({grade}), {empty}), 1) / 2 {{}})",
        )

    def source(self, sight, depth):
        """A table, or a query with the same columns that may read the outer rows."""
        kind = self.pick("table", "table", *(["group", "window", "set", "top"] if depth else []))
        if kind == "table":
            return self.pick(*TABLES, "p", "q", "q", "r")
        alias, rows = self.rows(sight, depth - 1)
        if kind == "group":
            select = "(SELECT {0}.a, COUNT(*) AS b, MIN({0}.s) AS s {1} GROUP BY {0}.a)"
            return both(select, alias, rows, sqlite=select.replace(" AS s", " COLLATE NOCASE AS s"))
        if kind == "top":
            select = "{0}.a, {0}.b, {0}.s {1} ORDER BY 1 DESC, 2, 3"
            return both(
                f"(SELECT TOP 3 {select})", alias, rows, sqlite=f"(SELECT {select} LIMIT 3)"
            )
        if kind == "window":
            window = self.pick(
                "RANK() OVER (PARTITION BY {0}.s ORDER BY {0}.a)",
                "SUM({0}.b) OVER (ORDER BY {0}.a DESC)",
                "COUNT({0}.b) OVER (PARTITION BY {0}.a)",
                "DENSE_RANK() OVER (ORDER BY {0}.s, {0}.b DESC)",
            )
            return both(f"(SELECT {{0}}.a, {window} AS b, {{0}}.s {{1}})", alias, rows)
        operator = self.pick("UNION ALL", "UNION", "EXCEPT", "INTERSECT")
        other, more = self.rows(sight, depth - 1)
        return both(
            "(SELECT {0}.a, {0}.b, {0}.s {1} {2} SELECT {3}.a, {3}.b, {3}.s {4})",
            *(alias, rows, operator, other, more),
        )

    def rows(self, sight, depth):
        """An alias, and the FROM and WHERE that bring it into sight."""
        alias = self.alias()
        source, inner = both("{} AS {}", self.source(sight, depth), alias), [*sight, alias]
        if self.random.random() < 0.25:
            other, kind = self.alias(), self.pick("JOIN", "LEFT JOIN")
            inner.append(other)
            source = both("{} {} r AS {} ON {}", source, kind, other, self.test(inner, depth))
        return alias, both("FROM {} WHERE {}", source, self.test(inner, depth))

    def query(self):
        if self.random.random() < 0.25:
            alias, rows = self.rows(["o"], 1)
            kind, empty = self.pick(("CROSS", ""), ("OUTER", "LEFT"))
            return both(
                f"SELECT o.a, o.b, x.a FROM p AS o {kind} APPLY (SELECT {alias}.a {{}}) AS x",
                rows,
                sqlite=f"SELECT o.a, o.b, x.value FROM p AS o {empty} JOIN "
                f"json_each((SELECT json_group_array({alias}.a) {{}})) AS x",
            )
        alias, rows = self.rows([], 2)
        return both("SELECT {0}.a, {0}.b, {1} {2}", alias, self.value([alias], 2), rows)

    def table(self, count):
        def number():
            return self.pick("NULL", 0, 1, 1, 2, 3, 4)

        texts = ["NULL", "'ash'", "'Ash'", "'elm'", "'ELM'", "'Oak'"]
        return ", ".join(f"({number()}, {number()}, {self.pick(*texts)})" for _ in range(count))


@pytest.mark.parametrize("seed", range(2))
def test_random_queries_agree_with_sqlite(lake, seed):
    generator, model = Generator(seed), sqlite3.connect(":memory:")
    script = ""
    for name, count in TABLES.items():
        script += f"CREATE TABLE {name} (a int, b int, s varchar(5));"
        script += f"INSERT INTO {name} VALUES {generator.table(count)};" if count else ""
    model.executescript(script.replace("varchar(5)", "text COLLATE NOCASE"))
    queries = [generator.query() for _ in range(30)]
    script += ";\n".join(query for query, _ in queries)
    printed = lake.run("sql", script, "--format", "json").stdout
    results = json.loads(
        "[" + printed.replace("]\n[", "],[") + "]",
        object_pairs_hook=lambda pairs: tuple(value for _, value in pairs),
    )
    for (query, spelled_out), rows in zip(queries, results, strict=True):
        assert Counter(rows) == Counter(model.execute(spelled_out)), query
