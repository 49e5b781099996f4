"""Clients that are programs: FreeTDS's, go-sqlcmd, and scripts for JDBC, tedious and .NET."""

import os
import subprocess
from pathlib import Path

import pytest

import samples

HERE = Path(__file__).parent


def run(server, *command, text=None, status=0, **variables):
    """The scripts find the server in their environment."""
    place = {"PORT": str(server.port), "LOGIN": server.user, "SQLCMDPASSWORD": server.password}
    done = subprocess.run(
        command,
        input=text or "",
        env={**os.environ, "LC_ALL": "C.UTF-8", **place, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def stored(server, table):
    return server.lake.rows(f"SELECT * FROM {table} ORDER BY c0")


@pytest.fixture(scope="module")
def every_type(server):
    server.lake.run("sql", samples.create("every_type"))
    script = server.lake.folder / "fill.sql"
    script.write_text(samples.fill("every_type"))
    server.lake.run("run", script)


def test_tsql(server):
    login = ["-H", server.host, "-p", str(server.port), "-U", server.user, "-P", server.password]
    script = "SELECT N'é日' AS a, 1.50 AS b\nPRINT 'printed'\ngo\nSELECT 1 / 0\ngo\n"
    printed = run(server, "tsql", *login, "-o", "q", text=script)
    assert "a\tb\né日\t1.50\n" in printed
    assert "printed" in printed
    assert "Msg 8134 (severity 16" in printed


@pytest.mark.usefixtures("every_type")
def test_freebcp_copies_out_and_in(server, tmp_path):
    options = [
        "-c",
        "-T",
        "1000000",
        "-S",
        f"{server.host}:{server.port}",
        "-U",
        server.user,
        "-P",
        server.password,
    ]
    server.lake.run("sql", samples.create("copied"))
    for table, direction in ("every_type", "out"), ("copied", "in"):
        printed = run(server, "freebcp", table, direction, tmp_path / "rows", *options)
        assert "2 rows copied" in printed
    # freebcp leaves a datetimeoffset's offset out of its file.
    assert [row[:-1] for row in stored(server, "copied")] == [
        row[:-1] for row in stored(server, "every_type")
    ]


@pytest.mark.parametrize("encryption", [[], ["-N", "true", "-C"], ["-N", "disable"]])
def test_sqlcmd(server, installed, encryption):
    command = [installed / "sqlcmd/bin/sqlcmd", "-S", f"{server.host},{server.port}"]
    command += ["-U", server.user, "-b", "-W", "-s", "|", *encryption]
    script = """CREATE TABLE #t (k int, s varchar(5))\nGO
        INSERT #t VALUES (1, N'é日'), (2, NULL); SELECT * FROM #t ORDER BY k; PRINT 'printed'\nGO
        SELECT * FROM no_such_table\nGO\n"""
    printed = run(server, *command, text=script, status=1)
    for part in "(2 rows affected)", "1|é日\n2|NULL\n", "printed", "Msg 208, Level 16":
        assert part in printed


@pytest.mark.usefixtures("every_type")
def test_jdbc(server, installed):
    server.lake.run("sql", f"{samples.create('jdbc_bulk')}; {samples.create('jdbc_bound')}")
    options = [
        "-ea",
        "-XX:TieredStopAtLevel=1",
        "-Duser.timezone=UTC",
        "-cp",
        f"{installed}/jdbc/*",
    ]
    run(server, "java", *options, HERE / "Jdbc.java")
    for copy in "jdbc_bulk", "jdbc_bound":
        assert stored(server, copy) == stored(server, "every_type")


@pytest.mark.usefixtures("every_type")
def test_tedious(server, installed):
    run(server, "node", HERE / "tedious.js", NODE_PATH=str(installed / "node/node_modules"))


@pytest.mark.usefixtures("every_type")
def test_dotnet(server, installed, tmp_path):
    server.lake.run("sql", samples.create("dotnet_bulk"))
    command = [installed / "pwsh/bin/pwsh", "-NoProfile", HERE / "sqlclient.ps1"]
    offline = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    root = str(installed / "pwsh/lib/dotnet")
    run(server, *command, HOME=str(tmp_path), DOTNET_ROOT=root, NO_COLOR="1", **offline)
    assert stored(server, "dotnet_bulk") == stored(server, "every_type")
