"""T-SQL scripts that run at the same time on one table."""

from concurrent.futures import ThreadPoolExecutor

SCRIPTS, ROUNDS = 3, 15


def race(lake, body):
    script = f"DECLARE @done int = 0; WHILE @done < {ROUNDS} BEGIN {body} END"
    with ThreadPoolExecutor(SCRIPTS) as pool:
        list(pool.map(lambda _: lake.run("sql", script), range(SCRIPTS)))


def test_merging_small_files_neither_loses_nor_repeats_rows(lake):
    lake.run(
        "sql",
        """CREATE TABLE T (id int IDENTITY PRIMARY KEY NONCLUSTERED NOT ENFORCED, n int);
        ALTER TABLE T ENABLE CHANGE_TRACKING""",
    )
    race(lake, "INSERT INTO T VALUES (1); SET @done += 1;")
    rows = SCRIPTS * ROUNDS
    assert any("OPTIMIZE" in log.read_text() for log in lake.table("T").glob("_delta_log/*.json"))
    assert lake.rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM T") == [(rows, rows)]
    added = "SELECT COUNT(*) FROM CHANGETABLE(CHANGES T, 0) c WHERE SYS_CHANGE_OPERATION = 'I'"
    assert lake.rows(added) == [(rows,)]
