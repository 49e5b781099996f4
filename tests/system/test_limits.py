"""Input past a limit of docs/limits.md is refused. Nesting and chains are tested apart."""

import os
import zlib

import pytest

COLUMNS = 8192
OUTPUT = 'OUTPUT @r TO "/out.csv" USING Outputters.Csv();'
EXTRACT = '@r = EXTRACT a string FROM "/in" USING {};' + OUTPUT


def listed(pattern, count=COLUMNS + 1):
    return ", ".join(pattern.format(i) for i in range(count))


def gzipped(block, times):
    packer = zlib.compressobj(6, wbits=31)
    start = packer.compress(block) + packer.flush(zlib.Z_SYNC_FLUSH)
    return start + (packer.compress(block) + packer.flush(zlib.Z_SYNC_FLUSH)) * times


SCRIPTS = {
    "select.sql": (f"SELECT {listed('1 AS c{}')}", "8192 columns"),
    "rowset.sql": (
        f"SELECT 1 FROM OPENROWSET(BULK '/in', FORMAT = 'CSV') WITH ({listed('c{} int')}) AS r",
        "8192 columns",
    ),
    "extract.usql": (
        f'@r = EXTRACT {listed("c{} int")} FROM "/in" USING Extractors.Csv();',
        "8192 columns",
    ),
    "table.usql": (f"CREATE TABLE t ({listed('c{} int')});", "8192 columns"),
    "table.sql": (f"CREATE TABLE t ({listed('c{} int')})", "8192 columns"),
    "partitions.sql": (
        f"CREATE TABLE t (k int) WITH (PARTITION (k RANGE FOR VALUES ({listed('{}', 15000)})))",
        "15000 partitions",
    ),
    "buckets.usql": (
        "CREATE TABLE t (k int, INDEX i CLUSTERED (k) DISTRIBUTED BY HASH (k) INTO 2501);",
        "2500",
    ),
    "sets.sql": (f"SELECT 1 FROM t GROUP BY CUBE ({listed('c{}', 13)})", "4096 grouping sets"),
    "delimiter.usql": (EXTRACT.format(f'Extractors.Csv(rowDelimiter: "{"x" * 33}")'), "32 bytes"),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_scripts(lake, name):
    text, message = SCRIPTS[name]
    lake.write("/in", "1\n")
    assert message in lake.run("run", lake.write(name, text), status=1).stderr


def test_script_size(lake):
    script = lake.script("")
    os.truncate(script, 1 << 32)
    assert "limit of 256 MB" in lake.run("run", script, status=1).stderr


def test_fields_of_a_header(lake):
    lake.write("/in", listed("c{}") + "\n")
    query = "SELECT * FROM OPENROWSET(BULK '/in', FORMAT = 'CSV', HEADER_ROW = TRUE) AS r"
    assert "8192 fields" in lake.run("sql", query, status=1).stderr


def test_a_row_must_fit_in_memory(lake):
    os.truncate(lake.write("/in", "x"), 1 << 32)
    message = lake.usql_error(EXTRACT.format("Extractors.Csv()"), "--memory", "100MB")
    assert "line 1" in message and "so long a row" in message


@pytest.mark.parametrize("extractor", ["XmlExtractor", "XmlDomExtractor"])
def test_a_streamed_xml_row_must_fit_in_memory(lake, extractor):
    lake.write("/in", "<r><p>" + f"<a>{'x' * 10000}</a>" * 1400 + "</p></r>")
    message = lake.usql_error(EXTRACT.format(f'new {extractor}("p", null)'), "--memory", "100MB")
    assert "element is held whole" in message
    lake.usql(EXTRACT.format(f'new {extractor}("none", null)'), "--memory", "100MB")


def test_gzip_inflation(lake):
    lake.write("/in", gzipped(b"x" * (8 << 20), 1000))
    assert "more than 1000 times" in lake.usql_error(EXTRACT.format("Extractors.Csv()"))


@pytest.mark.parametrize(
    ("content", "extractor", "message"),
    [
        ('{"a":' * 200, "new JsonExtractor()", "128 deep"),
        (
            "<r>" + "<a>" * 300,
            'new XmlDomExtractor("r", new SQL.MAP<string, string>{{"a", "a"}})',
            "256",
        ),
    ],
    ids=["json", "xml"],
)
def test_depth_of_documents(lake, content, extractor, message):
    lake.write("/in", content)
    assert message in lake.usql_error(EXTRACT.format(extractor))
