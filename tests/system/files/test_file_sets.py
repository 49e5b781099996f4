"""File sets against a model: which files a filter reads, and where rows are written."""

import random
import resource
import subprocess
from datetime import datetime, timedelta

import pyarrow.parquet as pq

START = datetime(2023, 11, 1)


def spelled(time):
    return f"new DateTime({time.year}, {time.month}, {time.day}, {time.hour}, 0, 0)"


def test_a_filter_on_dates_reads_just_its_files(lake):
    numbers = random.Random(5)
    times = sorted({START + timedelta(hours=numbers.randrange(4000)) for _ in range(150)})
    for number, time in enumerate(times):
        lake.write(f"/in/{time:%Y}/{time.month}/{time:%d/%H}.csv", f"{number}\n")
    forms = [
        ("t >= {0} AND t < {1}", lambda t, a, b: a <= t < b),
        ("{0} < t AND {1} >= t", lambda t, a, b: a < t <= b),
        ("t <= {0} OR t > {1}", lambda t, a, b: t <= a or t > b),
        ("t == {0} OR t IN ({1})", lambda t, a, b: t in (a, b)),
        (
            "NOT (t BETWEEN {0} AND {1}) AND t.Day < 9",
            lambda t, a, b: not a <= t <= b and t.day < 9,
        ),
    ]
    script, expected = "", []
    for number, (form, model) in enumerate(forms * 4):
        ends = sorted(numbers.sample(times, 2))
        expected.append([str(n) for n, time in enumerate(times) if model(time, *ends)])
        script += f"""
            @r = EXTRACT n int, t DateTime FROM "/in/{{t:yyyy}}/{{t:M}}/{{t:dd}}/{{t:HH}}.csv"
                 USING Extractors.Csv();
            OUTPUT (SELECT n FROM @r WHERE {form.format(*map(spelled, ends))})
            TO "/out/{number}.csv" ORDER BY n USING Outputters.Csv();"""
    assert lake.usql(script)["files_read"] == sum(map(len, expected))
    for number, rows in enumerate(expected):
        assert lake.file(f"/out/{number}.csv").read_text().split() == rows


def test_a_range_leaves_other_years_and_months_unlisted(lake):
    """Listing either folder would meet a link that is refused."""
    lake.write("/in/2024/03/01/a.csv", "1\n")
    for folder in ("/in/2023", "/in/2024/04"):
        lake.file(folder).mkdir()
        lake.file(folder + "/01").symlink_to(lake.folder)
    script = """
        @r = EXTRACT n int, d DateTime FROM "/in/{d:yyyy}/{d:MM}/{d:dd}/{*}" USING Extractors.Csv();
        OUTPUT (SELECT n FROM @r WHERE %s) TO "/n.csv" USING Outputters.Csv();"""
    assert "leads outside" in lake.usql_error(script % "n > 0")
    lake.usql(script % "d > new DateTime(2023, 12, 31) AND d <= new DateTime(2024, 3, 31)")
    assert lake.file("/n.csv").read_text() == "1\n"


def test_more_outputs_than_descriptors(lake):
    script = lake.script("""
        @r = SELECT n % 80 AS k, n, n % 7 == 0 ? null : "row " + n AS text
             FROM (VALUES (0)) AS T(z) CROSS APPLY EXPLODE(Enumerable.Range(0, 60000)) AS E(n);
        OUTPUT @r TO "/out/{k}.csv" ORDER BY n DESC USING Outputters.Csv(quoting: false);""")
    subprocess.run(
        [lake.tarn, "run", script],
        env=lake.environment,
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
    )
    for k in range(80):
        rows = [f"{n},row {n}" if n % 7 else f"{n}," for n in range(k, 60000, 80)]
        assert lake.file(f"/out/{k}.csv").read_text().splitlines() == rows[::-1]


def test_parquet_keeps_its_order_and_row_groups(lake):
    lake.usql("""
        @r = SELECT n FROM (VALUES (0)) AS T(z)
             CROSS APPLY EXPLODE(Enumerable.Range(0, 7000)) AS E(n);
        OUTPUT @r TO "/n.parquet" ORDER BY n DESC USING Outputters.Parquet(rowGroupRows: 3000);""")
    file = pq.ParquetFile(lake.file("/n.parquet"))
    sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
    assert sizes == [3000, 3000, 1000]
    assert file.read()["n"].to_pylist() == list(range(7000))[::-1]


def test_parquet_columns_take_their_compression(lake):
    lake.write("/in.csv", "".join(f"{i},{i * 7919 % 10007},name {i}\n" for i in range(30_000)))
    script = """@r = EXTRACT a int, b long, c string FROM "/in.csv" USING Extractors.Csv();
        OUTPUT @r TO "/out.parquet" ORDER BY a USING Outputters.Parquet(columnOptions: "{}");"""
    lake.usql(script.format("0~uncompressed,2~gzip"))
    file = pq.ParquetFile(lake.file("/out.parquet"))
    chunks = [file.metadata.row_group(0).column(i) for i in range(3)]
    assert [chunk.compression for chunk in chunks] == ["UNCOMPRESSED", "SNAPPY", "GZIP"]
    assert file.read().to_pylist() == [
        {"a": i, "b": i * 7919 % 10007, "c": f"name {i}"} for i in range(30_000)
    ]
    assert "brotli" in lake.usql_error(script.format("0~brotli"), status=3)
