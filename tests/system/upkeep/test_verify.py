"""`tarn verify` names each kind of damage, and the file that has it."""

import json
import re
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lake import Lake

SCRIPT = """
CREATE TABLE T (k int NOT NULL, n int, note varchar(9))
WITH (DISTRIBUTION = HASH(k), CLUSTERED INDEX (n), PARTITION (note RANGE RIGHT FOR VALUES ('m')));
INSERT INTO T SELECT value % 5, value, 'a' FROM
    (SELECT CAST(ROW_NUMBER() OVER (ORDER BY (SELECT 1)) AS int) AS value
     FROM STRING_SPLIT(REPLICATE(',', 99), ',')) AS numbers;
CREATE TABLE M (n int) WITH (DELETION_VECTORS = ON);
INSERT INTO M VALUES (1), (2), (3);
DELETE FROM M WHERE n = 2;
CREATE TABLE C (n int);
DECLARE @n int = 1; WHILE @n <= 30 BEGIN INSERT INTO C VALUES (@n); SET @n += 1; END;
LOAD INTO L FROM SNAPSHOT (SELECT 1 AS id) KEY (id);
GO
CREATE VIEW V AS SELECT 1 AS n;
"""


@pytest.fixture(scope="module")
def sound(tarn, tmp_path_factory):
    lake = Lake(tarn, tmp_path_factory.mktemp("sound"))
    lake.run("sql", SCRIPT)
    return lake


def commit(lake, table, version):
    return lake.table(table) / f"_delta_log/{version:020}.json"


def checkpoint(lake, place):
    return sorted(lake.table("C").glob("_delta_log/*.checkpoint.parquet"))[place]


def only(folder, pattern):
    [path] = folder.glob(pattern)
    return path


def edit_add(lake, change, table="T", version=1):
    path = commit(lake, table, version)
    actions = [json.loads(line) for line in path.read_text().splitlines()]
    change(next(action["add"] for action in actions if "add" in action))
    path.write_text("".join(json.dumps(action) + "\n" for action in actions))


def edit_stats(lake, **changes):
    def change(add):
        add["stats"] = json.dumps({**json.loads(add["stats"]), **changes})

    edit_add(lake, change)


def edit_rows(lake, column, change):
    path = only(lake.table("T"), "*.parquet")
    rows = pq.read_table(path).to_pydict()
    rows[column] = change(rows[column])
    schema = pa.schema({"k": pa.int32(), "n": pa.int32(), "note": pa.string()})
    pq.write_table(pa.table(rows, schema), path)
    edit_add(lake, lambda add: add.update(size=path.stat().st_size))


def flip_byte(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 0xFF
    path.write_bytes(content)


def data(lake):
    return only(lake.table("T"), "*.parquet")


def record(lake, number):
    return lake.file(f"_tarn/log/{number:020}.json")


DAMAGE = {
    r"parquet,the file is missing": lambda lake: data(lake).unlink(),
    r"has 10 bytes, but the log gives its size": lambda lake: data(lake).write_bytes(bytes(10)),
    r"dbo\.T,\S*parquet,": lambda lake: flip_byte(data(lake), -1),
    r"has 100 rows, but its statistics say 99": lambda lake: edit_stats(lake, numRecords=99),
    r"column \W+n\W+above the maximum": lambda lake: edit_stats(lake, maxValues={"n": 50}),
    r"column \W+n\W+below the minimum": lambda lake: edit_stats(lake, minValues={"n": 50}),
    r"has 0 nulls, but the file's statistics say 3": lambda lake: edit_stats(
        lake, nullCount={"n": 3}
    ),
    r"NOT NULL column \W+k\W+ has nulls": lambda lake: edit_rows(
        lake, "k", lambda k: [None, *k[1:]]
    ),
    r"file \S*parquet is damaged": lambda lake: edit_rows(lake, "k", list),
    r"belongs in bucket": lambda lake: edit_rows(lake, "k", lambda k: k[::-1]),
    r"out of the clustered index's order": lambda lake: edit_rows(
        lake, "n", lambda n: [n[1], n[0], *n[2:]]
    ),
    r"belongs in partition 2": lambda lake: edit_rows(lake, "note", lambda n: ["z", *n[1:]]),
    r"bucket tag does not fit": lambda lake: edit_add(
        lake, lambda add: add["tags"].update({"tarn.buckets": "0:0:7"})
    ),
    r"deletion vector .* is damaged": lambda lake: flip_byte(only(lake.table("M"), "*.bin"), -6),
    r"dbo\.M,.*deletion_vector": lambda lake: only(lake.table("M"), "*.bin").unlink(),
    r"0003\.json.*not a JSON object": lambda lake: commit(lake, "C", 3).write_text("{"),
    r"version 1 is missing": lambda lake: commit(lake, "M", 1).unlink(),
    r"version 3 is missing from the history": lambda lake: commit(lake, "C", 3).unlink(),
    r"version 20 is missing from the history": lambda lake: commit(lake, "C", 20).unlink(),
    r"version 2 was committed, but the log ends": lambda lake: commit(lake, "M", 2).unlink(),
    r"dbo\.M,.*its log is missing": lambda lake: shutil.rmtree(lake.table("M") / "_delta_log"),
    r"0010\.checkpoint\.parquet,the checkpoint cannot be read": lambda lake: checkpoint(
        lake, 0
    ).write_text("?"),
    r"checkpoint and the commits differ in the table's files": lambda lake: shutil.copy(
        checkpoint(lake, 0), checkpoint(lake, -1)
    ),
    r"_last_checkpoint names, is missing": lambda lake: checkpoint(lake, -1).unlink(),
    r"0004\.json,the record is missing": lambda lake: record(lake, 4).unlink(),
    r"record \S*0005\.json is damaged": lambda lake: record(lake, 5).write_text("{"),
    r"the lake's log,.*is damaged": lambda lake: max(lake.file("_tarn/log").iterdir()).write_text(
        ""
    ),
    r"V@view\.json is damaged": lambda lake: lake.table("V@view.json").write_text("{}"),
    r"load state of L is missing": lambda lake: only(
        lake.file("_tarn/state/dbo"), "*@load.json"
    ).unlink(),
}


def test_a_sound_lake_has_no_fault(sound):
    done = sound.run("verify")
    assert done.stdout == "object,path,fault\n"
    assert "No fault in 5 tables, 34 files and 134 rows" in done.stderr


@pytest.mark.parametrize("fault", DAMAGE)
def test_damage_is_named(lake, sound, fault):
    shutil.copytree(sound.path, lake.path, dirs_exist_ok=True)
    DAMAGE[fault](lake)
    assert re.search(fault, lake.run("verify", status=1).stdout)


def test_one_table_is_checked_alone_and_optimize_mends_its_statistics(lake, sound):
    shutil.copytree(sound.path, lake.path, dirs_exist_ok=True)
    edit_stats(lake, maxValues={"n": 50})
    lake.run("verify", "M")
    lake.run("verify", "T", status=1)
    lake.run("optimize", "T", "--full")
    lake.run("verify")


def test_a_table_that_cannot_be_checked_is_no_success(lake):
    lake.run("sql", "CREATE TABLE T (n int); CREATE TABLE U (n int)")
    versions = {"minReaderVersion": 99, "minWriterVersion": 99}
    commit(lake, "T", 1).write_text(json.dumps({"protocol": versions}))
    assert "cannot check 1 table" in lake.run("verify", status=3).stderr
    lake.run("verify", "U")
