"""TPC-H's 22 queries give DuckDB's answers, on the benchmark's own data at a small scale."""

import re
import subprocess
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest

from lake import Lake

SCALE = "0.02"
QUERIES = re.findall(
    r"^(?:SELECT|WITH)[^;]*", Path(__file__).with_name("tpch.sql").read_text(), re.M
)


def load(lake, scale):
    """Fills the lake's tables, and gives a DuckDB with the same rows."""
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([generator, "parquet", "-s", scale, "-o", lake.file("tpch")], check=True)
    model, script = duckdb.connect(), ""
    for file in lake.file("tpch").iterdir():
        name = file.stem
        model.execute(f"CREATE VIEW {name} AS FROM '{file}'")
        columns = [
            f"{column} {'varchar(200)' if kind == 'VARCHAR' else kind} NOT NULL"
            for column, kind, *_ in model.execute(f"DESCRIBE {name}").fetchall()
        ]
        script += f"""
            CREATE TABLE {name} ({", ".join(columns)})
                WITH (DISTRIBUTION = HASH({columns[0].split()[0]}));
            COPY INTO {name} FROM '/tpch/{file.name}' WITH (FILE_TYPE = 'PARQUET');"""
    lake.run("sql", script)
    return model


def for_duckdb(query):
    return re.sub(r"(?s)^SELECT TOP (\d+)(.*)", r"SELECT\2 LIMIT \1", query).replace("_BIG", "")


def expected(value):
    """T-SQL cuts a quotient after six places, where DuckDB gives a double."""
    if isinstance(value, float):
        return pytest.approx(Decimal(value), abs=Decimal("0.000001"))
    return value.isoformat() if isinstance(value, date) else value


@pytest.fixture(scope="module")
def loaded(tarn, tmp_path_factory):
    lake = Lake(tarn, tmp_path_factory.mktemp("tpch"))
    return lake, load(lake, SCALE)


@pytest.mark.parametrize("number", range(1, 23))
def test_query_gives_the_right_rows_in_order(loaded, number):
    lake, model = loaded
    query = QUERIES[number - 1]
    rows = model.execute(for_duckdb(query)).fetchall()
    assert rows and None not in rows[0]
    assert lake.rows(query) == [tuple(map(expected, row)) for row in rows]
