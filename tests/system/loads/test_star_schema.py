"""The star schema example runs, and its guide shows what it does."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[3]
GUIDE = (ROOT / "docs/loads/star-schema.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\b[^\n]*\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)


def words(text):
    return " ".join(text.split())


def test_the_example_prints_what_the_guide_shows(lake):
    printed = subprocess.run(
        [ROOT / "examples/star-schema/run", lake.folder / "example"],
        env={**lake.environment, "TARN": str(lake.tarn)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    assert blocks("text")
    for block in blocks("text"):
        assert words(block) in words(printed)
    assert len(list((lake.folder / "example/raw/sale").glob("2026/03/0[234]/*/*.parquet"))) == 3


def test_the_guides_statements_are_the_examples_or_load_a_feed(lake):
    scripts = words(" ".join(path.read_text() for path in ROOT.glob("examples/star-schema/*.sql")))
    tracking, capture = (block for block in blocks("sql") if words(block) not in scripts)
    lake.run(
        "sql",
        """CREATE SCHEMA src;
        GO
        CREATE TABLE src.customer_changes (version bigint, operation char(1), id int,
            name varchar(9), city varchar(9));
        INSERT src.customer_changes VALUES
            (1, 'I', 1, 'Asha', 'Leeds'), (2, 'I', 2, 'Bram', 'York'),
            (4, 'D', 2, NULL, NULL), (3, 'U', 1, 'Asha', 'Bath');
        SELECT CAST(version AS binary(10)) AS __$start_lsn, CAST(0 AS binary(10)) AS __$seqval,
            CHARINDEX(operation, 'DI.U') AS __$operation, id, name, city
        INTO src.customer_ct FROM src.customer_changes""",
    )
    for load in (tracking, capture):
        lake.run("sql", "DROP TABLE IF EXISTS customer;" + load * 2)
        assert lake.rows("SELECT name, city FROM customer WHERE deleted_at IS NULL") == [
            ("Asha", "Bath")
        ]
