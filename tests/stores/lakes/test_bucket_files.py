"""Users' files in a bucket: reading, writing, listing and mounts."""

import gzip
import json
import math
import random
import re

import pytest

from lake import Lake
from stores.proxy import error_reply

on_one_store = pytest.mark.parametrize("kind", ["s3"])


def copying(source, target, outputter="Outputters.Csv(quoting: false)"):
    return f"""@r = EXTRACT id int, text string FROM "{source}" USING Extractors.Csv();
        OUTPUT @r TO "{target}" USING {outputter};"""


def lines(megabytes, seed=1):
    chance = random.Random(seed)
    return "".join(
        f"{i},{chance.randbytes(500).hex()}\r\n" for i in range(megabytes * 1000)
    ).encode()


def test_a_large_file_is_read_by_ranges_and_written_in_parts(lake, proxy):
    lake.put("/in.csv", text := lines(20))
    lake.usql(copying("/in.csv", "/out.csv"), "--threads", "4")
    assert lake.get("/out.csv") == text
    reads = proxy.seen("GET", "/in.csv")
    assert sum(read.bytes_down for read in reads) == len(text)
    assert 5 < len(reads) < 20
    assert len(proxy.seen("PUT", "partNumber=|comp=block(&|$)")) >= 3
    assert max(request.bytes_up for request in proxy.requests) <= 8 << 20


@on_one_store
def test_members_of_gzip_and_an_amended_start(lake, proxy):
    """JSON's opening bracket is written last."""
    text = lines(10)
    packed = b"".join(gzip.compress(text[i : i + 99_999], 1) for i in range(0, len(text), 99_999))
    lake.put("/in.csv.gz", packed)
    outputter = "new Microsoft.Analytics.Samples.Formats.Json.JsonOutputter()"
    lake.usql(copying("/in.csv.gz", "/out.json", outputter))
    assert [row["id"] for row in json.loads(lake.get("/out.json"))] == list(range(10_000))
    # The start is read once more, for the file's form.
    fetched = sum(read.bytes_down for read in proxy.seen("GET", "/in.csv.gz"))
    assert len(packed) <= fetched <= len(packed) + (2 << 20)


@on_one_store
def test_a_refused_part_leaves_nothing(lake, proxy):
    lake.put("/in.csv", lines(20))
    proxy.on("PUT", "partNumber=2", lambda _: error_reply(403, "AccessDenied"), math.inf)
    assert "AccessDenied" in lake.usql_error(copying("/in.csv", "/out.csv"))
    assert not [name for name in lake.names() if "out.csv" in name]
    assert proxy.seen("DELETE", "uploadId=")


def test_a_file_that_is_replaced_in_mid_read_fails_the_job(lake, proxy):
    lake.put("/in.csv", lines(3))
    proxy.on("GET", "/in.csv", lambda _: lake.put("/in.csv", lines(3, seed=2)), skip=1)
    assert "replaced while it was being read" in lake.usql_error(copying("/in.csv", "/out.csv"))
    assert lake.get("/out.csv") is None


def test_a_file_set_takes_listings_and_one_request_for_each_file(lake, proxy):
    names = ["a b", "100%", "%41", "x+y", "é日本", "q&r=s", "it's", "#?"]
    names += [f"f{i}" for i in range(20)]
    for i, name in enumerate(names):
        lake.put(f"/in/{'ab'[i % 2]}/{name}.csv", f"{i}\n")
    lake.put("/in/a" + "/" * (lake.bucket.server.kind == "s3"), "")  # A folder's marker.
    proxy.page_size = 10
    lake.usql("""@r = EXTRACT i int, name string, size = FILE.LENGTH()
            FROM "/in/{*}/{name}.csv" USING Extractors.Csv();
        OUTPUT @r TO "/é %25+/out.csv" ORDER BY i USING Outputters.Tsv(quoting: false);""")
    found = lake.get("/é %+/out.csv").decode().splitlines()
    assert found == [f"{i}\t{name}\t{len(str(i)) + 1}" for i, name in enumerate(names)]
    # One file is read once more, for its form.
    assert len([r for r in proxy.seen(".*", "/in/") if not r.is_listing]) == len(names) + 1


def test_a_load_sees_a_change_that_keeps_the_size_and_the_second(lake, proxy):
    def at_one_time(request):
        reply = proxy.forward(request)
        reply.body = re.sub(rb"\d\d:\d\d:\d\d(\.\d+)?", b"00:00:00", reply.body)
        return reply

    proxy.on("GET", "prefix=[^&]*/in/", at_one_time, math.inf)
    script = """LOAD INTO t FROM NEW FILES (
        SELECT * FROM OPENROWSET(BULK '/in/*.csv', FORMAT = 'CSV') WITH (n int) AS r)"""
    for text in ("1", "2"):
        lake.put("/in/a.csv", text)
        lake.run("sql", script)
    assert lake.rows("SELECT n FROM t") == [(2,)]


def test_any_mix_of_places(tarn, tmp_path, lake, servers, kind):
    other = servers(kind).bucket()
    other.put("raw/in.csv", "1,one\r\n")
    mounts = ["--mount", f"abfss://raw@contoso.dfs.core.windows.net={other.url}/raw"]
    mounts += ["--mount", f"adl://old.azuredatalakestore.net={other.url}/done"]
    mounts += ["--mount", f"/disk={tmp_path / 'disk'}"]
    source = "abfss://raw@contoso.dfs.core.windows.net/in.csv"
    script = copying(source, "adl://old.azuredatalakestore.net/a.csv")
    script += 'OUTPUT @r TO "/disk/b.csv" USING Outputters.Csv(quoting: false);'
    script += 'OUTPUT @r TO "/c.csv" USING Outputters.Csv(quoting: false);'
    local = Lake(tarn, tmp_path)
    local.environment = lake.bucket.environment(local.environment)
    for each in (lake, local):
        each.usql(script, *mounts)
        assert other.keys() == ["done/a.csv", "raw/in.csv"]
        assert other.get("done/a.csv") == (tmp_path / "disk/b.csv").read_bytes() == b"1,one\r\n"
        other.delete("done/a.csv")
        (tmp_path / "disk/b.csv").unlink()
    assert lake.get("/c.csv") == local.file("/c.csv").read_bytes() == b"1,one\r\n"


def test_no_path_leaves_the_lake_or_writes_to_its_own_folders(lake):
    lake.put("/in.csv", "1,one\n")
    lake.bucket.put("secret.csv", "2,two\n")
    lake.bucket.put(f"{lake.prefix}-2/in.csv", "2,two\n")
    direct = f"/_tarn/direct/objects/{lake.bucket.url.replace('://', '/')}/secret.csv"
    for path in ("/../secret.csv", "/%2e%2e/secret.csv", "/a/..%2f..%2fsecret.csv", direct):
        assert "two" not in lake.usql_error(copying(path, "/out.csv"))
    lake.usql_error(copying(f"{lake.bucket.url}/secret.csv", "/out.csv"), status=3)
    mounts = ["--mount", f"/all={lake.bucket.url}", "--mount", f"/c={lake.url}/./catalog/"]
    for path in (f"/all/{lake.prefix}/_tarn/x", "/c/x", "/catalog/x", f"{lake.url}/_tarn/x"):
        assert "catalog/ or _tarn/" in lake.usql_error(copying("/in.csv", path), *mounts)
    assert lake.get("/out.csv") is None


@on_one_store
def test_switch_and_rename_copy_within_the_store(lake, proxy):
    lake.run("sql", "CREATE TABLE a (i int); CREATE TABLE b (i int); INSERT a VALUES (1), (2)")
    proxy.requests.clear()
    lake.run("sql", "ALTER TABLE a SWITCH TO b; RENAME OBJECT b TO c")
    assert not proxy.seen("GET", r"part-.*\.parquet")
    assert [put.bytes_up for put in proxy.seen("PUT", r"part-.*\.parquet")] == [0, 0]
    assert lake.rows("SELECT SUM(i) FROM c") == [(3,)]
