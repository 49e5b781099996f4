"""Columns as other engines store them: mapped, widened, nested, without zone, bounded."""

import json
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from comparing import difference
from handmade import actions_of, add, array, commit, field, metadata, protocol, query, struct

ID = field("id", "long")


def mapped(name, kind, id):
    notes = {"delta.columnMapping.id": id, "delta.columnMapping.physicalName": f"col-{id}"}
    return field(name, kind, notes)


def stored(name, kind, id):
    return pa.field(name, kind, metadata={"PARQUET:field_id": str(id)})


@pytest.mark.parametrize("mode", ["name", "id"])
def test_column_mapping(lake, mode):
    """The file has a dropped column whose name a new one has, and by id, names that mislead."""
    table = lake.table("T")
    names = {n: f"col-{n if mode == 'name' else 9 - n}" for n in range(1, 9)}
    point = pa.struct([stored(names[4], pa.int64(), 4), stored(names[5], pa.int64(), 5)])
    schema = [stored(names[1], pa.int64(), 1), stored("note", pa.string(), 6)]
    schema.append(stored(names[3], point, 3))
    rows = pa.table([[1, 2], ["old", "old"], [(10, 11), None]], pa.schema(schema))
    columns = [
        mapped("the id", "long", 1),
        mapped("part", "string", 2),
        mapped("note", "string", 7),
    ]
    columns.append(mapped("at", struct(mapped("y", "long", 5), mapped("z", "long", 8)), 3))
    properties = {"delta.columnMapping.mode": mode, "delta.columnMapping.maxColumnId": "20"}
    file = add(table, "a", rows, {"partitionValues": {"col-2": "p"}})
    definition = metadata(*columns, by=("part",), properties=properties)
    commit(table, 0, protocol("columnMapping"), definition, file)
    point = '{"y":11,"z":null}'
    assert lake.rows("SELECT * FROM T ORDER BY 1") == [(1, "p", None, point), (2, "p", None, None)]

    lake.run(
        "sql",
        """BEGIN TRAN; ALTER TABLE T ADD age int;
        INSERT INTO T ([the id], part, age) VALUES (3, 'q', 30); COMMIT;
        ALTER TABLE T ADD DEFAULT 'none' FOR note;
        MERGE T USING (VALUES (1), (4)) s (id) ON [the id] = id
        WHEN MATCHED THEN UPDATE SET note = 'new'
        WHEN NOT MATCHED THEN INSERT ([the id], part) VALUES (id, 'p');
        DELETE T WHERE [the id] = 2;""",
    )
    expected = [
        (1, "p", "new", point, None),
        (3, "q", None, None, 30),
        (4, "p", "none", None, None),
    ]
    assert lake.rows("SELECT * FROM T ORDER BY 1") == expected
    assert difference(lake, "T", query(table)) == ""
    assert DeltaTable(table).metadata().configuration["delta.columnMapping.maxColumnId"] == "21"
    assert "col-1" in json.loads(actions_of(table, "add")[-1]["stats"])["minValues"]
    lake.run("sql", "SELECT * INTO Copied FROM T; RENAME OBJECT T TO U")
    for name in ("Copied", "U"):
        assert lake.rows(f"SELECT * FROM {name} ORDER BY 1") == expected


def test_type_widening(lake):
    table = lake.table("T")
    changes = {
        "a": ("integer", "long", pa.array([7], pa.int32())),
        "b": ("float", "double", pa.array([0.7], pa.float32())),
        "c": ("decimal(4,1)", "decimal(8,3)", pa.array([Decimal("1.5")], pa.decimal128(4, 1))),
        "d": ("date", "timestamp_ntz", pa.array([date(2024, 2, 29)])),
    }
    columns = [
        field(name, new, {"delta.typeChanges": [{"fromType": old, "toType": new}]})
        for name, (old, new, _) in changes.items()
    ]
    stats = {"numRecords": 1, "minValues": {"b": 0.7}, "nullCount": dict.fromkeys(changes, 0)}
    rows = pa.table({name: values for name, (_, _, values) in changes.items()})
    file = add(table, "a", rows, {"stats": json.dumps(stats)})
    commit(table, 0, protocol("typeWidening", "timestampNtz"), metadata(*columns), file)
    lake.run("sql", "INSERT INTO T VALUES (5000000000, 0.1, 12345.678, '2024-03-01 10:00')")
    assert lake.rows("SELECT a, c, DATEPART(hour, d) FROM T ORDER BY a") == [
        (7, Decimal("1.5"), 0),
        (5000000000, Decimal("12345.678"), 10),
    ]
    assert lake.rows("SELECT a FROM T WHERE b BETWEEN 0.6 AND 0.69999999") == [(7,)]
    lake.run("sql", "UPDATE T SET a += 1")
    assert lake.rows("SELECT a, c FROM T WHERE d < '2024-03-01'") == [(8, Decimal("1.5"))]

    lake.run("restore", "T", "--version", "1")
    before = lake.rows("SELECT * FROM T ORDER BY a")
    lake.run("optimize", "T", "--full")
    lake.run("vacuum", "--retain-hours", "0")
    lake.run("verify")
    assert lake.rows("SELECT * FROM T ORDER BY a") == before
    assert pq.read_table(*table.glob("*.parquet"))["a"].type == pa.int64()

    narrowed = {"delta.typeChanges": [{"fromType": "long", "toType": "integer"}]}
    commit(table, 5, metadata(field("a", "integer", narrowed)))
    assert "typeWidening" in lake.run("sql", "SELECT * FROM T", status=3).stderr


def test_structs_are_json_in_both_languages_and_survive_changes(lake):
    table = lake.table("T")
    tag = pa.struct([('a "b"', pa.string()), ("days", pa.list_(pa.date32()))])
    first = {'a "b"': "é", "days": [date(2024, 1, 2), None]}
    rows = {
        "id": [1, 2, 3, 4],
        "tag": pa.array([first, None, {}, first], tag),
        "tags": pa.array([[first, None], [], None, None], pa.list_(tag)),
        "named": pa.array([[("k", first)], None, [("n", None)], []], pa.map_(pa.string(), tag)),
        "keyed": pa.array([[([1], 2)], None, [], []], pa.map_(pa.list_(pa.int64()), pa.int64())),
    }
    write_deltalake(table, pa.table(rows))
    assert difference(lake, "T", pa.table(rows)) == ""
    assert lake.rows("SELECT JSON_VALUE(tags, '$[0].days[0]') FROM T WHERE id = 1") == [
        ("2024-01-02",)
    ]
    lake.usql("""@r = SELECT * FROM T WHERE id == 3;
        OUTPUT @r TO "/o" USING Outputters.Tsv(quoting: false);""")
    text = '3\t{"a \\"b\\"":null,"days":null}\t\t{"n":null}\t{}'
    assert lake.file("o").read_text().strip() == text
    assert "structs" in lake.usql_error('INSERT INTO T (id, tag) VALUES (5, "{}");', status=3)

    lake.usql("INSERT INTO T (id) VALUES (4);")
    lake.run("sql", "DELETE T WHERE id = 4")
    assert difference(lake, "T", pa.table(rows)[:3]) == ""
    assert difference(lake, "T", query(table)) == ""


def test_variants_and_voids_are_read_but_not_written(lake):
    table = lake.table("T")
    variant = {"value": b"\x02\x01\x00\x00\x02\x0c\x07", "metadata": b"\x01\x01\x00\x01k"}
    file = add(
        table, "a", pa.table({"id": [1, 2], "v": [variant, None], "s": [{"n": variant}, None]})
    )
    columns = [field("v", "variant"), field("s", struct(field("n", "variant"), field("o", "void")))]
    columns += [field("nothing", "void"), field("later", array(struct(field("n", "long"))))]
    commit(table, 0, protocol("variantType"), metadata(ID, *columns), file)
    assert lake.rows("SELECT * FROM T ORDER BY id") == [
        (1, '{"k":7}', '{"n":"{\\"k\\":7}","o":null}', None, None),
        (2, None, None, None, None),
    ]
    assert "variantType" in lake.run("sql", "INSERT INTO T (id) VALUES (3)", status=3).stderr


def test_timestamps_without_zone(lake):
    table, noon = lake.table("T"), datetime(2024, 3, 10, 2, 30)
    write_deltalake(table, pa.table({"part": [noon], "at": [noon]}), partition_by="part")
    lake.run("sql", "INSERT INTO T VALUES ('2024-03-10 02:30', '0001-01-01 00:00:00.000001')")
    added = actions_of(table, "add")[-1]
    assert added["partitionValues"] == {"part": "2024-03-10 02:30:00.000000"}
    assert pq.read_schema(next(table.rglob(added["path"].split("/")[-1])))[0].type.tz is None
    found = query(table, "SELECT * FROM t WHERE at < '2000-01-01'").to_pylist()
    assert found == [{"part": noon, "at": datetime(1, 1, 1, microsecond=1)}]
    assert difference(lake, "T", query(table)) == ""


def test_every_codec_and_int96(lake):
    table, moment = lake.table("T"), datetime(1, 2, 3, 4, 5, 6, 7)
    codecs = ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]
    files = [
        add(table, codec, pa.table({"id": [n], "at": [moment]}), compression=codec, **options)
        for n, codec in enumerate(codecs)
        for options in [{"use_deprecated_int96_timestamps": n % 2 == 0}]
    ]
    commit(table, 0, protocol(), metadata(ID, field("at", "timestamp")), *files)
    assert difference(lake, "T", pa.table({"id": range(6), "at": [moment] * 6})) == ""


def test_dates_that_tarn_lacks_are_an_error(lake):
    table = lake.table("T")
    days = pa.array([3_000_000], pa.int32()).cast(pa.date32())
    rows = pa.table({"id": [1], "day": days, "at": pa.array([-(2**61)], pa.timestamp("us", "UTC"))})
    columns = [ID, field("day", "date"), field("at", "timestamp")]
    commit(table, 0, protocol(), metadata(*columns), add(table, "a", rows))
    assert lake.rows("SELECT id FROM T") == [(1,)]
    for column in ("day", "at"):
        assert "years 1 to 9999" in lake.run("sql", f"SELECT [{column}] FROM T", status=1).stderr


@pytest.mark.parametrize("nulls", [0, 1])
def test_statistics_of_a_column_that_the_file_lacks(lake, nulls):
    table, stats = lake.table("T"), json.dumps({"numRecords": 1, "nullCount": {"later": nulls}})
    file = add(table, "a", pa.table({"id": [1]}), {"stats": stats})
    commit(table, 0, protocol(), metadata(ID, field("later", "long")), file)
    assert lake.rows("SELECT later FROM T") == [(None,)]


def test_partitions_of_other_types(lake):
    table = lake.table("T")
    parts = {"code": [b"\xff\1"], "yes": [True], "real": [1e-7], "day": [date(1, 1, 1)]}
    parts["price"] = [Decimal("1.50")]
    write_deltalake(table, pa.table({"id": [1], **parts}), partition_by=list(parts))
    commit(table, 1, add(table, "a", pa.table({"id": [2]}), {"partitionValues": {"code": "é"}}))
    rest = {name: [*values, None] for name, values in parts.items()}
    assert (
        difference(lake, "T", pa.table({"id": [1, 2], **rest, "code": [b"\xff\1", "é".encode()]}))
        == ""
    )
    assert lake.rows("SELECT id FROM T WHERE code = 0xFF01") == [(1,)]
    assert "binary partition" in lake.run("sql", "INSERT INTO T (id) VALUES (3)", status=3).stderr


def test_lengths_that_spark_declares_are_kept(lake):
    table = lake.table("T")
    columns = [
        field(name, "string", {"__CHAR_VARCHAR_TYPE_STRING": f"{name}(3)"})
        for name in ("char", "varchar")
    ]
    commit(table, 0, protocol(), metadata(*columns))
    assert "truncated" in lake.usql_error('INSERT INTO T VALUES ("a", "long");')
    lake.run("sql", "INSERT INTO T VALUES ('a', 'b'); ALTER TABLE T ADD n int")
    assert query(table).to_pylist() == [{"char": "a  ", "varchar": "b", "n": None}]
    assert "varchar(3)" in actions_of(table, "metaData")[-1]["schemaString"]


@pytest.mark.parametrize("layout", ["HEAP", "DISTRIBUTION = HASH(g), CLUSTERED INDEX (g)"])
def test_guids_are_stored_in_their_language_s_case_and_read_in_any(lake, layout):
    a, b = "aaaaaaaa-0000-0000-0000-00000000000f", "bbbbbbbb-0000-0000-0000-00000000000f"
    lake.run("sql", f"CREATE TABLE T (g uniqueidentifier) WITH ({layout}); INSERT T VALUES ('{a}')")
    lake.usql("CREATE TABLE U (INDEX i CLUSTERED (g) DISTRIBUTED BY HASH (g)) AS SELECT g FROM T;")
    for name, own in [("T", a.upper()), ("U", a)]:
        assert query(lake.table(name), f"SELECT g FROM t WHERE g = '{own}'")["g"].to_pylist() == [
            own
        ]
        write_deltalake(lake.table(name), pa.table({"g": [a, b.upper(), a.upper()]}), mode="append")
        assert lake.rows(f"SELECT COUNT(*) FROM {name} WHERE g = '{a}'") == [(3,)]
        assert lake.rows(f"SELECT COUNT(DISTINCT g) FROM {name}") == [(2,)]
        lake.run("sql", f"DELETE {name} WHERE g = '{b}'")
        assert query(lake.table(name))["g"].to_pylist() == [own] * 3


@pytest.mark.spark
def test_taking_turns_with_spark_on_a_table_with_many_features(lake, spark):
    table = lake.table("T")
    name, sql = f"delta.`{table}`", spark.session.sql
    sql(f"""CREATE TABLE {name} (id int, at timestamp_ntz, s struct<a: string, n: array<int>>)
        USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'id',
        'delta.enableTypeWidening' = true, 'delta.enableInCommitTimestamps' = true,
        'delta.checkpointPolicy' = 'v2')""")
    sql(f"INSERT INTO {name} VALUES (1, '2024-03-10 02:30:00', struct('x', array(1, null)))")
    sql(f"ALTER TABLE {name} ALTER COLUMN id TYPE bigint")
    spark.checkpoint(table)
    inserts = "".join(f"INSERT INTO T (id) VALUES ({n});" for n in range(10))
    lake.run("sql", "UPDATE T SET id = 5000000000; ALTER TABLE T ADD note varchar(9);" + inserts)
    assert list(table.glob("_delta_log/*.checkpoint.parquet"))
    rows = spark.read(table)
    assert difference(lake, "T", rows) == ""
    assert rows["s"].drop_null().to_pylist() == [{"a": "x", "n": [1, None]}]


def test_upkeep_of_a_mapped_table_with_structs(lake):
    table = lake.table("T")
    point = pa.struct([stored("col-3", pa.int64(), 3)])
    schema = pa.schema([stored("col-1", pa.int64(), 1), stored("col-2", point, 2)])
    files = [add(table, name, pa.table([[1], [(7,)]], schema)) for name in "ab"]
    files[1]["add"]["path"] = (table / "b").as_uri()
    columns = [mapped("id", "long", 1), mapped("at", struct(mapped("x", "long", 3)), 2)]
    definition = metadata(*columns, properties={"delta.columnMapping.mode": "id"})
    commit(table, 0, protocol("columnMapping"), definition, *files)
    lake.run("vacuum", "--retain-hours", "0")
    lake.run("optimize", "T")
    lake.run("sql", "ALTER TABLE T DROP COLUMN id")
    assert query(table).to_pylist() == [{"at": {"x": 7}}] * 2
    lake.run("restore", "T", "--version", "0")
    lake.run("verify")
    assert lake.rows("SELECT * FROM T") == [(1, '{"x":7}')] * 2
    assert difference(lake, "T", query(table)) == ""


@pytest.mark.spark
def test_days_in_sparks_legacy_calendar_are_refused(lake, spark):
    settings = [f"spark.sql.parquet.{kind}RebaseModeInWrite" for kind in ("datetime", "int96")]
    for setting in settings:
        spark.session.conf.set(setting, "LEGACY")
    spark.session.sql(f"""CREATE TABLE delta.`{lake.table("T")}` USING delta AS SELECT
        date'1500-01-01' AS old, timestamp'1500-01-01' AS at, date'1582-10-15' AS new""")
    for setting in settings:
        spark.session.conf.unset(setting)
    assert lake.rows("SELECT new FROM T") == [("1582-10-15",)]
    for statement in ("SELECT old FROM T", "SELECT at FROM T", "UPDATE T SET new = NULL"):
        assert "legacy calendar" in lake.run("sql", statement, status=3).stderr
