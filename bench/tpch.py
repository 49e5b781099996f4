"""TPC-H's tables in a lake, and its 22 queries for tarn and for DuckDB."""

import re
import subprocess
import sys
from pathlib import Path

import duckdb

QUERIES: list[str] = re.findall(
    r"^(?:SELECT|WITH)[^;]*", Path(__file__).with_name("tpch.sql").read_text(), re.M
)


def generate(lake: Path, scale: float) -> str:
    """Writes each table's rows to /tpch/TABLE.parquet, and gives the T-SQL that loads them."""
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([generator, "parquet", "-s", str(scale), "-o", lake / "tpch"], check=True)
    script = ""
    for file in (lake / "tpch").iterdir():
        columns = [
            f"{column} {'varchar(200)' if kind == 'VARCHAR' else kind} NOT NULL"
            for column, kind, *_ in duckdb.execute(f"DESCRIBE FROM '{file}'").fetchall()
        ]
        script += f"""
            CREATE TABLE {file.stem} ({", ".join(columns)})
                WITH (DISTRIBUTION = HASH({columns[0].split()[0]}));
            COPY INTO {file.stem} FROM '/tpch/{file.name}' WITH (FILE_TYPE = 'PARQUET');"""
    return script


def for_duckdb(query: str) -> str:
    return re.sub(r"(?s)^SELECT TOP (\d+)(.*)", r"SELECT\2 LIMIT \1", query).replace("_BIG", "")
