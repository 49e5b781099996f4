"""tarn shell, through a real terminal."""

import re
import stat
import subprocess

import pytest

TABLES = """
CREATE TABLE Meters (meter_id int NOT NULL, [the owner] nvarchar(40), litres decimal(9,2))
WITH (DISTRIBUTION = HASH (meter_id), CLUSTERED INDEX (meter_id));
INSERT INTO Meters VALUES (1, N'Zoë', 1.5), (20, N'東京', NULL);
CREATE TABLE Methods (method int);
EXEC ('CREATE VIEW Owners AS SELECT [the owner] FROM Meters');
"""


@pytest.fixture
def shell(lake, terminal):
    lake.run("sql", TABLES)
    opened = terminal("tarn shell")
    opened.wait("tsql master>")
    return opened


def test_results_are_aligned_and_timed(shell):
    lines = shell.enter("SELECT * FROM Meters\rORDER BY 1;").splitlines()
    assert lines[2:7] == [
        "meter_id  the owner  litres",
        "--------  ---------  ------",
        "       1  Zoë          1.50",
        "      20  東京         NULL",
        "(2 rows)",
    ]
    assert " s, read 2 rows in 1 file" in lines[7]
    shell.enter(".timer off")
    assert shell.enter("DELETE Meters;").splitlines()[1:] == ["(2 rows affected)", "tsql master>"]


def test_tables_and_describe(shell):
    shell.enter(".format csv")
    assert shell.enter(".tables").splitlines()[2:-1] == [
        "dbo,Meters,table,HASH,2",
        "dbo,Methods,table,ROUND_ROBIN,0",
        "dbo,Owners,view,,",
    ]
    assert shell.enter(".tables 'own").splitlines()[2:-1] == []
    assert shell.enter(".describe meters").splitlines()[2:-1] == [
        'meter_id,int,no,"distribution, clustered"',
        'the owner,nvarchar(40),yes,""',
        'litres,"decimal(9,2)",yes,""',
    ]
    assert "error 208" in shell.enter(".describe Meters; DROP TABLE Meters")
    assert "Did you mean '.tables'?" in shell.enter(".tabels")


def test_an_entry_goes_on_until_it_is_whole(shell):
    for entry, shown in [
        ("SELECT 'a;\rb' AS x;", "a;\\nb"),
        ("IF 1 = 1 BEGIN\rPRINT 'one';\rPRINT 'two';\rEND;\r", "END;\n\none\ntwo"),
        ("IF 1 = 0\rPRINT 'yes';\rELSE PRINT 'no';", "'no';\nno\n"),
        ("IF 1 = 1 PRINT 'at once';", ";\nat once\n"),
        ("PRINT 'a\rGO\rb';", "b';\na\nGO\nb\n"),
        ("DECLARE @n int = 20;\rSET @n += 1;\rPRINT @n * 2;", "\n42\n"),
        ("CREATE PROC p AS\rPRINT 'a';\rPRINT 'b';\rGO", "GO\n0."),
        ("EXEC p\rGO 2", "a\nb\na\nb"),
        ("SELECT 1 +;", "error 102"),
    ]:
        assert shown in shell.enter(entry)


SCRIPT = """.format csv
DECLARE @n int = 4;
SELECT @n AS a;
IF @n = 0 PRINT 'none';
ELSE SELECT @n + 1 AS b;
.usql
@r = SELECT * FROM (VALUES (6)) AS T(c);
@r;
SELECT c + 1 AS d FROM @r;
SELECT nope FROM @r;
SELECT c + 2 AS e FROM @r;
"""


def test_a_paste_runs_as_a_script_and_stops_at_an_error(shell):
    shell.enter(".timer off")
    shell.paste(SCRIPT)
    shell.wait("AS e FROM @r;")
    shell.press("Enter")
    printed = shell.wait("\nusql master>").split("AS e FROM @r;")[1]
    assert re.match(r"\s*a\s+4\s+b\s+5\s+c\s+6\s+d\s+7\s+<shell>:1:8: error", printed)
    assert "\n8\n" not in printed


def test_a_pipe_keeps_variables_and_else(lake):
    done = subprocess.run(
        [lake.tarn, "shell"], input=SCRIPT, env=lake.environment, capture_output=True, text=True
    )
    assert (done.returncode, "".join(done.stdout.split())) == (1, "a4b5c6d7")


def test_usql_cannot_be_read_into_a_transaction(shell, lake):
    lake.script("CREATE DATABASE Lasting;")
    shell.enter("BEGIN TRAN;")
    assert "transaction is open" in shell.enter(".read script.usql")


def test_names_cannot_drive_the_terminal(lake, terminal):
    lake.run("sql", "CREATE TABLE [a\x1b[7mb] (n int)")
    lake.write("in/c\x1b[7m.csv", "x\n")
    (lake.folder / "s.sql").write_text(
        "PRINT 'd' + CHAR(27) + '[7m'; COPY INTO [a\x1b[7mb] FROM '/in/*.csv' WITH (MAXERRORS = 1);"
        "SELECT * FROM [a\x1b[7mc]"
    )
    written = terminal("tarn run s.sql").written()
    assert "Did you mean" in written and "rejected" in written and "\x1b[7m" not in written


def test_earlier_lines_can_be_edited_and_entries_recalled(shell, terminal, lake):
    shell.type("PRINT 1000\r+ 1")
    shell.press("Up", "Right", "Right", "Right", "Right", "7", "Down", "End")
    shell.type(";\r")
    assert "\n17001\n" in shell.wait("tsql master>")
    shell.enter("CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'hunter-22';")
    shell.press("C-d")
    shell.wait("status 0")
    history = lake.folder / ".tarn_history"
    assert "hunter" not in history.read_text()
    assert stat.S_IMODE(history.stat().st_mode) == 0o600

    again = terminal("tarn shell")
    again.wait("tsql master>")
    again.press("Up", "Up", "Enter")
    assert "PRINT 17000\n+ 1;\n17001\n" in again.wait("\n17001\n.*\ntsql master>")


def test_tab_completes_names(shell):
    for typed, completed in [
        ("SELECT * FROM mete", r"FROM Meters"),
        ("SELECT * FROM dbo.Ow", r"dbo\.Owners"),
        ("SELECT * FROM Owners WHERE [t", r"WHERE \[the owner\]"),
        ("SELECT * FROM Meters m WHERE m.t", r"m\.\[the owner\]"),
        ("SELECT * FROM Met", r"Meters +Methods\n.*FROM Met"),
        ("trunc", "> TRUNCATE"),
        (".desc", r"\.describe"),
    ]:
        shell.press("C-u", "C-l")
        shell.type(typed)
        shell.wait(re.escape(typed))
        shell.press("Tab")
        shell.wait(completed)


def test_ctrl_c_cancels_only_the_statement(shell):
    shell.enter(
        "CREATE TABLE #kept (n int); BEGIN TRAN; INSERT #kept VALUES (7);", r"tsql master\*>"
    )
    shell.enter("PRINT 'waiting'; WAITFOR DELAY '01:00:00'; DROP TABLE Meters;", "waiting(\n.*)?")
    shell.press("C-c")
    assert "interrupted" in shell.wait(r"tsql master\*>")
    shell.type("DROP TABLE Meters;")
    shell.press("C-c")
    shell.wait(r"Meters;\ntsql master\*>")
    assert "\n 9\n" in shell.enter(
        "COMMIT; SELECT n + (SELECT COUNT(*) FROM Meters) nn FROM #kept;"
    )


def test_usql_keeps_rowsets_and_variables(shell, lake):
    shell.enter(".usql")
    shell.enter(".format csv")
    shell.enter("DECLARE @least int = 5;")
    shell.enter(
        "@big = SELECT meter_id, new SQL.ARRAY<int>{1, 2} AS a\r"
        "FROM Meters WHERE meter_id > @least;"
    )
    assert '\nmeter_id,a\n20,"[1,2]"\n' in shell.enter("@big;")
    assert "<shell>:1:8: error: no column named 'nope'" in shell.enter("SELECT nope FROM @big;")
    shell.enter("DECLARE @least int = 0;")
    assert "\nn\n2\n" in shell.enter("SELECT COUNT(*) AS n FROM @big;")
    assert "\nmeter_id,int,no," in shell.enter(".describe @big")
    shell.enter('OUTPUT (SELECT MAX(meter_id) AS m FROM @big) TO "/m.csv" USING Outputters.Csv();')
    assert lake.file("m.csv").read_text() == "20\n"
    shell.enter(".reset")
    assert "error" in shell.enter("@big;")


def test_piped_entries_stop_at_an_error(lake):
    done = subprocess.run(
        [lake.tarn, "shell"],
        input="SELECT 1 AS a;\n.format json\nSELECT 2\nAS b;\nSELECT 1/0;\nSELECT 3;\n",
        env=lake.environment,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "".join(done.stdout.split())) == (1, 'a1[{"b":2}]')
    assert "error 8134" in done.stderr
