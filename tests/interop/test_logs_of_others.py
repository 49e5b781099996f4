"""Checkpoints of every kind, the actions that tarn must carry on, and where paths may lead."""

import struct
import uuid
import zlib
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from engines import remove_commits_before_checkpoint
from handmade import actions_of, add, commit, field, metadata, protocol, query, write_lines

ID = field("id", "long")
MANY_INSERTS = "".join(f"INSERT INTO T (id) VALUES ({n});" for n in range(100, 112))


def ids(*numbers):
    return pa.table({"id": pa.array(numbers, pa.int64())})


def found_ids(lake, *options):
    return [id for (id,) in lake.rows("SELECT id FROM T ORDER BY id", *options)]


@pytest.mark.parametrize("kind", ["parts", "json", "parquet"])
def test_a_checkpoint_in_several_files(lake, kind):
    table = lake.table("T")
    log = table / "_delta_log"
    for number in range(3):
        write_deltalake(table, ids(number), mode="append")
    DeltaTable(table).delete("id = 1")
    DeltaTable(table).create_checkpoint()
    classic = log / f"{3:020}.checkpoint.parquet"
    rows = pq.read_table(classic)
    for file in [classic, *log.glob("*.json")]:
        file.unlink()
    (log / "_last_checkpoint").write_text('{"version":1,"size":9}')
    name = f"{3:020}.checkpoint.3f2a7c1e-0000-4000-8000-000000000001.{kind}"
    if kind == "parts":
        for part, piece in enumerate([rows[:2], rows[2:]], 1):
            pq.write_table(piece, log / f"{3:020}.checkpoint.{part:010}.{2:010}.parquet")
    else:
        (log / "_sidecars").mkdir()
        pq.write_table(rows.select(["add"]), log / "_sidecars/a b.parquet")
        pq.write_table(rows.select(["remove"]), log / "_sidecars/c.parquet")
        sidecars = [{"sidecar": {"path": p}} for p in ("a%20b.parquet", "file:/moved/c.parquet")]
        top = [protocol("v2Checkpoint"), metadata(ID), *sidecars]
        if kind == "json":
            write_lines(table, name, {"checkpointMetadata": {"version": 3}}, *top)
        else:
            top[1]["metaData"]["configuration"] = top[1]["metaData"]["format"]["options"] = None
            kinds = {key: None for action in top for key in action}
            pq.write_table(pa.Table.from_pylist([kinds | action for action in top]), log / name)
    assert found_ids(lake) == [0, 2]

    lake.run("sql", MANY_INSERTS)
    [own] = log.glob("*.checkpoint.parquet")
    assert len(pq.read_table(own)["remove"].drop_null()) == 1
    assert found_ids(lake) == [0, 2, *range(100, 112)]


def test_a_missing_sidecar_is_not_an_empty_table(lake):
    sidecar = {"sidecar": {"path": "../../../../../../outside.parquet"}}
    pq.write_table(pa.table({"add": [{"path": "a"}]}), lake.folder / "outside.parquet")
    name = f"{0:020}.checkpoint.1.json"
    write_lines(lake.table("T"), name, protocol("v2Checkpoint"), metadata(ID), sidecar)
    assert "_sidecars/outside.parquet" in lake.run("sql", "SELECT * FROM T", status=1).stderr


def test_statistics_as_structs_skip_files(lake):
    table = lake.table("T")
    properties = {"delta.checkpoint.writeStatsAsStruct": "true"}
    write_deltalake(table, ids(1, 2), configuration=properties)
    write_deltalake(table, ids(8, 9), mode="append")
    DeltaTable(table).create_checkpoint()
    [checkpoint] = table.glob("_delta_log/*.checkpoint.parquet")
    rows = pq.read_table(checkpoint)
    bodies = [body and body | {"stats": None} for body in rows["add"].to_pylist()]
    bare = pa.array(bodies, rows["add"].type)
    pq.write_table(rows.drop_columns("add").append_column("add", bare), checkpoint)
    (table / actions_of(table, "add")[0]["path"]).unlink()
    assert lake.rows("SELECT id FROM T WHERE id > 8") == [(9,)]


def test_a_compaction_stands_in_for_its_commits(lake):
    table = lake.table("T")
    commit(table, 0, protocol(), metadata(ID), add(table, "a", ids(1)))
    compacted = [{"remove": {"path": "a"}}, add(table, "b", ids(2))]
    write_lines(table, f"{1:020}.{2:020}.compacted.json", *compacted)
    commit(table, 3, add(table, "c", ids(3)))
    assert found_ids(lake) == [2, 3]


def test_domains_and_commit_times_are_carried_on(lake):
    table, future = lake.table("T"), 4_000_000_000_000
    features = protocol("inCommitTimestamp", "domainMetadata", "vacuumProtocolCheck")
    kept = {"domain": "kept", "configuration": "{}", "removed": False}
    timed = metadata(ID, properties={"delta.enableInCommitTimestamps": "true"})
    domains = [{"domainMetadata": kept}, {"domainMetadata": kept | {"domain": "gone"}}]
    commit(table, 0, {"commitInfo": {"inCommitTimestamp": 1}}, features, timed, *domains)
    gone = {"domainMetadata": kept | {"domain": "gone", "removed": True}}
    commit(table, 1, {"commitInfo": {"inCommitTimestamp": future}}, gone)
    lake.run("sql", MANY_INSERTS[: MANY_INSERTS.index("INSERT INTO T (id) VALUES (109")])
    assert (table / f"_delta_log/{10:020}.checkpoint.parquet").exists()
    lake.run("sql", "DELETE T WHERE id > 100")
    times = [info["inCommitTimestamp"] for info in actions_of(table, "commitInfo")]
    assert times == [1, *range(future, future + 11)]
    rows = pq.read_table(table / f"_delta_log/{10:020}.checkpoint.parquet")
    assert rows["domainMetadata"].drop_null().to_pylist() == [kept]
    remove_commits_before_checkpoint(table)
    assert query(table) == ids(100)


def test_unknown_features_are_refused_by_name(lake):
    table = lake.table("T")
    commit(table, 0, protocol("rowTracking"), metadata(ID), add(table, "a", ids(1)))
    assert found_ids(lake) == [1]
    assert "rowTracking" in lake.run("sql", "INSERT INTO T VALUES (2)", status=3).stderr
    commit(table, 1, protocol("catalogManaged"))
    assert "catalogManaged" in lake.run("sql", "SELECT * FROM T", status=3).stderr


def test_a_constraint_stops_only_new_rows(lake):
    table = lake.table("T")
    write_deltalake(table, ids(1, 2))
    DeltaTable(table).alter.add_constraint({"positive": "id > 0"})
    for change in ("INSERT T VALUES (0)", "UPDATE T SET id = 0"):
        assert "checkConstraints" in lake.run("sql", change, status=3).stderr
    lake.run("sql", "DELETE T WHERE id = 1")
    assert query(table) == ids(2)


ROW_0 = struct.pack("<IIHHIH", 12346, 1, 0, 0, 16, 0)


def vector_at(place, uri, bitmap=ROW_0):
    """Writes a deletion vector of one row, and gives the part of an `add` that names it."""
    data = struct.pack("<IQI", 1681511377, 1, 0) + bitmap
    place.write_bytes(b"\1" + struct.pack(">I", len(data)) + data + zlib.crc32(data).to_bytes(4))
    size = {"offset": 1, "sizeInBytes": len(data), "cardinality": 1}
    return {"deletionVector": {"storageType": "p", "pathOrInlineDv": uri, **size}}


def test_absolute_paths_in_the_lake_and_its_mounts(lake):
    table, mounted = lake.table("T"), lake.folder / "mounted"
    url = "abfss://box@account.dfs.core.windows.net"
    masked = vector_at(lake.file("v.bin"), lake.file("v.bin").as_uri())
    files = [
        add(table, "a b", ids(1), {"path": quote(f"{table}/a b")}),
        add(lake.path, "b", ids(0, 2), {"path": f"file:{lake.path}/b"} | masked),
        add(lake.table("U"), "c", ids(3), {"path": "../U/c"}),
        add(mounted, "d", ids(4, 5), {"path": (mounted / "d").as_uri()}),
        add(mounted, "e", ids(6), {"path": f"{url}/e"}),
    ]
    commit(table, 0, protocol("deletionVectors"), metadata(ID), *files)
    mount = ("--mount", f"{url}={mounted}")
    assert found_ids(lake, *mount) == [1, 2, 3, 4, 5, 6]
    commit(table, 1, {"remove": {"path": (table / "a b").as_uri()}})
    lake.run("sql", "DELETE T WHERE id = 4; RENAME OBJECT T TO V; RENAME OBJECT V TO T", *mount)
    assert found_ids(lake) == [2, 3, 5, 6]


def test_a_vacuum_keeps_the_vectors_of_a_clone_whose_source_is_not_mounted(lake):
    table, mounted = lake.table("T"), lake.folder / "mounted"
    url = "abfss://box@account.dfs.core.windows.net"
    table.mkdir(parents=True)
    masked = vector_at(table / f"deletion_vector_{uuid.UUID(int=0)}.bin", "0" * 20)
    masked["deletionVector"]["storageType"] = "u"
    file = add(mounted, "a", ids(1, 2), {"path": f"{url}/a"} | masked)
    commit(table, 0, protocol("deletionVectors"), metadata(ID), file)
    lake.run("vacuum", "--retain-hours", "0")
    assert found_ids(lake, "--mount", f"{url}={mounted}") == [2]


def test_a_vector_with_an_empty_container_is_damaged(lake):
    table = lake.table("T")
    no_runs = struct.pack("<HHBHHH", 12347, 0, 1, 0, 0, 0)
    masked = vector_at(lake.file("v.bin"), lake.file("v.bin").as_uri(), no_runs)
    commit(table, 0, protocol("deletionVectors"), metadata(ID), add(table, "a", ids(1, 2), masked))
    assert "is damaged" in lake.run("sql", "SELECT * FROM T", status=1).stderr


def test_a_table_whose_statistics_outgrow_memory_is_refused(lake):
    table = lake.table("T")
    file = add(table, "a", ids(1))["add"]
    columns = [field(f"c{i}", "long") for i in range(8000)]
    files = [{"add": file | {"path": f"f{i}"}} for i in range(2000)]
    commit(table, 0, protocol(), metadata(*columns), *files)
    refused = lake.run("sql", "SELECT COUNT(*) FROM T", "--memory", "200MB", status=1)
    assert "statistics takes over 1024 MB" in refused.stderr
    lake.run("sql", "DROP TABLE T", "--memory", "200MB")


def test_no_path_leads_outside(lake):
    table, outside = lake.table("T"), lake.folder / "outside"
    inner, outer = add(table, "a", ids(1, 2))["add"], add(outside, "a", ids(1, 2))["add"]
    (table / "link").symlink_to(outside)
    up = "../" * 5
    folders = [
        outside,
        outside.as_uri(),
        f"{lake.path}/../outside",
        f"{lake.path}%2F%2E%2E/outside",
    ]
    folders += [f"{up}outside", f"{up}outside".replace(".", "%2e"), "link", f"{table}/link"]
    bodies = [outer | {"path": f"{folder}/a"} for folder in folders]
    bodies += [inner | vector_at(outside / "v", f"{folder}/v") for folder in folders]
    name = "deletion_vector_00000000-0000-0000-0000-000000000000.bin"
    relative = vector_at(outside / name, f"{up}outside" + "0" * 20)
    relative["deletionVector"]["storageType"] = "u"
    for body in [*bodies, inner | relative]:
        commit(table, 0, protocol("deletionVectors"), metadata(ID), {"add": body})
        assert "outside the lake" in lake.run("sql", "SELECT * FROM T", status=1).stderr, body
