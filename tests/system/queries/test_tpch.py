"""TPC-H's 22 queries give DuckDB's answers, on the benchmark's own data at a small scale."""

from datetime import date
from decimal import Decimal

import duckdb
import pytest

from bench.tpch import QUERIES, for_duckdb, generate
from lake import Lake


def expected(value):
    """T-SQL cuts a quotient after six places, where DuckDB gives a double."""
    if isinstance(value, float):
        return pytest.approx(Decimal(value), abs=Decimal("0.000001"))
    return value.isoformat() if isinstance(value, date) else value


@pytest.fixture(scope="module")
def loaded(tarn, tmp_path_factory):
    lake = Lake(tarn, tmp_path_factory.mktemp("tpch"))
    lake.run("sql", generate(lake.path, 0.02))
    model = duckdb.connect()
    for file in lake.file("tpch").iterdir():
        model.execute(f"CREATE VIEW {file.stem} AS FROM '{file}'")
    return lake, model


@pytest.mark.parametrize("number", range(1, 23))
def test_query_gives_the_right_rows_in_order(loaded, number):
    lake, model = loaded
    query = QUERIES[number - 1]
    rows = model.execute(for_duckdb(query)).fetchall()
    assert rows and None not in rows[0]
    assert lake.rows(query) == [tuple(map(expected, row)) for row in rows]
