"""T-SQL scripts that run at the same time on one table."""

from concurrent.futures import ThreadPoolExecutor

import pytest

SCRIPTS, ROUNDS = 3, 15


def race(lake, body):
    script = f"DECLARE @done int = 0; WHILE @done < {ROUNDS} BEGIN {body} END"
    with ThreadPoolExecutor(SCRIPTS) as pool:
        list(pool.map(lambda _: lake.run("sql", script), range(SCRIPTS)))


def test_identity_values_differ(lake):
    lake.run("sql", "CREATE TABLE T (id int IDENTITY, n int)")
    race(lake, "INSERT INTO T VALUES (1), (2); SET @done += 1;")
    rows = 2 * SCRIPTS * ROUNDS
    assert lake.rows("SELECT COUNT(*) AS n, COUNT(DISTINCT id) AS ids FROM T") == [(rows, rows)]


@pytest.mark.parametrize("vectors", ["OFF", "ON"])
def test_no_update_is_lost(lake, vectors):
    lake.run("sql", f"CREATE TABLE T (id int, n int) WITH (DELETION_VECTORS = {vectors})")
    lake.run("sql", "INSERT INTO T VALUES " + ", ".join(f"({id}, 0)" for id in range(20)))
    race(
        lake,
        """BEGIN TRY UPDATE T SET n += 1 WHERE id = @done; SET @done += 1; END TRY
        BEGIN CATCH IF ERROR_MESSAGE() NOT LIKE '%conflict%' THROW; END CATCH""",
    )
    expected = [(id, SCRIPTS if id < ROUNDS else 0) for id in range(20)]
    assert lake.rows("SELECT id, n FROM T ORDER BY id") == expected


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
