"""What a job's record says that its vertices did."""

import gzip
import json

import pytest

from lake import Lake

ROWS = 6000
TABLES = """
@rows = EXTRACT id int, shop int, amount decimal, note string FROM "/sales.csv"
        USING Extractors.Csv();
CREATE TABLE Sales (id int, shop int, amount decimal, note string,
    INDEX i CLUSTERED (id) DISTRIBUTED BY HASH (id) INTO 12);
CREATE TABLE Notes (INDEX i CLUSTERED (id) DISTRIBUTED BY HASH (id) INTO 12)
    AS SELECT (long) id AS id, note FROM @rows WHERE id % 2 == 0;
CREATE TABLE Heap (INDEX i CLUSTERED (id) DISTRIBUTED BY ROUND ROBIN) AS SELECT * FROM @rows;
CREATE TABLE Shops (INDEX i CLUSTERED (shop) DISTRIBUTED BY ROUND ROBIN)
    AS SELECT DISTINCT shop FROM @rows;
"""
EXTRACT = TABLES.split(";")[0] + ";\n"


class Job:
    def __init__(self, record):
        self.record = record
        self.waves = record.get("waves", [])
        self.sends = [send for wave in self.waves for send in wave["sends"]]

    def moves(self):
        """All exchanges but a result's own."""
        return [(s["by"], s["rows"]) for s in self.sends if s["by"] != "gather" or "partial" in s]


class Sales(Lake):
    def spread(self, command, text, status=0):
        stats = self.folder / "stats.json"
        given = text if command == "sql" else self.script(text)
        options = ["--format", "csv", "--stats", stats, "--on", "spark"]
        self.done = self.run(command, given, *options, status=status)
        return Job(json.loads(stats.read_text())["jobs"][-1])

    def query(self, text):
        """It must print what it does on one machine."""
        job = self.spread("sql", text)
        assert self.done.stdout == self.run("sql", text, "--format", "csv").stdout
        return job


@pytest.fixture
def sales(tarn, tmp_path, stand_in):
    lake = Sales(tarn, tmp_path)
    lake.write("/sales.csv", "".join(f"{n},{n % 7},{n}.25,note {n}\n" for n in range(ROWS)))
    lake.usql(TABLES)
    for third in range(3):
        lake.usql(f"{EXTRACT}INSERT INTO Sales SELECT * FROM @rows WHERE id % 3 == {third};")
    lake.environment.update(stand_in, TARN_VERTEX_BYTES="4000", TARN_BROADCAST_BYTES="4000")
    return lake


def test_a_grouping_aggregates_before_it_shuffles(sales):
    job = sales.query(
        "SELECT TOP 2 shop, AVG(amount) a, MAX(note) m FROM Sales GROUP BY shop ORDER BY shop"
    )
    shuffled, gathered = job.sends
    assert (shuffled["by"], shuffled["partial"], shuffled["rows"]) == ("hash", "aggregate", 3 * 7)
    assert gathered["partial"] == "top"
    assert gathered["rows"] <= 3 * 2
    assert [wave["vertices"] for wave in job.waves] == [3, 3, 1]
    assert (job.waves[2]["on"], job.waves[2]["reason"]) == ("coordinator", "a sort of all rows")
    ran = job.record["stages"][shuffled["stage"] - 1]["spark"]
    assert (ran["wave"], ran["vertices"], ran["shuffle_bytes"]) == (2, 3, shuffled["bytes"])
    assert ran["seconds"] > 0


def test_a_small_side_is_broadcast(sales):
    job = sales.query("SELECT COUNT(*) n FROM Heap h JOIN Shops s ON h.shop = s.shop")
    assert job.moves() == [("broadcast", 7), ("gather", 3)]


def test_a_small_side_that_is_kept_is_not(sales):
    job = sales.query("SELECT COUNT(*) n FROM Shops s LEFT JOIN Heap h ON h.id = -s.shop")
    assert sorted(job.moves()) == [("gather", 3), ("hash", 7), ("hash", ROWS)]


def test_tables_that_are_hashed_alike_join_where_they_lie(sales):
    job = sales.query("SELECT COUNT(n.note) n FROM Sales s FULL JOIN Notes n ON s.id = n.id")
    assert job.moves() == [("gather", 3)]


def test_only_wanted_rows_move_to_a_tables_buckets(sales):
    job = sales.query("SELECT COUNT(*) n FROM Heap h JOIN Sales s ON h.id = s.id WHERE h.shop = 6")
    assert job.moves() == [("buckets", ROWS // 7), ("gather", 3)]


def test_a_file_of_another_engine_may_hold_any_bucket(sales):
    from deltalake import DeltaTable, write_deltalake

    notes = DeltaTable(sales.table("Notes"))
    write_deltalake(notes, notes.to_pyarrow_table(), mode="append")
    job = sales.query("SELECT COUNT(*) n FROM Sales s JOIN Notes n ON s.id = n.id")
    assert job.moves() == [("buckets", ROWS), ("gather", 3)]


def test_a_merge_moves_the_extract_once(sales):
    job = sales.spread(
        "run",
        EXTRACT
        + """@new = SELECT id + 10 AS id, shop, amount, note FROM @rows;
        @all = SELECT e.* FROM @new AS e JOIN Sales AS t ON e.id == t.id
            UNION ALL SELECT e.* FROM @new AS e LEFT JOIN Sales AS t ON e.id == t.id
                WHERE t.id IS NULL
            UNION ALL SELECT t.* FROM @new AS e RIGHT JOIN Sales AS t ON e.id == t.id
                WHERE e.id IS NULL;
        OUTPUT @all TO "/all.csv" USING Outputters.Csv();
        TRUNCATE TABLE Sales;
        INSERT INTO Sales SELECT * FROM @all;""",
    )
    assert [(send["by"], send["rows"]) for send in job.sends] == [("buckets", ROWS)]
    assert sales.rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM Sales") == [(ROWS + 10, ROWS + 10)]
    assert len(sales.file("/all.csv").read_text().splitlines()) == ROWS + 10


def test_a_random_rowset_is_computed_once_however_often_tasks_run(sales):
    sales.environment["TARN_SPARK_ARGS"] = "--twice --lose"
    job = sales.spread(
        "run",
        """@drawn = SELECT id, Guid.NewGuid() AS mark FROM Heap;
        @total = SELECT COUNT(*) AS n, MIN(mark.ToString()) AS least FROM @drawn;
        @first = SELECT n FROM @drawn AS d JOIN @total AS t ON d.mark.ToString() == t.least;
        OUTPUT @first TO "/first.csv" USING Outputters.Csv();""",
    )
    assert sales.file("/first.csv").read_text().split() == [str(ROWS)]
    assert job.moves().count(("keep", ROWS)) == 1


def test_rows_keep_a_files_order_through_the_coordinator(sales):
    sales.environment["TARN_SPARK_ARGS"] = "--threads 2"
    sales.spread(
        "run",
        EXTRACT + 'OUTPUT @rows TO "/copy.json" USING new '
        "Microsoft.Analytics.Samples.Formats.Json.JsonOutputter();",
    )
    assert [row["id"] for row in json.loads(sales.file("/copy.json").read_text())] == [*range(ROWS)]


def test_rows_go_back_to_vertices_after_a_recursion(sales):
    job = sales.query(
        """WITH chain AS (SELECT MAX(shop) n FROM Heap
            UNION ALL SELECT n - 1 FROM chain WHERE n > 4)
        SELECT COUNT(*) n FROM Sales JOIN chain ON shop = n"""
    )
    assert [w["on"] for w in job.waves] == ["vertices", "coordinator", "vertices", "coordinator"]
    assert job.waves[1]["reason"] in ("a recursion", "an aggregate with no keys")


def test_a_vertexs_error_is_the_scripts_own(sales):
    failing = "SELECT shop,\n  SUM(100 / (id - 4000)) n FROM Sales GROUP BY shop"
    sales.spread("sql", failing, status=1)
    assert sales.done.stderr == sales.run("sql", failing, status=1).stderr
    sales.query(
        f"BEGIN TRY {failing} END TRY BEGIN CATCH SELECT ERROR_NUMBER(), ERROR_LINE() END CATCH"
    )
    assert "8134" in sales.done.stdout


def test_a_small_job_is_one_vertex_and_one_with_no_lake_data_none(sales):
    sales.environment["TARN_VERTEX_BYTES"] = ""
    job = sales.query("SELECT COUNT(DISTINCT h.note) n FROM Heap h JOIN Sales s ON h.id = s.shop")
    assert [(w["on"], w["vertices"]) for w in job.waves] == [("vertices", 1), ("coordinator", 1)]
    sales.environment["SPARK_HOME"] = str(sales.folder / "nothing")
    assert not sales.query("SELECT COUNT(*) n FROM sys.tables").waves


def test_files_that_cannot_be_split_are_dealt_out(sales):
    text = gzip.compress(sales.file("/sales.csv").read_bytes())
    script = ""
    for name in "abc":
        sales.write(f"/{name}.csv.gz", text)
        script += EXTRACT.replace("@rows", f"@{name}").replace("sales.csv", f"{name}.csv.gz")
    job = sales.spread(
        "run",
        script
        + """@all = SELECT * FROM @a UNION ALL SELECT * FROM @b UNION ALL SELECT * FROM @c;
        @counts = SELECT shop, COUNT(*) AS n FROM @all GROUP BY shop;
        OUTPUT @counts TO "/counts.csv" USING Outputters.Csv();""",
    )
    assert job.moves() == [("hash", 3 * 7)]
    assert f"6,{3 * (ROWS // 7)}" in sales.file("/counts.csv").read_text().split()


def test_nothing_fails_on_a_row_that_its_guard_drops(sales):
    sales.environment["TARN_BROADCAST_BYTES"] = "0"
    key = "6000 / (h.id - 4000)"
    sales.query(
        f"""SELECT COUNT(*) n FROM Heap h JOIN Sales s ON {key} = s.id WHERE h.id <> 4000;
        SELECT COUNT(*) n FROM Heap h JOIN Sales s ON h.id <> 4000 AND {key} = s.id;
        SELECT COUNT(s.id) n FROM Heap h LEFT JOIN Sales s ON h.id <> 4000 AND {key} = s.id;
        SELECT COUNT(h.id) n FROM Sales s FULL JOIN Heap h ON h.id <> 4000 AND {key} = s.id;
        SELECT SUM({key}) n FROM Heap h JOIN Notes s ON h.id = s.id + 1;
        SELECT COUNT(*) n FROM Heap h JOIN Notes s ON h.id = s.id + 1 WHERE {key} > 2;
        SELECT shop, SUM({key}) n FROM Heap h GROUP BY shop HAVING shop = 1"""
    )
