"""A dbt project builds with the dbt-synapse adapter, over Microsoft's ODBC driver."""

import json
import os
import platform
import shutil
import subprocess
from pathlib import Path

TOOLS = Path(__file__).parents[3] / "build/clients/dbt"


def microsoft_driver():
    libraries = (
        f"lib/*/site-packages/mssql_python_odbc/libs/linux/debian_ubuntu/{platform.machine()}"
    )
    return next(TOOLS.glob(f"{libraries.replace('aarch64', 'arm64')}/lib/libmsodbcsql-*"))


def dbt(server, project, *arguments):
    environment = {
        **os.environ,
        "ODBC_DRIVER": str(microsoft_driver()),
        "TARN_SERVER": f"{server.host},{server.port}",
        "TARN_USER": server.user,
        "TARN_PASSWORD": server.password,
    }
    command = [TOOLS / "bin/dbt", "--no-use-colors", *arguments]
    done = subprocess.run(
        command, cwd=project, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def lines(server, query):
    return server.lake.run("sql", "--database", "orchard", query).stdout.splitlines()[1:]


def change(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_project_builds_twice_and_is_documented(server, tmp_path):
    project = shutil.copytree(Path(__file__).parent / "project", tmp_path / "project")
    server.lake.run("sql", "CREATE DATABASE orchard")
    assert "PASS=11 WARN=0 ERROR=0" in dbt(server, project, "build")
    valleys = "SELECT * FROM mart.valleys ORDER BY valley"
    assert lines(server, valleys) == ["East,0,", "North,3,240.75"]

    change(project / "seeds/growers.csv", "Müller,North", "Müller,East")
    change(project / "seeds/harvests.csv", "40.00\n", "45.00\n5,3,2031-09-04,10.10\n")
    assert "PASS=11 WARN=0 ERROR=0" in dbt(server, project, "build")
    assert lines(server, valleys) == ["East,2,55.10", "North,2,200.75"]
    ledger = lines(server, "SELECT harvest_id, kilos, build FROM mart.ledger ORDER BY 1")
    assert ledger == ["1,120.50,1", "2,80.25,2", "3,45.00,2", "5,10.10,2"]
    history = """SELECT name, valley, IIF(dbt_valid_to IS NULL, 'now', 'past')
        FROM past.grower_history ORDER BY grower_id, dbt_valid_from"""
    assert lines(server, history) == [
        "O'Hara,North,now",
        "Müller,North,past",
        "Müller,East,now",
        "Sato,East,now",
    ]

    dbt(server, project, "docs", "generate", "--no-compile")
    nodes = json.loads((project / "target/catalog.json").read_text())["nodes"]
    assert len(nodes) == 6
    assert nodes["model.orchard.weighed"]["metadata"]["type"] == "VIEW"
    assert nodes["model.orchard.ledger"]["columns"]["kilos"]["type"] == "decimal"
