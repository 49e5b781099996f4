"""Every view that the manual lists runs, on an empty lake and on one with each kind of object."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs/tsql/catalog.md"
OBJECTS = """
CREATE TABLE t (id int IDENTITY, k int NOT NULL DEFAULT 1, UNIQUE (k) NOT ENFORCED)
WITH (DISTRIBUTION = HASH(k), PARTITION (k RANGE LEFT FOR VALUES (5)));
INSERT INTO t (k) VALUES (1), (9);
CREATE TABLE r (n int) WITH (DISTRIBUTION = REPLICATE);
CREATE ROLE readers;
CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'someone';
CREATE EXTERNAL DATA SOURCE s WITH (LOCATION = 'adl://a.azuredatalakestore.net', CREDENTIAL = c);
CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = PARQUET);
CREATE EXTERNAL TABLE e (n int) WITH (LOCATION = '/e', DATA_SOURCE = s, FILE_FORMAT = f);
EXEC ('CREATE VIEW v AS SELECT name FROM sys.columns');
EXEC ('CREATE PROCEDURE p @n int AS RETURN');
"""


def listed_views(subject=""):
    for row in PAGE.read_text().split("## Views")[1].split("\n## ")[0].splitlines():
        if row.startswith(f"| {subject}") and "`" in row:
            schema = "INFORMATION_SCHEMA" if "INFORMATION_SCHEMA" in row else "sys"
            yield from (f"{schema}.{name}" for name in re.findall(r"`(\w+)`", row.split("|")[2]))


def empty_views(lake, script=""):
    for view in listed_views():
        script += f"IF NOT EXISTS (SELECT DISTINCT * FROM {view}) PRINT '{view}';"
    return set(lake.run("sql", script).stderr.split())


def test_listed_views_run_on_an_empty_lake(lake):
    assert {"sys.tables", "sys.partitions", "INFORMATION_SCHEMA.COLUMNS"} < empty_views(lake)


def test_listed_views_have_rows(lake):
    assert empty_views(lake, OBJECTS) == set(listed_views("Always empty"))
