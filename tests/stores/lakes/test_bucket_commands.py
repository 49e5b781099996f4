"""Every command on a lake and a mount in a bucket, and the URLs that scripts name."""

import subprocess
import sys
import time

import pytest
from deltalake import DeltaTable

from server import Server
from tds_client import Client

LIBRARY_USER = """
import ctypes, sys
tarn, connection = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p()
mounts = (ctypes.c_char_p * 2)(sys.argv[3].encode())
options = (ctypes.c_void_p * 7)(None, ctypes.addressof(mounts))
assert not tarn.tarn_open(sys.argv[2].encode(), options, ctypes.byref(connection))
assert not tarn.tarn_run(connection, 1, b"INSERT made SELECT id + 10, name FROM a")
tarn.tarn_close(connection)
"""


def test_every_command(lake):
    lake.bucket.put("landing/a.csv", "id,name\n1,one\n2,two\n")
    mount = ["--mount", f"/in={lake.bucket.url}/landing"]
    script, report, printed = lake.folder / "make.sql", lake.folder / "report.html", []

    def tarn(*arguments):
        done = lake.run(*arguments, *mount)
        printed.append(done.stdout + done.stderr)
        return done.stdout

    made = "\nGO\nSELECT * INTO #t FROM a; SELECT * INTO made FROM #t;"
    script.write_text(tarn("infer", "/in/a.csv") + made)
    assert "runs" in tarn("check", script)
    assert lake.names() == []
    tarn("run", script, "--report", report)
    assert "make.sql" in tarn("jobs")
    assert "/in/a.csv" in tarn("lineage", "made")
    script.write_text("SELECT COUNT(*) FROM made JOIN a ON a.id = made.id")
    assert "/in/a.csv" in tarn("explain", script)

    with Server(lake, *mount) as server, Client(server.port) as client:
        client.log_in()
        client.batch("INSERT made SELECT id + 2, name FROM a")
        assert client.rows("SELECT SUM(id) FROM made") == [(10,)]
    typed = {"input": "DELETE made;\n", "env": lake.environment, "text": True, "check": True}
    subprocess.run([lake.tarn, "shell", *mount], **typed)
    assert "DELETE" in tarn("history", "made")
    tarn("restore", "made", "--version", "1")
    library = lake.tarn.with_name("libtarn.so.0")
    program = [sys.executable, "-c", LIBRARY_USER, library, lake.url, mount[1]]
    subprocess.run(program, env=lake.environment, check=True)

    tarn("optimize", "made")
    time.sleep(1.01)  # The service's times are in whole seconds.
    tarn("vacuum", "--retain-hours", "0")
    tarn("verify")
    assert len([name for name in lake.names() if "/part-" in name or "scratch" in name]) == 1
    table = DeltaTable(lake.location("made"), storage_options=lake.storage_options)
    assert sorted(table.to_pyarrow_table()["id"].to_pylist()) == [1, 2, 3, 4, 11, 12]
    written = [*printed, report.read_text(), server.log.read_text(), str(lake.image())]
    assert not [text for text in written if lake.bucket.server.secret in text]


def copying(source, target):
    return f"""@r = EXTRACT n int FROM "{source}" USING Extractors.Csv();
        OUTPUT @r TO "{target}" USING Outputters.Csv();"""


def test_a_url_in_the_lake_or_a_mount_means_that_place(lake, kind):
    lake.bucket.put("raw %41/in.csv", "1\r\n")
    name, mount = lake.bucket.name, ["--mount", f"/in={lake.bucket.url}/raw %41"]
    spellings = [f"s3://{name}", f"s3a://{name}"]
    if kind == "azure":
        hosts = (f"tarntest.{service}.core.windows.net" for service in ("dfs", "blob"))
        spellings = [
            f"abfss://{name}@{next(hosts)}",
            f"wasbs://{name}@{next(hosts)}",
            f"az://{name}",
        ]
    script = "".join(
        copying(f"{url}/raw%20%2541/in.csv", f"{url}/{lake.prefix}/out/{i}.csv")
        for i, url in enumerate(spellings)
    )
    lake.usql(script, *mount)
    assert [lake.get(name) for name in lake.names("/out/")] == [b"1\r\n"] * len(spellings)

    # A mount of the URL itself comes first.
    here = lake.folder / "here"
    lake.usql(copying("/out/0.csv", f"{lake.url}/x.csv"), "--mount", f"{lake.bucket.url}={here}")
    assert (here / lake.prefix / "x.csv").read_bytes() == b"1\r\n"


@pytest.mark.parametrize("kind", ["azure"])
def test_the_locations_of_synapse_and_data_lake_analytics(lake):
    """Those of other accounts lie in the lake, as they do in a folder."""
    name = lake.bucket.name
    lake.environment["TARN_LAKE"] = f"abfss://{name}@tarntest.dfs.core.windows.net/{lake.prefix}"
    lake.put("/a.csv", "1\n")
    lake.bucket.put("sales/b.csv", "2\n")
    old = "wasbs://old@contoso.blob.core.windows.net"
    lake.usql(copying("adl://contoso.azuredatalakestore.net/a.csv", f"{old}/a.csv"))
    assert lake.get("/old/a.csv") == b"1\r\n"
    own = f"wasbs://{name}@tarntest.blob.core.windows.net"
    script = f"""CREATE EXTERNAL DATA SOURCE own WITH (TYPE = HADOOP, LOCATION = '{own}');
        CREATE EXTERNAL FILE FORMAT csv WITH (FORMAT_TYPE = DELIMITEDTEXT);
        CREATE EXTERNAL TABLE e (n int) WITH (LOCATION = '/sales/', DATA_SOURCE = own,
            FILE_FORMAT = csv);
        CREATE TABLE t (n int);
        COPY INTO t FROM 'https://contoso.blob.core.windows.net/old/*.csv';
        CREATE EXTERNAL TABLE o WITH (LOCATION = '/total/', DATA_SOURCE = own, FILE_FORMAT = csv)
            AS SELECT e.n + t.n AS n FROM e, t"""
    lake.run("sql", script, "--mount", f"/own={own}")
    assert [lake.bucket.get(key).strip() for key in lake.bucket.keys("total/")] == [b"3"]
