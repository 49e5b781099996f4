"""`tarn lineage`: what fed a table, through everything that can stand between."""

import json
import random
import shutil

import pytest

HEAP = "WITH (DISTRIBUTION = ROUND_ROBIN)"


def csv(name):
    return f"OPENROWSET(BULK '/{name}', FORMAT = 'CSV') WITH (id int) AS r"


def links(lake, table):
    found = json.loads(lake.run("lineage", table, "--format", "json").stdout)["links"]
    return {(link["to"].split(".")[-1], link["from"].split("dbo.")[-1]) for link in found}


def files(lake, table):
    return {source for _, source in links(lake, table) if source.startswith("/")}


@pytest.fixture(autouse=True)
def inputs(lake):
    for number, name in enumerate("abcd"):
        lake.write(f"/{name}.csv", f"{number}\n")


def test_through_views_temporary_tables_and_renames(lake):
    lake.run(
        "sql",
        f"""
        CREATE TABLE stage (id int) {HEAP};
        COPY INTO stage FROM '/a.csv';
        EXEC ('CREATE VIEW low AS SELECT id FROM stage');
        EXEC ('CREATE VIEW high AS SELECT id FROM low');
        SELECT id INTO #work FROM high;
        CREATE TABLE fresh {HEAP} AS SELECT id FROM #work;
        RENAME OBJECT fresh TO final;
        DROP TABLE stage;""",
    )
    for record in lake.path.glob("_tarn/jobs/*.json"):
        record.unlink()
    tree = [line.split("  (")[0] for line in lake.run("lineage", "FINAL").stdout.splitlines()]
    assert tree == [
        "master.dbo.final",
        "└─ table master.dbo.fresh",
        "   └─ table tempdb.dbo.#work",
        "      └─ view dbo.high",
        "         └─ view dbo.low",
        "            └─ table master.dbo.stage",
        "               └─ file /a.csv",
    ]


def test_switch_merge_and_loads(lake):
    lake.run(
        "sql",
        f"""
        CREATE TABLE part {HEAP} AS SELECT id FROM {csv("a.csv")};
        CREATE TABLE whole (id int) {HEAP};
        ALTER TABLE part SWITCH TO whole;
        MERGE whole USING (SELECT id FROM {csv("b.csv")}) AS s ON s.id = whole.id
        WHEN NOT MATCHED THEN INSERT VALUES (s.id);
        LOAD INTO dim FROM SNAPSHOT (SELECT id FROM whole) KEY (id) SURROGATE KEY sk;
        LOAD INTO fact FROM NEW FILES (SELECT id FROM {csv("c.csv")})
        LOOKUP sk FROM dim USING (id) ON MISSING INFER;""",
    )
    assert links(lake, "whole") == {("whole", "part"), ("part", "/a.csv"), ("whole", "/b.csv")}
    assert links(lake, "dim") >= links(lake, "whole") | {("dim", "whole")}
    assert {("fact", "/c.csv"), ("fact", "dim")} <= links(lake, "fact")
    assert "tarn" not in lake.run("lineage", "fact").stdout


def test_only_what_commits_counts(lake):
    lake.run(
        "sql",
        f"""
        CREATE TABLE t {HEAP} AS SELECT id FROM {csv("a.csv")};
        BEGIN TRAN; TRUNCATE TABLE t; INSERT t SELECT id FROM {csv("b.csv")}; ROLLBACK;
        EXPLAIN TRUNCATE TABLE t;
        BEGIN TRY INSERT t SELECT id / 0 FROM {csv("b.csv")} END TRY BEGIN CATCH END CATCH;
        INSERT t SELECT id FROM {csv("c.csv")} WHERE id < 0;
        BEGIN TRAN; INSERT t SELECT id FROM {csv("d.csv")}; COMMIT;""",
    )
    assert files(lake, "t") == {"/a.csv", "/d.csv"}


def test_a_job_that_truncates_and_reads_back_keeps_the_old_sources(lake):
    lake.usql("CREATE TABLE T (id int, INDEX i CLUSTERED (id) DISTRIBUTED BY HASH (id));")
    read = '@new = EXTRACT id int FROM "/{}.csv" USING Extractors.Csv(); TRUNCATE TABLE T;'
    merge = "@all = SELECT * FROM T UNION SELECT * FROM @new;"
    for name in "ab":
        text = read.format(name).replace("TRUNCATE", merge + "TRUNCATE")
        lake.usql(text + "INSERT INTO T SELECT * FROM @all;")
    assert files(lake, "T") == {"/a.csv", "/b.csv"}
    lake.usql(read.format("c") + "INSERT INTO T SELECT * FROM @new;")
    assert files(lake, "T") == {"/c.csv"}


def test_random_scripts_name_the_files_whose_rows_a_table_holds(lake):
    """Each file has one row of its own, so a table's rows are the model."""
    chance, tables = random.Random(7), ["t0", "t1", "t2"]
    lake.run("sql", "".join(f"CREATE TABLE {name} (id int) {HEAP};" for name in tables))
    for _ in range(4):
        script = ""
        for _ in range(8):
            one, other = chance.sample(tables, 2)
            script += chance.choice(
                [
                    f"COPY INTO {one} FROM '/{chance.choice('abcd')}.csv';",
                    f"COPY INTO {one} FROM '/{chance.choice('abcd')}.csv';",
                    f"INSERT {one} SELECT DISTINCT id FROM {other};",
                    f"TRUNCATE TABLE {one};",
                    f"RENAME OBJECT {one} TO x; RENAME OBJECT {other} TO {one};"
                    f"RENAME OBJECT x TO {other};",
                ]
            )
        lake.run("sql", script)
        for name in tables:
            held = {f"/{'abcd'[id]}.csv" for (id,) in lake.rows(f"SELECT id FROM {name}")}
            assert files(lake, name) == held


def test_lineage_is_bounded_and_may_be_lost(lake):
    for number in range(220):
        lake.write(f"/many/{number // 20}/{number}.csv", "1\n")
    copies = "".join(f"COPY INTO t FROM '/many/{folder}/';" for folder in range(11))
    lake.run("sql", f"CREATE TABLE t (id int) {HEAP}; {copies}")
    assert len(files(lake, "t")) == 200
    assert "/many/10/219.csv" in files(lake, "t")
    assert "earlier sources, no longer listed" in lake.run("lineage", "t").stdout
    for kept in lake.path.glob("_tarn/jobs/lineage/*"):
        kept.write_text("{")
    lake.run("sql", "COPY INTO t FROM '/many/'")
    assert "220 files /many" in lake.run("lineage", "t").stdout
    shutil.rmtree(lake.file("/_tarn/jobs"))
    assert not links(lake, "t")
