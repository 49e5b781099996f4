"""Loads that are killed, that race, that are large, or whose files change under them."""

import json
import os
import shutil
import subprocess
import threading
import time

import pytest
from deltalake import DeltaTable
from pyarrow import parquet

NOW = "--now", "2024-06-01T00:00:00"
SALES = """SELECT * FROM OPENROWSET(BULK '/in/*.csv', FORMAT = 'CSV')
    WITH (id int, shop int, item int) AS r"""
# One load that writes a target, parked rows, a dimension, the ledger and the archive.
LOAD_SALES = f"""LOAD INTO sales FROM NEW FILES ({SALES})
    LOOKUP shop_sk FROM shops USING (shop) ON MISSING INFER
    LOOKUP item_sk FROM items USING (item) ON MISSING PARK
    ARCHIVE TO '/raw'"""


def start(lake, text, *options):
    return subprocess.Popen(
        [lake.tarn, "sql", text, *options], env=lake.environment, stdout=subprocess.DEVNULL
    )


def lines(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_a_killed_load_and_its_rerun_give_what_one_run_gives(lake):
    lake.write("/in/a.csv", "1,1,1\n2,2,9\n")
    for name in "shops", "items":
        lake.run("sql", f"LOAD INTO {name} FROM CHANGES (SELECT 1 AS id) KEY (id) SURROGATE KEY sk")
    lake.run("sql", LOAD_SALES, *NOW)
    lake.write("/in/a.csv", "1,3,1\n3,1,8\n")
    lake.write("/in/b.csv", "4,4,1\n")
    before = shutil.copytree(lake.path, lake.folder / "before")
    everything = f"""{LOAD_SALES}; SELECT * FROM sales ORDER BY id; SELECT * FROM sales_parked;
        SELECT * FROM shops ORDER BY sk; SELECT * FROM sys.tarn_loaded_files ORDER BY path;
        SELECT * FROM OPENROWSET(BULK '/raw/**', FORMAT = 'PARQUET') AS r ORDER BY id, shop"""

    def after_kill(is_due):
        shutil.rmtree(lake.path)
        shutil.copytree(before, lake.path)
        began = time.monotonic()
        with start(lake, LOAD_SALES, *NOW) as load:
            while load.poll() is None and not is_due(time.monotonic() - began):
                time.sleep(0.0001)
            load.kill()
        seconds = time.monotonic() - began
        return seconds, lake.run("sql", everything, *NOW).stdout.splitlines()[2:]

    seconds, clean = after_kill(lambda _: False)
    points = int(os.environ.get("LOAD_KILLS", "3"))
    for point in range(1, points + 1):
        assert after_kill(lambda at, p=point: at > seconds * p / (points + 0.2))[1] == clean
    # Then in the middle of the commit: as soon as each of its parts shows.
    for folder in "_tarn/log", "catalog/master/dbo/shops/_delta_log":
        old = set(before.glob(folder + "/*"))
        old = {lake.path / path.relative_to(before) for path in old}
        assert after_kill(lambda _, f=folder, o=old: set(lake.path.glob(f + "/*")) - o)[1] == clean


def test_loads_of_one_table_take_turns(lake):
    def loads(process, text):
        return (
            f"DECLARE @id int = {10 * process}; WHILE @id % 10 < 3 BEGIN {text}; SET @id += 1 END"
        )

    member = "LOAD INTO dim FROM CHANGES (SELECT @id AS id) KEY (id) SURROGATE KEY sk SCD TYPE 2"
    fact = """LOAD INTO fact FROM CHANGES (SELECT @id AS id)
        LOOKUP sk FROM dim USING (id) ON MISSING INFER"""
    scripts = [loads(n, member) for n in range(3)] + [loads(3, f"{member}; {fact}")]
    scripts.append(f"DECLARE @id int = 0; {member}; WHILE @id < 3 BEGIN SET @id += 1; {fact} END")
    assert [load.wait() for load in [start(lake, text) for text in scripts]] == [0] * 5
    numbers = dict(lake.rows("SELECT id, sk FROM dim WHERE sk > 0"))
    assert sorted(numbers.values()) == list(range(1, 14))
    facts = lake.rows("SELECT id, sk FROM fact ORDER BY id")
    assert facts == [(key, numbers[key]) for key in (1, 2, 3, 30, 31, 32)]
    runs = lake.rows("SELECT run FROM sys.tarn_loads WHERE table_name = 'dbo.dim' ORDER BY as_of")
    assert runs == [(run,) for run in range(1, 14)]


def test_a_file_that_grows_while_it_is_loaded_gives_each_row_once(lake):
    path = lake.write("/in/a.csv", "0,0,0\n")
    load, written, stop = f"LOAD INTO t FROM NEW FILES ({SALES})", [0], threading.Event()

    def grow():
        while not stop.wait(0.002 * len(written)):
            with path.open("a") as file:
                file.write(f"{len(written)},0,0\n")
            written.append(len(written))

    writer = threading.Thread(target=grow)
    writer.start()
    statuses = {start(lake, load).wait() for _ in range(5)}
    stop.set()
    writer.join()
    assert statuses <= {0, 1}
    lake.run("sql", load)
    assert lake.rows("SELECT id FROM t ORDER BY id") == [(n,) for n in written]


def test_a_file_with_its_old_size_and_time_is_not_opened(lake):
    path, load = lake.write("/in/a.csv", "1,1,1\n"), f"LOAD INTO t FROM NEW FILES ({SALES})"
    lake.run("sql", load)
    os.utime(path, (1e9, 1e9))
    assert lake.rows(load) == [(0,) * 6]
    path.write_text("2,2,2\n")
    os.utime(path, (1e9, 1e9))
    assert lake.rows(load) == [(0,) * 6]
    path.touch()
    assert lake.rows(load) == [(1, 0, 1, 0, 0, 0)]


@pytest.mark.parametrize("options", ["", "WITH (DISTRIBUTION = HASH(id), DELETION_VECTORS = ON)"])
def test_large_batches_of_new_and_repeated_keys(lake, options):
    load = f"LOAD INTO t FROM CHANGES ({SALES}) KEY (id) SEQUENCE BY shop"
    lake.run("sql", f"CREATE TABLE t (id int, shop int, item int) {options}")
    expected = {}
    for first in 0, 60000:
        rows = [(n, first, n % 7) for n in range(first, first + 90000)]
        rows += [(n, first + 1 - n % 3, n % 7) for n in range(first, first + 90000, 50)]
        lake.write("/in/a.csv", lines(rows))
        inserted = len({row[0] for row in rows} - set(expected))
        assert lake.rows(load) == [(inserted, 0, 0, 90000 - inserted, 0, 0)]
        expected |= {row[0]: row for row in sorted(rows)}
    assert lake.rows("SELECT * FROM t ORDER BY id") == sorted(expected.values())
    lake.write("/in/a.csv", lines([(n, 0, 0) for n in range(-90000, 0)] + [(-5, 0, 1)]))
    assert "key (-5)" in lake.run("sql", load, status=1).stderr


@pytest.mark.parametrize("vectors", ["ON", "OFF"])
def test_a_small_batch_is_compared_with_every_page_and_column(lake, vectors):
    columns = [
        "CAST(NULLIF(id % 3, 2) AS bit)",
        "NULLIF(id % 7, 0)",
        "CAST(id AS decimal(30, 2))",
        "CASE WHEN id % 5 > 0 THEN CONCAT('the text of row ', id) END",
    ]

    def rows(change):
        # Row n takes another value in column n % 9, if there is one.
        listed = (
            f"CASE WHEN {change} AND id % 9 = {n} THEN IIF({c} IS NULL, {other}, NULL)"
            f" ELSE {c} END AS c{n}"
            for n, (c, other) in enumerate(zip(columns, ["1", "1", "1", "''"], strict=True))
        )
        return f"SELECT id, {', '.join(listed)} FROM ({SALES}) s"

    lake.write("/in/a.csv", lines((n, 0, 0) for n in range(140000)))
    layout = f"DISTRIBUTION = HASH(id), DELETION_VECTORS = {vectors}"
    lake.run("sql", f"CREATE TABLE t WITH ({layout}) AS {rows('1 = 0')}")
    ids = range(0, 140000, 61)
    lake.write("/in/a.csv", lines((n, 0, 0) for n in ids))
    updated = sum(n % 9 < len(columns) for n in ids)
    load = f"LOAD INTO t FROM CHANGES ({rows('1 = 1')}) KEY (id)"
    assert lake.rows(load) == [(0, updated, 0, len(ids) - updated, 0, 0)]
    assert lake.rows(f"{rows('1 = 1')} EXCEPT SELECT * FROM t") == []


def test_a_key_with_more_rows_than_memory_holds_is_named(lake):
    lake.write("/in/a.csv", lines((7, n, n) for n in range(90000)))
    load = f"LOAD INTO t FROM CHANGES ({SALES}) KEY (id) SEQUENCE BY shop"
    assert "key (7)" in lake.run("sql", load, "--memory", "100MB", status=1).stderr


def test_a_small_batch_finds_versions_in_a_large_dimension(lake):
    lake.write("/in/a.csv", lines((n // 3, n % 3 + 1, n) for n in range(21000)))
    dated = f"SELECT id, DATEFROMPARTS(2024, shop, 1) AS changed, item FROM ({SALES}) s"
    lake.run(
        "sql",
        f"""LOAD INTO dim FROM CHANGES ({dated})
            KEY (id) SEQUENCE BY changed SURROGATE KEY sk SCD TYPE 2;
        LOAD INTO fact FROM CHANGES (SELECT id, CAST(day AS date) AS day FROM (VALUES
            (1, '2023-01-01'), (2, '2024-02-01'), (3, NULL), (9999, NULL)) x (id, day))
        LOOKUP sk FROM dim USING (id) AS OF day""",
    )
    assert lake.rows("SELECT sk FROM fact ORDER BY id") == [(4,), (8,), (12,), (-1,)]


def test_the_stored_state(lake):
    """Lakes keep these names and numbers, so a change here needs a way to read the old ones."""
    lake.write("/in/a.csv", "1,2,3\n1,3,0\n")
    lake.run(
        "sql",
        f"""LOAD INTO t FROM NEW FILES ({SALES}) KEY (id) SEQUENCE BY shop
            DELETE WHEN item = 0 SURROGATE KEY sk SCD TYPE 2 (item TYPE 2)""",
        *NOW,
    )
    settings = DeltaTable(lake.table("t")).metadata().configuration
    load = json.loads(settings["tarn.load"])
    assert load["exclusive"]

    def hidden(suffix):
        [folder] = lake.path.glob(f"_tarn/state/**/{load['id']}-{suffix}")
        return [
            list(row.items())
            for row in parquet.read_table(next(folder.glob("*.parquet"))).to_pylist()
        ]

    names = ["id", "shop", "item", "tarn.kind", "tarn.time", "tarn.generation", "tarn.number"]
    state = sorted(hidden("state"))
    assert [name for name, _ in state[0]] == names
    assert [[value for _, value in row[:4]] for row in state] == [[1, 2, 3, 0], [1, 3, None, 1]]
    [entry] = hidden("files")
    assert " ".join(dict(entry)) == "path size modified rows loaded_at modified_ns hash"
    assert dict(entry)["hash"] == "8ed4b2e22436589ea566f971635da63b"
    [run] = hidden("runs")
    assert " ".join(dict(run)).startswith("run as_of watermark inserted updated deleted")
    [definition] = [p for p in lake.path.glob(f"_tarn/**/{load['id']}*") if p.is_file()]
    for word in "key 0", "sequence 0", "column 2", "scd 2", "surrogate", "runs", "last", "next":
        assert f'"{word}"' in definition.read_text()


@pytest.mark.parametrize(
    "language, drop",
    [
        ("sql", "DROP TABLE d.s.t"),
        ("sql", "DROP DATABASE d"),
        ("usql", "DROP TABLE d.s.t"),
        ("usql", "DROP SCHEMA d.s"),
    ],
)
def test_every_drop_takes_the_state_along(lake, language, drop):
    lake.write("/in/a.csv", "1,2,3\n")
    load = f"FROM NEW FILES ({SALES}) KEY (id) SEQUENCE BY shop SCD TYPE 4"
    lake.run("sql", f"CREATE DATABASE d; LOAD INTO other {load}")
    before = set(lake.path.glob("_tarn/state/**/*.json"))
    lake.run("sql", f"USE d; EXEC ('CREATE SCHEMA s'); LOAD INTO s.t {load}")
    lake.run("run", lake.write(f"/drop.{language}", f"{drop};"))
    assert set(lake.path.glob("_tarn/state/**/*.json")) == before
    assert not list(lake.path.glob("catalog/d/**/_delta_log"))
