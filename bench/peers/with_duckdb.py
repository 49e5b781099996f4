"""DuckDB, inside a running interpreter."""

from functools import partial
from pathlib import Path

import duckdb

from bench.jobs import TABLE, Job
from bench.peers import Variants, duckdb_sql


def variants(job: Job, stored: Path) -> Variants:
    def run(name: str, out: Path) -> None:
        (out / TABLE).mkdir()
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute(duckdb_sql.scripts(job, stored, out)[name])

    return {name: partial(run, name) for name in duckdb_sql.scripts(job, stored, Path())}
