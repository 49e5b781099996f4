"""Scans that the cache has no room for, and so are read in pieces."""

import contextlib
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import WriterProperties, write_deltalake

from stores.lakes.test_bucket_scans import parquet, rowset, sample

pytestmark = pytest.mark.parametrize("kind", ["s3"])
NO_ROOM = ("--cache-size", "1KB")


def cached_bytes(lake):
    """A file that has several names counts once."""
    sizes = {}
    for folder, _, names in os.walk(lake.folder.parent):
        for name in names if "tarn-cache-" in folder else ():
            with contextlib.suppress(FileNotFoundError):
                status = Path(folder, name).stat()
                sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def test_a_scan_stays_within_the_cache(lake):
    table = sample(30_000)
    file = parquet(table, row_group_size=1000)
    for name in "abc":
        lake.put(f"/in/{name}.parquet", file)
    limit = 1_500_000
    assert 3 * len(file) > 4 * limit
    query = f"SELECT MAX(pad), SUM(n), COUNT(*) FROM {rowset('/in/*.parquet')}"
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(lake.rows, query, "--cache-size", str(limit))
        while not running.done():
            peak = max(peak, cached_bytes(lake))
            time.sleep(0.005)
    wanted = (max(table["pad"].to_pylist()), 3 * sum(table["n"].to_pylist()), 90_000)
    assert running.result() == [wanted]
    assert 0 < cached_bytes(lake) <= limit
    assert peak < limit * 1.5  # The folder changes while it is measured.


@pytest.mark.parametrize("threads", ["1", "4"])
def test_pieces_give_what_a_folder_does(lake, threads):
    for seed in (1, 2):
        file = parquet(sample(900, seed), row_group_size=300)
        lake.put(f"/in/{seed}.parquet", file)
        lake.write(f"/in/{seed}.parquet", file)
    source = rowset("/in/*.parquet")
    script = f"""
        SELECT r.filename(), id, pad, at, price FROM {source} WHERE id % 250 = 7 ORDER BY 1, 2;
        SELECT COUNT(*) FROM {source};
        SELECT COUNT(*) FROM {source} WHERE id < 0;
        SELECT COUNT(*) FROM (SELECT TOP 5 pad FROM {source}) AS few;
        SELECT COUNT(*) FROM {source} JOIN (SELECT n FROM {source}) AS s ON s.n = r.n;
        WITH c AS (SELECT 0 AS k UNION ALL
            SELECT id + 400 FROM c JOIN {source} ON id = k) SELECT k FROM c ORDER BY k"""
    wanted = lake.run("sql", script, "--lake", lake.path).stdout
    assert lake.run("sql", script, "--threads", threads, *NO_ROOM).stdout == wanted


def test_changes_find_their_rows(lake):
    """The table has partitions, deletion vectors, and files of several row groups."""
    rows = pa.table({"id": range(300), "p": [i % 2 for i in range(300)], "v": [1] * 300})
    write_deltalake(
        lake.location("t"),
        rows,
        partition_by="p",
        storage_options=lake.storage_options,
        writer_properties=WriterProperties(max_row_group_size=50),
    )
    lake.run(
        "sql",
        """ALTER TABLE t SET (DELETION_VECTORS = ON);
        DELETE t WHERE id IN (3, 250);
        UPDATE t SET v = 10 WHERE id % 100 = 51;
        MERGE t USING (VALUES (250), (298)) AS s(id) ON s.id = t.id
        WHEN MATCHED THEN UPDATE SET v = 20 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 5, 30);""",
        *NO_ROOM,
    )
    wanted = {i: (i, i % 2, 10 if i % 100 == 51 else 1) for i in range(300) if i != 3}
    wanted |= {250: (250, 5, 30), 298: (298, 0, 20)}
    assert any("deletion_vector" in name for name in lake.names())
    assert lake.rows("SELECT id, p, v FROM t ORDER BY id", *NO_ROOM) == list(wanted.values())
    assert lake.rows("SELECT COUNT(*) FROM t, t AS u", *NO_ROOM) == [(299 * 299,)]


def test_damage_in_a_piece_fails_the_query(lake):
    """It lies far enough into a row group for rows to have come before it."""
    numbers = pa.table({"n": range(400_000)})
    options = {"compression": "snappy", "use_dictionary": False, "data_page_size": 4096}
    file = bytearray(parquet(numbers, row_group_size=400_000, **options))
    file[-30_000:-10_000] = b"\xff" * 20_000
    lake.put("/a.parquet", bytes(file))
    query = f"SELECT SUM(n) FROM {rowset('/a.parquet', 'n bigint')}"
    failure = lake.run("sql", query, *NO_ROOM, status=1).stderr
    assert "a.parquet" in failure
    assert "damaged" in failure


def test_pieces_come_from_one_version_of_a_file(lake, proxy):
    lake.put("/a.parquet", parquet(pa.table({"n": [1] * 20}), row_group_size=1))
    other = parquet(pa.table({"n": [2] * 20}), row_group_size=1)
    proxy.on("GET", "/a.parquet", lambda _: lake.put("/a.parquet", other), skip=10)
    query = f"SELECT SUM(n) FROM {rowset('/a.parquet', 'n bigint')}"
    assert "replaced while it was being read" in lake.run("sql", query, *NO_ROOM, status=1).stderr
