"""Where Azure's names differ from Azurite's."""

import time
import uuid

import pyarrow as pa
import pytest
from deltalake import write_deltalake

pytestmark = pytest.mark.parametrize("kind", ["azure"])


def test_an_empty_directory_is_no_table_and_no_file(lake, proxy):
    """Data Lake Storage keeps a directory after its files have gone."""
    proxy.hierarchical = True
    lake.run("sql", "CREATE TABLE a (n int); INSERT a VALUES (1); RENAME OBJECT a TO b")
    lake.run("vacuum", "--retain-hours", "0")
    script = "CREATE TABLE a (s char(1)); INSERT a VALUES ('x'); SELECT * FROM a, b"
    assert lake.rows(script) == [("x", 1)]
    lake.run("verify")
    for folder in ("gone", "kept"):
        lake.bucket.put(f"{lake.prefix}/in/{folder}", "", {"x-ms-meta-hdi_isfolder": "true"})
    lake.put("/in/kept/1.csv", "1")
    lake.usql("""@r = EXTRACT n int, d string FROM "/in/{d}/{*}" USING Extractors.Csv();
        OUTPUT @r TO "/out/all.csv" USING Outputters.Csv();""")
    assert lake.get("/out/all.csv").split() == [b'1,"kept"']


def test_no_name_that_is_written_ends_with_a_dot(lake):
    """Azure would drop the dot, and list the file under a name that no log has."""
    lake.usql("""CREATE SCHEMA [s.];
        CREATE TABLE [s.].[t.] (n int, firm string, INDEX i CLUSTERED (n))
            PARTITIONED BY (firm) DISTRIBUTED BY HASH (n);
        ALTER TABLE [s.].[t.] ADD PARTITION ("Acme Inc.");
        INSERT INTO [s.].[t.] (n, firm) ON INTEGRITY VIOLATION IGNORE VALUES (1, "Acme Inc.");""")
    assert lake.rows("SELECT n, firm FROM [s.].[t.]") == [(1, "Acme Inc.")]
    assert not [name for name in lake.names() if "./" in name + "/"]
    for path in ("/catalog./x", "/out."):
        script = f"""@r = SELECT * FROM (VALUES (1)) AS T(n);
            OUTPUT @r TO "{path}" USING Outputters.Csv();"""
        assert "Azure would drop" in lake.usql_error(script)
    assert (
        "Azure would drop" in lake.run("sql", "PRINT 1", "--lake", lake.url + ".", status=1).stderr
    )


def test_vacuum_keeps_a_file_whose_folder_has_lost_its_dot(lake):
    rows = pa.table({"n": [1], "firm": ["Inc."]})
    options = {"storage_options": lake.storage_options, "partition_by": ["firm"]}
    write_deltalake(lake.location("t"), rows, **options)
    (named,) = (name for name in lake.names() if name.endswith(".parquet"))
    lake.put(listed := named.replace("Inc./", "Inc/"), lake.get(named))
    lake.put(orphan := f"{listed.rpartition('/')[0]}/part-{uuid.uuid4()}.snappy.parquet", "")
    time.sleep(1.01)  # The service's times are in whole seconds.
    lake.run("vacuum", "--retain-hours", "0")
    assert lake.get(listed) and lake.get(orphan) is None
