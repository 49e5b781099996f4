"""Probes of unusual data. The counts in their names are those at a million rows."""

from collections.abc import Callable, Iterator
from functools import partial

from bench.survey import inputs, sample
from bench.survey.files import MIXED, read_csv
from bench.survey.probe import LAKE, RESULT, TSQL, USQL, Check, Probe, Work, keep_result

MILLION = 1_000_000
TIGHT_MB = 256
PEER = f"'{LAKE}/peer.parquet'"


def scaled(count: int, rows: int) -> int:
    return max(count * rows // MILLION, 1)


def table(name: str = "t") -> str:
    return f"read_parquet('{LAKE}/catalog/master/dbo/{name}/**/*.parquet')"


def same_table(peer: str = PEER) -> Check:
    return Check(f"FROM {table()}", f"FROM {peer}")


def on_sample(script: str, peer: str, check: Check | None, rows: int, **more: object) -> Work:
    lake = partial(sample.lake, TSQL, rows)
    return Work(script, peer, check, (lake,), peer_setup=sample.views(TSQL), **more)  # type: ignore[arg-type]


# Each gives a CSV file's query, its columns in T-SQL, and the same in DuckDB.
def wide(rows: int) -> tuple[str, list[tuple[str, str]]]:
    kinds = (
        ("pick(id, {}, 1000000)", "int", "INTEGER"),
        ("'text ' || pick(id, {}, 1000)", "varchar(20)", "VARCHAR"),
        ("money(pick(id, {}, 10000000))", "decimal(18,4)", "DECIMAL(18,4)"),
        ("DATE '2020-01-01' + pick(id, {}, 999)::INTEGER", "date", "DATE"),
    )
    chosen = [kinds[n % len(kinds)] for n in range(500)]
    values = ", ".join(kind[0].format(n) for n, kind in enumerate(chosen))
    return f"SELECT {values} FROM range({rows // 50}) AS r (id)", [kind[1:] for kind in chosen]


def narrow(rows: int) -> tuple[str, list[tuple[str, str]]]:
    return inputs.select("l", rows), [("bigint", "BIGINT")]


def long_strings(rows: int) -> tuple[str, list[tuple[str, str]]]:
    query = f"FROM ({sample.queries(TSQL, rows)['T_long']})"
    return query, [("bigint", "BIGINT"), ("varchar(max)", "VARCHAR")]


def skewed(rows: int) -> tuple[str, list[tuple[str, str]]]:
    query = inputs.select("if(k < 90, 7, skewed(id, 1, 100000)), s", rows)
    return query, [("bigint", "BIGINT"), ("varchar(50)", "VARCHAR")]


Data = Callable[[int], tuple[str, list[tuple[str, str]]]]
DATA: dict[str, Data] = {
    "500 columns": wide,
    "one column": narrow,
    "long strings": long_strings,
    "skewed keys": skewed,
}


def load(data: Data, rows: int, options: str = "DISTRIBUTION = HASH(c0)") -> Work:
    query, types = data(rows)
    columns = ", ".join(f"c{n} {own}" for n, (own, _) in enumerate(types))
    peer_columns = ", ".join(f"c{n}: '{peer}'" for n, (_, peer) in enumerate(types))
    return Work(
        f"CREATE TABLE t ({columns}) WITH ({options}); COPY INTO t FROM '/in.csv';",
        f"COPY (FROM read_csv('{LAKE}/in.csv', auto_detect = false, max_line_size = 10000000,"
        f" columns = {{{peer_columns}}})) TO {PEER};",
        same_table(),
        (inputs.file(query),),
    )


def after_load(data: Data, script: str, peer: str, rows: int) -> Work:
    loading = load(data, rows)
    is_query = script.startswith("SELECT")
    return Work(
        script,
        peer if is_query else f"COPY ({peer}) TO '{LAKE}/changed.parquet'",
        Check(RESULT, peer, keep_result(TSQL, script if is_query else "SELECT * FROM t")),
        loading.inputs,
        loading.script,
        f"{loading.peer} CREATE VIEW t AS FROM {PEER}",
        fetches=is_query,
    )


BUSY = "SELECT COUNT(*) AS n FROM t AS a JOIN (SELECT DISTINCT c0 FROM t) AS b ON a.c0 = b.c0"
AFTER_LOAD = {
    "fetch": ("SELECT * FROM t", "FROM t"),
    "join": (BUSY, BUSY),
    "delete": ("DELETE t WHERE c0 % 10 = 1", "FROM t WHERE c0 % 10 <> 1"),
}


def each_column(form: str, step: int = 1, first: int = 0) -> str:
    return ", ".join(form.format(f"c{n}") for n in range(first, 500, step))


WIDE = {
    verb: (query, query)
    for verb, query in {
        "filter": "SELECT * FROM t WHERE c0 < 1000",
        "count each": f"SELECT {each_column('COUNT({0}) AS {0}')} FROM t WHERE c0 > 9",
        "compute each": f"SELECT {each_column('{0} + 1 AS {0}', 2)},"
        f" {each_column('UPPER({0}) AS {0}', 4, 1)} FROM t",
    }.items()
}
IGNORING_CASE = f"* REPLACE ({each_column('{0} COLLATE NOCASE AS {0}', 4, 1)})"
WIDE |= {
    verb: (query, query.replace("*", IGNORING_CASE))
    for verb, query in {
        "distinct": "SELECT DISTINCT * FROM t",
        "except": "SELECT * FROM t EXCEPT SELECT * FROM t WHERE c0 > 1000",
    }.items()
}
MERGE = (
    f"MERGE t USING s ON t.id = s.id WHEN MATCHED THEN UPDATE SET {each_column('{0} = s.{0}')}"
    f" WHEN NOT MATCHED THEN INSERT VALUES (s.id, {each_column('s.{0}')});"
)
LOAD = "LOAD INTO t FROM CHANGES (SELECT * FROM {}) KEY (id) {};"
HASHED = "CREATE TABLE t WITH (DISTRIBUTION = HASH(id)) AS SELECT * FROM old;"
# Each has a first load, and a change of it.
WIDE_CHANGES = {
    "MERGE": (HASHED, MERGE),
    "LOAD INTO": (LOAD.format("old", ""), LOAD.format("s", "")),
    "LOAD INTO, type 2": (LOAD.format("old", "SCD TYPE 2"), LOAD.format("s", "SCD TYPE 2")),
}


def wide_change(first: str, script: str, rows: int) -> Work:
    """A tenth of the rows change in every column."""
    loading = load(wide, rows)
    numbered = "SELECT ROW_NUMBER() OVER (ORDER BY {}) AS id, * FROM t"
    queries = {
        "old": numbered.format("c0, c2"),
        "s": f"SELECT * FROM ({numbered.format('c2, c0')}) AS q WHERE id % 10 = 0",
    }
    own = "".join(f"CREATE TABLE {n} WITH (HEAP) AS {query};" for n, query in queries.items())
    peer = "".join(
        f"COPY ({query}) TO '{LAKE}/{n}.parquet'; CREATE VIEW {n} AS FROM '{LAKE}/{n}.parquet';"
        for n, query in queries.items()
    )
    merged = "FROM s UNION ALL FROM old ANTI JOIN s USING (id)"
    current = f"SELECT id, {each_column('{}')} FROM t" + " WHERE is_current = 1" * ("SCD" in script)
    return Work(
        script,
        f"COPY ({merged}) TO '{LAKE}/changed.parquet'",
        Check(RESULT, merged, keep_result(TSQL, current)),
        loading.inputs,
        f"{loading.script}{own} DROP TABLE t; {first}",
        f"{loading.peer} CREATE VIEW t AS FROM {PEER}; {peer}",
    )


def partitioned(rows: int) -> Work:
    count = scaled(2000, rows)
    bounds = ", ".join(map(str, range(1, count + 1)))
    query = f"SELECT id % {count} AS part, l, s FROM T"
    script = f"CREATE TABLE p WITH (PARTITION (part RANGE RIGHT FOR VALUES ({bounds}))) AS {query};"
    peer = f"COPY ({query}) TO '{LAKE}/peer' (FORMAT parquet, PARTITION_BY part);"
    return on_sample(script, peer, Check(f"FROM {table('p')}", query), rows)


def read_partitions(condition: str, rows: int) -> Work:
    loading = partitioned(rows)
    query = f"SELECT SUM(l) AS l FROM p WHERE {condition}"
    return Work(
        query,
        query,
        Check(RESULT, query, keep_result(TSQL, query)),
        loading.inputs,
        loading.script,
        f"{loading.peer_setup}{loading.peer} CREATE VIEW p AS FROM '{LAKE}/peer/*/*.parquet'",
    )


def add_partitions(rows: int) -> Work:
    count = scaled(2000, rows)
    query = f"SELECT id % {count} AS part, l, s FROM U"
    script = (
        "CREATE TABLE p (part long, l long, s string, INDEX x CLUSTERED (l) PARTITIONED BY (part)"
        " DISTRIBUTED BY HASH (l));\n"
        + "".join(f"ALTER TABLE p ADD PARTITION ({n}L);\n" for n in range(count))
        + f"INSERT INTO p ON INTEGRITY VIOLATION IGNORE {query};"
    )
    return Work(
        script,
        f"COPY ({query} ORDER BY l) TO '{LAKE}/peer' (FORMAT parquet, PARTITION_BY part)",
        Check(f"SELECT part, l, s FROM {table('p')}", query),
        (partial(sample.lake, USQL, rows),),
        peer_setup=sample.views(USQL),
    )


def read_files(dialect: str, format: str, rows: int) -> Work:
    query = inputs.select(f"id % {scaled(10_000, rows)} AS n, l, s", rows)
    options = f"FORMAT {format}, PARTITION_BY n" + f", {inputs.CSV}" * (format == "csv")
    input = inputs.made(f"COPY ({query} ORDER BY n) TO '{inputs.HERE}/in' ({options})")
    source = f"read_parquet('{LAKE}/in/*/*', hive_partitioning = false)"
    if format == "csv":
        source = read_csv("in/*/*", "l, s", "hive_partitioning = false")
    totals = "SELECT SUM(l) AS l, COUNT(s) AS s FROM"
    peer = f"{totals} {source}"
    if dialect == USQL:
        using = f"Extractors.{format.title()}()"
        extract = f'@in = EXTRACT l long, s string FROM "/in/{{*}}/{{*}}" USING {using};'
        return Work(
            extract + keep_result(USQL, f"{totals} @in"), peer, Check(RESULT, peer), (input,)
        )
    script = (
        f"{totals} OPENROWSET(BULK '/in/*/*', FORMAT = '{format}') WITH (l bigint, s varchar(50)) r"
    )
    return Work(script, peer, Check(RESULT, peer, keep_result(TSQL, script)), (input,))


def write_files(rows: int) -> Work:
    query = f"SELECT id % {scaled(10_000, rows)} AS n, l, s FROM U"
    return Work(
        f'OUTPUT ({query}) TO "/out/{{n}}/part.csv" USING Outputters.Csv();',
        f"COPY ({query}) TO '{LAKE}/peer' (FORMAT csv, PARTITION_BY n)",
        Check(f"FROM {read_csv('out/*/*', 'l, s')}", "SELECT l, s FROM U"),
        (partial(sample.lake, USQL, rows),),
        peer_setup=sample.views(USQL),
    )


def many_tables(dialect: str, rows: int) -> Work:
    numbers = range(scaled(1000, rows))
    create = "CREATE TABLE t{0} WITH (HEAP) AS SELECT {0} AS n;\n"
    if dialect == USQL:
        create = (
            "CREATE TABLE t{0} (INDEX x CLUSTERED (n) DISTRIBUTED BY HASH (n))"
            " AS SELECT * FROM (VALUES ({0})) AS V(n);\n"
        )
    return Work(
        "".join(create.format(n) for n in numbers),
        "".join(f"COPY (SELECT {n} AS n) TO '{LAKE}/t{n}.parquet';" for n in numbers),
        Check(f"FROM {table('*')}", f"FROM '{LAKE}/t*.parquet'"),
    )


def read_tables(rows: int) -> Work:
    creating, numbers = many_tables(TSQL, rows), range(scaled(1000, rows))
    own, peer = (
        f"SELECT SUM(n) AS n FROM ({' UNION ALL '.join(map(each.format, numbers))}) AS q"
        for each in ("SELECT n FROM t{}", f"FROM '{LAKE}/t{{}}.parquet'")
    )
    limit = "SET max_expression_depth = 100000;"
    check = Check(RESULT, peer, keep_result(TSQL, own))
    return Work(own, peer, check, (), creating.script, limit + creating.peer)


def rejects(dialect: str, options: str, rows: int) -> Work:
    """One row in ten has a field too many, and one a bad value."""
    line = "concat_ws(',', if(k < 10, 'bad', l::VARCHAR), s, if(k >= 90, 'more', NULL))"
    input = inputs.file(inputs.select(line, rows), options=f"{inputs.CSV}, QUOTE ''")
    keeps = "store_rejects = true" if "ERRORFILE" in options else "ignore_errors = true"
    peer = f"COPY (FROM {read_csv('in.csv', 'l, s', keeps)}) TO {PEER}"
    if dialect == TSQL:
        script = f"COPY INTO t FROM '/in.csv' WITH (MAXERRORS = {rows}{options})"
        return Work(
            script, peer, same_table(), (input,), "CREATE TABLE t (l bigint, s varchar(50));"
        )
    extract = '@in = EXTRACT l long?, s string FROM "/in.csv" USING Extractors.Csv(silent: true);'
    script = extract + keep_result(USQL, "SELECT * FROM @in WHERE l != null")
    return Work(script, peer, Check(RESULT, f"FROM {PEER}"), (input,))


def tight(query: str, rows: int) -> Work:
    script = f"CREATE TABLE r WITH (DISTRIBUTION = HASH(id)) AS {query}"
    check = Check(f"FROM {table('r')}", f"FROM {PEER}")
    return on_sample(script, f"COPY ({query}) TO {PEER}", check, rows, memory_mb=TIGHT_MB)


TIGHT = {
    "copy": "SELECT id, s, url, js, gs, ts FROM T",
    "join": "SELECT a.id, a.js, b.url FROM T AS a JOIN T AS b ON a.i % 99 + a.id = b.id",
    "full join": "SELECT a.id, a.js, b.url FROM T AS a FULL JOIN T AS b ON a.i = b.id",
    "grouping": "SELECT MIN(id) AS id, COUNT(*) AS n FROM T GROUP BY l, i, t",
    "window": "SELECT id, js, ROW_NUMBER() OVER (ORDER BY l, id) AS n FROM T",
}


def fetch(names: str, rows: int) -> Work:
    query = f"SELECT {names} FROM T"
    return on_sample(query, query, None, rows, fetches=True)


def probe(name: str, dialect: str, work: Callable[..., Work], *bound: object) -> Probe:
    is_counted = name[0].isdigit() and not name.startswith("500 columns")
    most_rows = MILLION * (1 if is_counted else 10)
    return Probe(f"shape {name}", dialect, partial(work, *bound), most_rows)


def probes() -> Iterator[Probe]:
    for name, data in DATA.items():
        yield probe(f"{name}: load", TSQL, load, data)
        for verb, (script, peer) in AFTER_LOAD.items():
            yield probe(f"{name}: {verb}", TSQL, after_load, data, script, peer)
    for verb, (script, peer) in WIDE.items():
        yield probe(f"500 columns: {verb}", TSQL, after_load, wide, script, peer)
    for verb, (first, script) in WIDE_CHANGES.items():
        yield probe(f"500 columns: {verb}", TSQL, wide_change, first, script)
    yield probe("2,000 partitions: CTAS", TSQL, partitioned)
    yield probe("2,000 partitions: U-SQL insert", USQL, add_partitions)
    yield probe("2,000 partitions: read all", TSQL, read_partitions, "l > 0")
    yield probe("2,000 partitions: read one", TSQL, read_partitions, "part = 0")
    yield probe("10,000 files: write", USQL, write_files)
    for dialect in (TSQL, USQL):
        for format in ("csv", "parquet"):
            yield probe(f"10,000 files: {dialect} {format}", dialect, read_files, dialect, format)
        yield probe(f"1,000 tables: {dialect} create", dialect, many_tables, dialect)
        yield probe(f"rejected rows: {dialect}", dialect, rejects, dialect, "")
    yield probe("rejected rows: kept", TSQL, rejects, TSQL, ", ERRORFILE = '/rejects'")
    yield probe("1,000 tables: union", TSQL, read_tables)
    for name, query in TIGHT.items():
        yield probe(f"tight memory: {name}", TSQL, tight, query)
    for names in (MIXED, "i", "x", "w", "g", "s", "bin", "d, dt, tm"):
        yield probe(f"fetch {names}", TSQL, fetch, names)
