"""Every view that the manual lists runs, on an empty lake and on one with each kind of object."""

import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/tsql/catalog.md"
OBJECTS = """
CREATE TABLE t (id int IDENTITY, k int NOT NULL DEFAULT 1, UNIQUE (k) NOT ENFORCED)
WITH (DISTRIBUTION = HASH(k), PARTITION (k RANGE LEFT FOR VALUES (5)));
INSERT INTO t (k) VALUES (1), (9);
CREATE ROLE readers;
CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'someone', SECRET = 'hidden';
CREATE EXTERNAL DATA SOURCE s WITH (LOCATION = 'adl://a.azuredatalakestore.net', CREDENTIAL = c);
CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = PARQUET);
CREATE EXTERNAL TABLE e (n int) WITH (LOCATION = '/e', DATA_SOURCE = s, FILE_FORMAT = f);
EXEC ('CREATE VIEW v AS SELECT name FROM sys.columns');
EXEC ('CREATE PROCEDURE p @n int AS RETURN');
"""


def listed_views():
    for row in PAGE.read_text().split("## Views")[1].split("\n## ")[0].splitlines():
        if row.startswith("| ") and "`" in row:
            schema = "INFORMATION_SCHEMA" if "INFORMATION_SCHEMA" in row else "sys"
            yield from (f"{schema}.{name}" for name in re.findall(r"`(\w+)`", row.split("|")[2]))


@pytest.mark.parametrize("filled", [False, True])
def test_listed_views_run(lake, filled):
    views = list(listed_views())
    counts = [f"SELECT '{view}' AS name, COUNT(*) AS n FROM (SELECT DISTINCT * FROM {view}) v" for view in views]
    rows = lake.sql((OBJECTS if filled else "") + " UNION ALL ".join(counts))
    empty = {row["name"] for row in rows if not row["n"]}
    assert len(rows) == len(views) > 40
    assert empty == {"sys.foreign_keys", "sys.foreign_key_columns"} if filled else "sys.tables" in empty
