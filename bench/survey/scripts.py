"""Probes of long scripts and statements. The counts in their names are those at a million rows."""

from collections.abc import Iterator
from dataclasses import replace

from bench.survey import inputs
from bench.survey.files import read_csv
from bench.survey.probe import LAKE, RESULT, TSQL, USQL, Check, Probe, Work, keep_result
from bench.survey.shapes import PEER, on_sample, probe, same_table, scaled

TABLE_ROWS = 10_000
DEEP = "SET max_expression_depth = 100000;"


def inserts(begin: str, end: str, rows: int) -> Work:
    values = [f"({n}, 'row {n}')" for n in range(scaled(1000, rows))]
    return Work(
        begin + "".join(f"INSERT t VALUES {row};\n" for row in values) + end,
        "".join(f"COPY (VALUES {row}) TO '{LAKE}/{n}.parquet';" for n, row in enumerate(values)),
        Check(RESULT, f"FROM '{LAKE}/*.parquet'", keep_result(TSQL, "SELECT * FROM t")),
        setup="CREATE TABLE t (n int, s varchar(20));",
    )


def values_list(dialect: str, rows: int) -> Work:
    values = ",\n".join(f"({n}, 'row {n}', {n}.5)" for n in range(scaled(10_000, rows)))
    script = f"CREATE TABLE t (n int, s varchar(20), f float); INSERT t VALUES {values};"
    if dialect == USQL:
        script = (
            "CREATE TABLE t (n int, s string, f double,"
            " INDEX x CLUSTERED (n) DISTRIBUTED BY HASH (n));"
            f"INSERT INTO t VALUES {values.replace(chr(39), chr(34))};"
        )
    return Work(script, f"COPY (VALUES {values}) TO {PEER}", same_table())


def long_script(dialect: str, rows: int) -> Work:
    lines = range(1, scaled(10_000, rows) + 1)
    script = "DECLARE @v0 int = 0;\n" + "".join(
        f"DECLARE @v{n} int = @v{n - 1} + {n % 7};\n" for n in lines
    )
    peer = "SET VARIABLE v0 = 0;" + "".join(
        f"SET VARIABLE v{n} = getvariable('v{n - 1}') + {n % 7};" for n in lines
    )
    result = keep_result(dialect, f"SELECT @v{len(lines)} AS v FROM (VALUES (1)) AS one (n)")
    return Work(script + result, peer, Check(RESULT, f"SELECT getvariable('v{len(lines)}')"))


def many_queries(rows: int) -> Work:
    query = "SELECT MAX(n) + {} AS v FROM (VALUES (1), (2)) AS few (n);\n"
    script = "".join(map(query.format, range(scaled(2000, rows))))
    return Work(script, script.replace("SELECT", "SET VARIABLE v = (SELECT").replace(";", ");"))


def many_rowsets(rows: int) -> Work:
    steps = range(1, scaled(500, rows) + 1)
    script = "@r0 = SELECT * FROM (VALUES (1), (2)) AS V(n);\n" + "".join(
        f"@r{n} = SELECT n + {n} AS n FROM @r{n - 1} WHERE n > 0;\n" for n in steps
    )
    common = "".join(f", r{n} AS (SELECT n + {n} AS n FROM r{n - 1} WHERE n > 0)" for n in steps)
    peer = f"WITH r0 (n) AS (VALUES (1), (2)){common} FROM r{len(steps)}"
    script += keep_result(USQL, f"SELECT * FROM @r{len(steps)}")
    return Work(script, peer, Check(RESULT, peer), peer_setup=DEEP)


def many_outputs(shared: bool, rows: int) -> Work:
    """Five statements for each file that is written."""
    extract = '@in = EXTRACT k int, l long FROM "/in.csv" USING Extractors.Csv();\n'
    script, peer = extract * shared, f"CREATE TABLE kept AS FROM {read_csv('in.csv', 'k, l')};"
    source = "kept" if shared else read_csv("in.csv", "k, l")
    for n in range(scaled(2000, rows)):
        script += (
            f"DECLARE @k{n} int = {n % 100};\n"
            + (f"@r{n} = SELECT * FROM @in;\n" if shared else extract.replace("@in", f"@r{n}"))
            + f"@r{n} = SELECT k, l + {n} AS l FROM @r{n} WHERE k == @k{n};\n"
            f"@r{n} = SELECT k, SUM(l) AS l FROM @r{n} GROUP BY k;\n"
            f'OUTPUT @r{n} TO "/out/{n}.csv" USING Outputters.Csv();\n'
        )
        peer += (
            f"COPY (SELECT k, SUM(l + {n}) AS l FROM {source} WHERE k = {n % 100} GROUP BY k)"
            f" TO '{LAKE}/peer-{n}.csv' ({inputs.CSV});"
        )
    check = Check(*(f"FROM {read_csv(path, 'k, l')}" for path in ("out/*", "peer-*")))
    return Work(script, peer, check, (inputs.file(inputs.select("k, l", 1000)),))


def long_query(count: int, form: str, item: str, rows: int) -> Work:
    items = "".join(
        item.format(n=n, last=n - 1, v=n * 7) for n in range(1, scaled(count, rows) + 1)
    )
    query = form.format(items)
    kept = f"CREATE TABLE kept WITH (HEAP) AS {query};" + keep_result(TSQL, "SELECT * FROM kept")
    work = on_sample(query, query, Check(RESULT, query, kept), TABLE_ROWS)
    return replace(work, peer_setup=DEEP + work.peer_setup)


MAX = "SELECT MAX(%s) AS v FROM T"
COUNT = "SELECT COUNT(*) AS n FROM T WHERE %s"
OUTER_ARMS = "".join(f"WHEN -{n} THEN k " for n in range(1, 20))
NESTED_CASE = "CASE i " + OUTER_ARMS + "ELSE CASE i + 1 {} END END"
# Each has a count, a query, and what is repeated in it.
LONG_QUERIES = {
    "items after IN": (10_000, MAX % "CASE WHEN i IN ({}0) THEN k END", "{v}, "),
    "keys after IN": (10_000, COUNT % "id IN ({}0)", "{v}, "),
    "strings after IN": (10_000, COUNT % "ns IN ({}'0')", "'{v}', "),
    "ORs": (1000, COUNT % "{}i = 0", "(i = {v} AND k = {n}) OR "),
    "WHENs": (1000, MAX % "CASE i {} END", "WHEN {v} THEN k "),
    "WHENs of text": (1000, MAX % "CASE ns {} END", "WHEN '{v}' THEN 'code {n}' "),
    "WHENs that compute": (1000, MAX % "CASE i + 1 {} END", "WHEN {v} THEN k + {n} "),
    "WHENs within a CASE": (1000, MAX % NESTED_CASE, "WHEN {v} THEN k "),
    "LIKEs": (200, COUNT % "{}i = 0", "ns LIKE '%{v}1%' OR "),
    "UNION ALLs": (
        200,
        "SELECT SUM(l) AS l FROM ({}SELECT 0) AS q",
        "SELECT l + {n} AS l FROM T WHERE k = {n} UNION ALL ",
    ),
    "UNION ALLs of constants": (
        2000,
        "SELECT MAX(n) AS n, MAX(s) AS s FROM ({}SELECT 0, '') AS q",
        "SELECT {n} AS n, 'row {n}' AS s UNION ALL ",
    ),
    "joins": (
        50,
        "SELECT COUNT(*) AS n FROM T AS t0 {}",
        "JOIN T AS t{n} ON t{n}.id = t{last}.id ",
    ),
    "conditional sums": (
        500,
        "SELECT {}c FROM T GROUP BY c",
        "SUM(CASE WHEN k = {n} THEN l ELSE 0 END) AS s{n}, ",
    ),
    "subqueries": (100, "SELECT {}0 AS n", "(SELECT MAX(l) FROM T WHERE k = {n}) AS s{n}, "),
    "windows": (100, "SELECT {}id FROM T", "LAG(l, {n}) OVER (ORDER BY id) AS s{n}, "),
}


def loop(body: str, peer: str, rows: int) -> Work:
    """DuckDB has no loops, and gets each round's statement."""
    count = scaled(1000, rows)
    numbers = "SELECT CAST(id AS int) AS n, l FROM T WHERE id < 1000"
    work = on_sample(
        f"DECLARE @n int = 0, @v bigint; WHILE @n < {count} BEGIN {body}; SET @n += 1; END",
        "".join(f"{peer.replace('@n', str(n))};" for n in range(count)),
        None,
        TABLE_ROWS,
    )
    return replace(
        work,
        setup=f"CREATE TABLE few WITH (DISTRIBUTION = REPLICATE) AS {numbers};",
        peer_setup=f"{work.peer_setup} COPY ({numbers}) TO {PEER}; CREATE VIEW few AS FROM {PEER}",
    )


FIND = "SET VARIABLE v = (SELECT l FROM few WHERE n = @n)"
LOOPS = {
    "lookup": ("SELECT @v = l FROM few WHERE n = @n", FIND),
    "subquery": ("SET @v = (SELECT l FROM few WHERE n = @n)", FIND),
    "IF EXISTS": ("IF EXISTS (SELECT * FROM few WHERE n = @n) SET @v = 1", FIND),
    "count": (
        "SELECT @v = COUNT(*) FROM few WHERE n > @n",
        "SET VARIABLE v = (SELECT COUNT(*) FROM few WHERE n > @n)",
    ),
    "dynamic SQL": (
        "EXEC sp_executesql N'SELECT @v = l FROM few WHERE n = @n',"
        " N'@n int, @v bigint OUTPUT', @n, @v OUTPUT",
        FIND,
    ),
    "UPDATE": (
        "UPDATE few SET l = 0 WHERE n = @n",
        f"COPY (SELECT n, if(n = @n, 0, l) AS l FROM few) TO {PEER}",
    ),
    "temporary table": (
        "SELECT * INTO #t FROM few WHERE n > @n; DROP TABLE #t",
        f"COPY (FROM few WHERE n > @n) TO '{LAKE}/@n.parquet'",
    ),
}


def probes() -> Iterator[Probe]:
    for dialect in (TSQL, USQL):
        yield probe(f"10,000 lines: {dialect}", dialect, long_script, dialect)
        yield probe(f"10,000 values: {dialect}", dialect, values_list, dialect)
    yield probe("1,000 inserts", TSQL, inserts, "", "")
    yield probe("1,000 inserts: one transaction", TSQL, inserts, "BEGIN TRAN;", "COMMIT;")
    yield probe("2,000 queries", TSQL, many_queries)
    yield probe("500 rowsets in a chain", USQL, many_rowsets)
    yield probe("2,000 outputs: of one input", USQL, many_outputs, True)
    yield probe("2,000 outputs: each of its own input", USQL, many_outputs, False)
    for name, (count, form, item) in LONG_QUERIES.items():
        yield probe(f"{count:,} {name}", TSQL, long_query, count, form, item)
    for name, (body, peer) in LOOPS.items():
        yield probe(f"1,000 rounds: {name}", TSQL, loop, body, peer)
