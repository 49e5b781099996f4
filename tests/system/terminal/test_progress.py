"""The progress bar and the summary are for people, and stay out of pipes."""

import re

import pytest

WAITS = "SELECT COUNT(*) AS n FROM t; WAITFOR DELAY '00:00:01.3'; PRINT 'awake'"
SUMMARY = r"tarn: done in [\d.]+ s, read 2 rows in 1 file"


@pytest.fixture(autouse=True)
def table(lake):
    lake.run("sql", "CREATE TABLE t (n int); INSERT t VALUES (1), (2)")


def test_the_bar_gives_way_to_messages_and_the_summary(terminal):
    shown = terminal(f'tarn sql "{WAITS}"', columns=60)
    shown.wait(r"[━─]+ 2 rows +\d rows/s +0:01 so far")
    assert re.search(rf"\(1 row\)\nawake\n{SUMMARY}\nstatus 0", shown.wait("status 0"))


def test_a_long_job_shows_rows_rate_and_time_left(lake, terminal):
    lake.write("numbers.csv", "".join(f"{n}\n" for n in range(1000)) * 20_000)
    lake.script("""@n = EXTRACT n int FROM "/numbers.csv" USING Extractors.Csv();
        @slow = SELECT Regex.Replace(new string('a', 300 + n), "a", "b").Length AS size FROM @n;
        OUTPUT @slow TO "/out.csv" USING Outputters.Csv();""")
    shown = terminal("tarn run script.usql")
    shown.wait(r"[━─]+ +\d+% +[\d.]+[kM]? rows +[\d.]+[kM]? rows/s +[\d:]+ left")
    shown.press("C-c")
    assert "rows/s" not in shown.wait("status 1")
    assert not lake.file("out.csv").exists()


@pytest.mark.parametrize(("after", "environment"), [(" | cat", {}), ("", {"NO_COLOR": "1"})])
def test_no_colour_or_bar(terminal, after, environment):
    shown = terminal(f'tarn sql "{WAITS}"{after}; tarn sql "SELECT x"{after}', **environment)
    written = shown.written()
    assert "awake" in written and "error 207" in written
    assert "\x1b" not in written and "─" not in written
    assert bool(re.search(SUMMARY, written)) == (not after)
