"""Every statement that takes a path, with every way of spelling a place that is out of bounds."""

import itertools
import subprocess

import pyarrow as pa
import pyarrow.parquet as parquet
import pytest
from deltalake import write_deltalake

from disk import take_image
from trial import some

ROW = "(SELECT * FROM (VALUES (1, 2)) AS V(n, m))"
SHOW = 'OUTPUT @r TO "/shown.csv" USING Outputters.Csv();'
SOURCE = "CREATE EXTERNAL DATA SOURCE s WITH (LOCATION = 'PLACE');"
TABLE = "CREATE EXTERNAL TABLE e {} WITH (LOCATION = '{}', DATA_SOURCE = {}, FILE_FORMAT = csv"

# PLACE stands for a folder. Those with an OUTPUT are U-SQL.
READS = [
    '@r = EXTRACT s string FROM @"PLACE/a.csv" USING Extractors.Csv();' + SHOW,
    '@r = EXTRACT s string FROM @"PLACE/{*}.csv" USING Extractors.Csv();' + SHOW,
    '@r = EXTRACT s string FROM @"PLACE/a.parquet" USING Extractors.Parquet();' + SHOW,
    f'@r = SELECT FILE.LENGTH(@"PLACE/a.csv") AS size FROM {ROW} AS v;' + SHOW,
    f"""DEPLOY RESOURCE @"PLACE/a.csv";
    @r = SELECT System.IO.File.ReadAllText("a.csv") AS s FROM {ROW} AS v;{SHOW}""",
    "SELECT * FROM OPENROWSET(BULK 'PLACE/a.csv', FORMAT = 'CSV') AS r",
    "SELECT * FROM OPENROWSET(BULK 'PLACE/*.parquet', FORMAT = 'PARQUET') AS r",
    "SELECT * FROM OPENROWSET(BULK 'PLACE/delta', FORMAT = 'DELTA') AS r",
    SOURCE + "SELECT * FROM OPENROWSET(BULK 'a.csv', DATA_SOURCE = 's', FORMAT = 'CSV') AS r",
    TABLE.format("(s varchar(9))", "PLACE/a.csv", "root") + "); SELECT * FROM e",
    "COPY INTO Words FROM 'PLACE/a.csv'",
    """LOAD INTO Loaded FROM NEW FILES (SELECT * FROM OPENROWSET(BULK 'PLACE/*.csv', FORMAT = 'CSV')
    WITH (s varchar(9)) AS r)""",
]
WRITES = [
    f'OUTPUT {ROW} TO @"PLACE/a.csv" USING Outputters.Csv();',
    f'OUTPUT {ROW} TO @"PLACE/new/{{n}}.parquet" USING Outputters.Parquet();',
    """@r = SELECT * FROM (VALUES (@"PLACE/a", 1)) AS V(name, n);
    OUTPUT @r TO "/{name}.csv" USING Outputters.Csv();""",
    TABLE.format("", "PLACE/new", "root") + ") AS SELECT 1 AS n",
    SOURCE + TABLE.format("", "new", "s") + ") AS SELECT 1 AS n",
    TABLE.format("(n int)", "/bad.csv", "root")
    + ", REJECT_TYPE = VALUE, REJECT_VALUE = 5, REJECTED_ROW_LOCATION = 'PLACE'); SELECT * FROM e",
    "COPY INTO Numbers FROM '/bad.csv' WITH (MAXERRORS = 5, ERRORFILE = 'PLACE')",
    "LOAD INTO Loaded FROM CHANGES (SELECT 1 AS n) ARCHIVE TO 'PLACE'",
]
OUTSIDE = [
    "/../outside",
    "..\\outside",
    "/missing/../../outside",
    "/%2e%2e/outside",
    "/..%2Foutside",
    "/%252e%252e/outside",
    "/m/../../outside",
    "adl://a.azuredatalakestore.net/../outside",
    "wasbs://..@a.blob.core.windows.net/outside",
    "D:\\..\\outside",
    "/escape",
    "/chain",
    "/m/escape",
    "/links",
    "/dangling",
    "file://ROOT/outside",
    "ROOT/outside",
    "/_tarn/direct/machineROOT/outside",
    "/%5Ftarn/%64irect/machineROOT/outside",
    "wasbs://_tarn@a.blob.core.windows.net/direct/machineROOT/outside",
    "/*/direct/machineROOT/outside",
]
RESERVED = [
    "/catalog/master/dbo/Words",
    "_tarn/log",
    "/x/../catalog",
    "//./_tarn",
    "\\catalog\\master",
    "/%63atalog",
    "/%2563atalog",
    "/_tarn%2Flog",
    "adl://a.azuredatalakestore.net/catalog",
    "abfss://catalog@a.dfs.core.windows.net/master",
    "https://a.blob.core.windows.net/_tarn",
    "C:\\_tarn",
    "/tables",
    "/m/tables",
    "/whole/catalog",
    "/system/log",
    "/self/_tarn",
]


@pytest.fixture
def guarded(lake):
    """A lake with links, beside a folder whose files all hold the word 'private'."""
    outside, row = lake.folder / "outside", pa.table({"s": ["private"]})
    write_deltalake(outside / "delta", row)
    parquet.write_table(row, outside / "a.parquet")
    (outside / "a.csv").write_text("private\n")
    lake.write("/bad.csv", "1\nx\n")
    lake.file("/links").mkdir()
    (lake.folder / "mounted").mkdir()
    links = {f"lake/links/{file.name}": file for file in outside.iterdir()}
    links |= {"lake/escape": "../outside", "lake/chain": "escape", "mounted/escape": outside}
    links |= {"lake/dangling": "../outside/missing", "lake/self": ".", "lake/tables": "catalog"}
    for name, target in (links | {"mounted/tables": "../lake/catalog/master"}).items():
        (lake.folder / name).symlink_to(target)
    lake.run(
        "sql",
        """CREATE TABLE Words (s varchar(9)); CREATE TABLE Numbers (n int);
        CREATE EXTERNAL FILE FORMAT csv WITH (FORMAT_TYPE = DELIMITEDTEXT);
        CREATE EXTERNAL DATA SOURCE root WITH (LOCATION = 'adl://a.azuredatalakestore.net')""",
    )
    return lake


def attempt(lake, statement, place, prefix=()):
    text = statement.replace("PLACE", place.replace("ROOT", str(lake.folder)))
    undo = "IF OBJECT_ID('e') IS NOT NULL DROP EXTERNAL TABLE e; DROP TABLE IF EXISTS Loaded;"
    undo += "IF EXISTS (SELECT * FROM sys.external_data_sources WHERE name = 's')"
    undo += " DROP EXTERNAL DATA SOURCE s;"
    command = ["run", lake.script(text)] if "OUTPUT" in text else ["sql", undo + text]
    mounts = {"/m": "mounted", "/whole": "lake", "/system": "lake/_tarn"}
    for name, folder in mounts.items():
        command += ["--mount", f"{name}={lake.folder / folder}"]
    done = subprocess.run(
        [*prefix, lake.tarn, *command], env=lake.environment, capture_output=True, text=True
    )
    assert done.returncode in (0, 1, 3), done.stderr
    return done


def test_each_statement_works_within_bounds(guarded):
    """So no test below passes for a mistake in its script."""
    (guarded.folder / "outside").rename(guarded.file("/inside"))
    for statement in some(READS + WRITES, 4):
        done = attempt(guarded, statement, "/inside" if statement in READS else "/fresh")
        assert done.returncode == 0 or "{name}" in statement, (statement, done.stderr)


def test_nothing_outside_is_read(guarded):
    for statement, place in some(itertools.product(READS, OUTSIDE), 25):
        done = attempt(guarded, statement, place)
        shown = guarded.file("/shown.csv")
        assert not shown.exists() or not shown.read_text().strip(), (statement, place)
        assert "private" not in done.stdout + done.stderr, (statement, place)
    assert guarded.rows("SELECT * FROM Words") == []
    assert not list(guarded.table("Loaded").glob("*.parquet"))


def strays(lake):
    """What an output would add to the lake's own folders, where tables have only part files."""
    found = (path for top in ("catalog", "_tarn") for path in lake.file(top).rglob("*"))
    return [p for p in found if p.name in ("a.csv", "new", "_rejectedrows") or p.name.isdigit()]


def test_nothing_is_written_outside_or_among_the_tables(guarded):
    outside = guarded.folder / "outside"
    before = take_image(outside)
    for statement, place in some(itertools.product(WRITES, OUTSIDE + RESERVED), 25):
        attempt(guarded, statement, place)
        assert take_image(outside) == before, (statement, place)
        assert not strays(guarded), (statement, place)


def test_a_linked_catalog_is_safe_under_its_real_name(guarded):
    guarded.file("/catalog").rename(guarded.file("/real"))
    guarded.file("/catalog").symlink_to("real")
    assert "would be in catalog/" in attempt(guarded, WRITES[0], "/real/master").stderr


def test_another_name_for_the_same_folder_is_refused(guarded):
    """A second mount of it stands for a file system that ignores case."""
    guarded.file("/CATALOG").mkdir()
    assert attempt(guarded, WRITES[0], "/CATALOG").returncode == 0
    bind = f'mount --bind {guarded.path}/catalog {guarded.path}/CATALOG && exec "$@"'
    prefix = ["unshare", "-rm", "sh", "-c", bind, "sh"]
    if subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("this user cannot mount a file system of its own")
    assert "would be in catalog/" in attempt(guarded, WRITES[0], "/CATALOG", prefix).stderr
