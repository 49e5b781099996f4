"""Scans that are large enough to be divided say just what they do on one machine."""

import gzip
import json
import re
import shutil

import duckdb
import pytest

from lake import Lake

ROWS = 90_000
BAD = (20_001, 50_002, 80_003)
EXTRACT = '@r = EXTRACT id int, n int, note string FROM "/in.csv" USING Extractors.Csv({});\n'
COPY = """CREATE TABLE #t (id int, n int, note nvarchar(80));
COPY INTO #t FROM '/in{}' WITH ({}); SELECT COUNT(*) c, SUM(CAST(id AS bigint)) s FROM #t"""


class Twice(Lake):
    def once(self, arguments, status):
        stats = self.folder / "stats.json"
        for made in ("out", "rejects"):
            shutil.rmtree(self.file(made), ignore_errors=True)
        done = self.run(*arguments, "--stats", stats, status=status)
        files = [*self.file("out").rglob("*.csv"), *self.file("rejects").rglob("*.txt")]
        messages = re.sub(r"(?m)^.* in [\d.]+ m?s.*$", "", done.stderr)
        messages = re.sub(r"_rejectedrows/\S*", "", messages)
        self.record = json.loads(stats.read_text())
        counts = [self.record["totals"][name] for name in ("rows_rejected", "files_read")]
        return done.stdout, messages, sorted(f.read_bytes() for f in files), status or counts

    def both(self, *arguments, status=0):
        """Gives what was printed, and the messages."""
        here = self.once(arguments, status)
        assert self.once([*arguments, "--on", "spark"], status) == here
        waves = [wave for job in self.record["jobs"] for wave in job.get("waves", [])]
        assert status or max(wave["vertices"] for wave in waves) == 3
        return here[0], here[1]

    def query(self, text, status=0):
        return self.both("sql", text, "--format", "csv", status=status)

    def copy_out(self, extract, status=0):
        script = self.script(extract + 'OUTPUT @r TO "/out/r.csv" USING Outputters.Csv();')
        return self.both("run", script, status=status)[1]


@pytest.fixture
def twice(tarn, tmp_path, stand_in):
    lake = Twice(tarn, tmp_path)
    lake.environment.update(stand_in, TARN_VERTEX_BYTES="1", TARN_SPARK_ARGS="--threads 2")
    return lake


def two_line_rows(bad=()):
    """Each row's second line looks like a row."""
    rows = (f'{i},{"x" if i in bad else i % 7},"é😀 ""{i}""\n{i},1,more"\r\n' for i in range(ROWS))
    return "id,n,note\r\n" + "".join(rows)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_ranges_keep_rows_and_their_order(twice, encoding):
    twice.write("/in.csv", two_line_rows().encode(encoding))
    twice.copy_out(EXTRACT.format("skipFirstNRows: 1"))
    assert twice.record["totals"]["rows_written"] == ROWS


def test_the_first_bad_row_is_named_by_its_line(twice):
    twice.write("/in.csv", two_line_rows(BAD[1:]))
    messages = twice.copy_out(EXTRACT.format("skipFirstNRows: 1"), status=1)
    assert f"/in.csv, line {2 * BAD[1] + 2}, column n" in messages


def test_rejects_count_over_all_vertices(twice):
    twice.write("/in.csv", two_line_rows(BAD))
    options = "FIRSTROW = 2, ERRORFILE = '/rejects', MAXERRORS = {}"
    printed, _ = twice.query(COPY.format(".csv", options.format(3)))
    assert f"{ROWS - 3},{sum(range(ROWS)) - sum(BAD)}" in printed
    _, messages = twice.query(COPY.format(".csv", options.format(2)), status=1)
    assert f"the first is /in.csv, line {2 * BAD[0] + 2}" in messages


def test_a_bad_row_is_not_hidden_by_what_follows_from_it(twice):
    twice.write("/in.csv", two_line_rows((0, 1, *BAD)))
    printed, messages = twice.query(
        "SELECT 9 / COUNT(n) s FROM OPENROWSET(BULK '/in.csv', FORMAT = 'CSV', "
        "PARSER_VERSION = '2.0', HEADER_ROW = TRUE) WITH (n int) AS r",
        status=1,
    )
    assert not re.search(r"\d", printed)
    assert "/in.csv, line 2, column n" in messages


def test_parquet_rejects_count_over_all_vertices(twice):
    twice.file("in").mkdir()
    for i in range(3):
        duckdb.sql(
            "SELECT range::int AS id, if(range = 5, 'x', '1') AS n, 'a' AS note FROM range(900)"
        ).write_parquet(str(twice.file(f"in/{i}.parquet")))
    options = "FILE_TYPE = 'PARQUET', MAXERRORS = {}"
    assert f"{3 * 899}," in twice.query(COPY.format("", options.format(3)))[0]
    twice.run("sql", COPY.format("", options.format(2)), "--on", "spark", status=1)


def test_a_file_set_warns_of_all_its_files_once(twice):
    for day in range(1, 7):
        rows = [{"id": i, "late": i} if day == 6 else {"id": i} for i in range(200)]
        twice.write(f"/in/{day}.json", json.dumps(rows))
        twice.write(f"/in/{day}.csv.gz", gzip.compress(b"1\nx\n" * 999))
    messages = twice.copy_out(
        '@r = EXTRACT id int, late int?, never int?, day int FROM "/in/{day}.json" '
        "USING new JsonExtractor();"
    )
    assert re.findall(r"column (\w+): no row has", messages) == ["never"]
    messages = twice.copy_out(
        '@r = EXTRACT n int?, day int FROM "/in/{day}.csv.gz" USING Extractors.Csv(silent: true);'
    )
    assert f"{6 * 999} values were bad" in messages


def test_one_file_of_a_table_is_divided_by_rows(twice):
    rows = 400_000
    twice.write("/in.csv", "".join(f"{i},{i % 5}\n" for i in range(rows)))
    twice.run(
        "sql",
        "CREATE TABLE t (id int, n int) WITH (CLUSTERED INDEX (id), DISTRIBUTION = ROUND_ROBIN, "
        "DELETION_VECTORS = ON); COPY INTO t FROM '/in.csv'; DELETE t WHERE id % 1000 = 1",
    )
    assert len(list(twice.table("t").glob("*.parquet"))) == 1
    assert twice.query("SELECT n FROM t WHERE id = 300002")[0].split() == ["n", "2"]
    script = twice.script('OUTPUT (SELECT id FROM t) TO "/ids.csv" USING Outputters.Csv();')
    twice.run("run", script, "--on", "spark")
    ids = sorted(map(int, twice.file("ids.csv").read_text().split()))
    assert ids == [i for i in range(rows) if i % 1000 != 1]
    twice.run("sql", "DELETE t WHERE id % 1000 = 2", "--on", "spark")
    printed, _ = twice.query("SELECT COUNT(*) c, SUM(CAST(id AS bigint)) s FROM t")
    assert f"{rows - 800},{sum(i for i in ids if i % 1000 != 2)}" in printed
