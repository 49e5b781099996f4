"""What scans of Parquet fetch, and the cache that DuckDB reads it from."""

import datetime
import io
import json
import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake

ROWS, GROUP_ROWS = 60_000, 5_000
FOOTER = 64 << 10
on_one_store = pytest.mark.parametrize("kind", ["s3"])


def cache(lake):
    (folder,) = lake.folder.parent.glob("tarn-cache-*")
    return folder


def kept_bytes(lake):
    return sum(file.stat().st_size for file in (cache(lake) / "kept").iterdir())


def sample(rows=ROWS, seed=1):
    chance = random.Random(seed)
    start = datetime.datetime(2024, 1, 1)
    return pa.table(
        {
            "id": pa.array(range(rows), pa.int32()),
            "pad": [chance.randbytes(40).hex() for _ in range(rows)],
            "tags": [[i, i + 1] for i in range(rows)],
            "n": [chance.randrange(1 << 40) for _ in range(rows)],
            "at": pa.array(
                [start + datetime.timedelta(minutes=i) for i in range(rows)], pa.timestamp("ms")
            ),
            "price": pa.array([Decimal(i - 9000) / 100 for i in range(rows)], pa.decimal128(9, 2)),
            "code": [f"k{i:06}" for i in range(rows)],
        }
    )


def parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **{"row_group_size": GROUP_ROWS, **options})
    return file.getvalue()


def rowset(path, columns="id int, n bigint, pad varchar(80), at datetime2, price decimal(9, 2)"):
    return f"OPENROWSET(BULK '{path}', FORMAT = 'PARQUET') WITH ({columns}) AS r"


def fetching(lake, proxy, query):
    """The rows, and the bytes of Parquet that were fetched for them."""
    proxy.requests.clear()
    rows = lake.rows(query)
    reads = [r for r in proxy.seen("GET", r"\.parquet$") if "_delta_log" not in r.path]
    return rows, sum(read.bytes_down for read in reads)


def test_a_narrow_scan_fetches_its_columns_once(lake, proxy):
    table = sample()
    lake.put("/a.parquet", file := parquet(table))
    numbers, source = table["n"].to_pylist(), rowset("/a.parquet")
    rows, first = fetching(lake, proxy, f"SELECT SUM(n) FROM {source}")
    assert rows == [(sum(numbers),)]
    assert first < len(file) / 5
    rows, again = fetching(lake, proxy, f"SELECT SUM(n) FROM {source}")
    assert rows == [(sum(numbers),)]
    assert again <= 3 * FOOTER

    # One more column is added to what the cache has.
    rows, wider = fetching(lake, proxy, f"SELECT SUM(n + id) FROM {source}")
    assert rows == [(sum(numbers) + sum(range(ROWS)),)]
    assert again < wider < first

    lake.put("/a.parquet", parquet(other := sample(seed=2)))
    assert lake.rows(f"SELECT SUM(n) FROM {source}") == [(sum(other["n"].to_pylist()),)]


@on_one_store
def test_statistics_rule_out_row_groups(lake, proxy):
    table = sample()
    lake.put("/a.parquet", file := parquet(table))
    pad = table["pad"].to_pylist()
    for test, wanted in [
        ("id = 12345", 12345),
        ("price = -0.07", 8993),
        ("at = '2024-01-29 00:00:00'", 28 * 24 * 60),
    ]:
        rows, size = fetching(lake, proxy, f"SELECT pad FROM {rowset('/a.parquet')} WHERE {test}")
        assert rows == [(pad[wanted],)]
        assert size < len(file) / 6
    assert lake.rows(f"SELECT pad FROM {rowset('/a.parquet')} WHERE id < 0") == []


@on_one_store
def test_unsigned_bounds_are_not_read_as_signed(lake):
    numbers = pa.array([1, 2, 3_000_000_000, 4_000_000_000], pa.uint32())
    lake.put("/u.parquet", parquet(pa.table({"u": numbers}), row_group_size=3))
    query = f"SELECT COUNT(*) FROM {rowset('/u.parquet', 'u bigint')} WHERE u > 1"
    assert lake.rows(query) == [(3,)]


@on_one_store
@pytest.mark.parametrize(
    "options",
    [
        {"compression": "none", "use_dictionary": False},
        {"compression": "zstd", "data_page_version": "2.0", "write_page_index": True},
        {"write_statistics": False, "use_deprecated_int96_timestamps": True},
    ],
)
def test_a_bucket_gives_what_a_folder_does(lake, options):
    file = parquet(sample(3000), row_group_size=170, **options)
    lake.put("/a.parquet", file)
    lake.write("/a.parquet", file)
    chance = random.Random(3)
    queries = []
    for _ in range(12):
        columns = chance.sample(["id", "pad", "n", "at", "price", "code"], chance.randint(1, 4))
        low = chance.randrange(3000)
        test = chance.choice(
            [f"id BETWEEN {low} AND {low + 200}", f"id < 9 OR price > {low / 100 - 90}", "1 = 1"]
        )
        source = "OPENROWSET(BULK '/a.parquet', FORMAT = 'PARQUET') AS r"
        queries.append(f"SELECT {', '.join(columns)} FROM {source} WHERE {test} ORDER BY id")
    script = ";".join(queries)
    assert lake.run("sql", script).stdout == lake.run("sql", script, "--lake", lake.path).stdout


@on_one_store
def test_a_column_that_was_left_out_cannot_be_read(lake):
    lake.put("/a.parquet", parquet(sample(100), compression="none"))
    lake.rows(f"SELECT SUM(n) FROM {rowset('/a.parquet')}")
    (excerpt,) = (cache(lake) / "kept").iterdir()
    assert duckdb.sql(f"SELECT count(n) FROM read_parquet('{excerpt}')").fetchall() == [(100,)]
    for column in ("id", "pad", "tags"):
        with pytest.raises(duckdb.Error):
            duckdb.sql(f"SELECT {column} FROM read_parquet('{excerpt}')").fetchall()


@on_one_store
def test_a_rejected_row_has_its_number_in_the_whole_file(lake):
    lake.put("/in/a.parquet", parquet(pa.table({"v": ["1"] * 10}), row_group_size=3))
    lake.put("/in/b.parquet", parquet(pa.table({"v": ["1"] * 7 + ["x"]}), row_group_size=3))
    lake.run(
        "sql",
        """CREATE EXTERNAL FILE FORMAT pq WITH (FORMAT_TYPE = PARQUET);
        CREATE EXTERNAL TABLE e (v int) WITH (LOCATION = '/in', FILE_FORMAT = pq,
            REJECT_VALUE = 1, REJECTED_ROW_LOCATION = '/bad');
        SELECT SUM(v) FROM e""",
    )
    (reasons,) = (name for name in lake.names("/bad") if name.endswith("Error.txt"))
    assert b"/in/b.parquet" in lake.get(reasons)
    assert b"8" in lake.get(reasons).split(b"b.parquet")[1][:8]


def test_a_table_of_tarns(lake, proxy):
    """Lookups, bucket ranges, masks and changes, each of which rests on a row's place."""
    count = 300_000
    chance = random.Random(4)
    pads = [chance.randbytes(20).hex() for _ in range(count)]
    lake.put("/in.csv", "".join(f"{i},{i % 7},{pad}\n" for i, pad in enumerate(pads)))
    lake.run(
        "sql",
        """CREATE TABLE t (id int NOT NULL, g int, pad varchar(40))
        WITH (DISTRIBUTION = HASH(id), CLUSTERED INDEX (id), DELETION_VECTORS = ON);
        COPY INTO t FROM '/in.csv'""",
    )
    whole = sum(r.bytes_up for r in proxy.seen("PUT", r"\.parquet"))
    rows, size = fetching(lake, proxy, "SELECT pad FROM t WHERE id = 123456")
    assert rows == [(pads[123456],)]
    assert size < whole / 2
    rows, size = fetching(lake, proxy, "SELECT SUM(g) FROM t")
    assert rows == [(sum(i % 7 for i in range(count)),)]
    assert size < whole / 10

    lake.run("sql", "DELETE t WHERE id IN (5, 200001); UPDATE t SET g = -1 WHERE id % 1000 = 9")
    query = "SELECT id, g FROM t WHERE id IN (4, 5, 1009, 200001, 299999) ORDER BY id"
    assert lake.rows(query) == [(4, 4), (1009, -1), (299999, 299999 % 7)]
    left = [i for i in range(count) if i not in (5, 200001) and i % 1000 != 9]
    query = "SELECT SUM(CAST(id AS bigint)) FROM t WHERE g >= 0"
    assert lake.rows(query) == [(sum(left),)]
    lake.run("optimize", "t")
    assert lake.rows(query) == [(sum(left),)]
    lake.run("verify")


def test_a_table_of_another_engine(lake):
    """It has nested columns, a checkpoint, and files that its log names by URL."""
    rows = pa.table({"s": [{"a": i, "b": str(i)} for i in range(50)], "id": range(50)})
    place, options = lake.location("t"), lake.storage_options
    write_deltalake(place, rows, storage_options=options)
    lake.put("/else where/é+%.parquet", file := parquet(rows, row_group_size=7))
    scheme = {"s3": "s3a", "az": "az"}[lake.bucket.server.scheme]
    url = f"{scheme}://{lake.bucket.name}/{lake.prefix}/else%20where/%C3%A9+%25.parquet"
    add = {"size": len(file), "partitionValues": {}, "modificationTime": 0, "dataChange": True}
    log = "/catalog/master/dbo/t/_delta_log"
    lake.put(f"{log}/{1:020}.json", json.dumps({"add": {"path": url, **add}}))
    assert lake.rows("SELECT COUNT(*), SUM(id) FROM t WHERE id >= 40") == [(20, 890)]
    assert lake.run("sql", "SELECT s FROM t WHERE id = 41").stdout.count("41") == 4

    lake.bucket.put("beside.parquet", file)
    beside = {"path": f"{lake.bucket.url}/beside.parquet", **add}
    lake.put(f"{log}/{2:020}.json", json.dumps({"add": beside}))
    assert "beside.parquet" in lake.run("sql", "SELECT SUM(id) FROM t", status=3).stderr
    mount = f"/all={lake.bucket.url}"
    assert lake.rows("SELECT COUNT(id) FROM t", "--mount", mount) == [(150,)]


@on_one_store
def test_the_cache_keeps_its_bound(lake):
    table = sample()
    lake.put("/a.parquet", parquet(table))
    wanted = [(max(table["pad"].to_pylist()),)]
    query = f"SELECT MAX(pad) FROM {rowset('/a.parquet')}"
    assert lake.rows(query) == wanted
    assert kept_bytes(lake) > 4_000_000
    assert cache(lake).stat().st_mode & 0o077 == 0

    # Each scan is larger than the cache, and evicts what the others are reading.
    (cache(lake) / "held/of-a-killed-process").mkdir()
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: lake.rows(query, "--cache-size", "1MB"), range(4))
        assert list(found) == [wanted] * 4
    assert 0 < kept_bytes(lake) <= 1_000_000
    assert not list((cache(lake) / "held").iterdir())

    lake.environment["TARN_CACHE_SIZE"] = "0"
    assert lake.rows(query) == wanted
    assert kept_bytes(lake) == 0
    cache(lake).chmod(0o755)
    assert "this user's alone" in lake.run("sql", query, status=1).stderr
