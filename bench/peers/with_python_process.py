"""DuckDB as a whole Python process, start-up and import included."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from bench.jobs import TABLE, Job
from bench.peers import Variants, duckdb_sql

PROGRAM = "import duckdb, sys; duckdb.execute(sys.argv[1])"


def variants(job: Job, stored: Path) -> Variants:
    def run(name: str, out: Path) -> None:
        (out / TABLE).mkdir()
        script = duckdb_sql.scripts(job, stored, out)[name]
        subprocess.run([sys.executable, "-c", PROGRAM, script], check=True)

    return {name: partial(run, name) for name in duckdb_sql.scripts(job, stored, Path())}
