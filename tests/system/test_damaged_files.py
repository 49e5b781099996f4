"""A table's file that is damaged or missing fails the query, which names the table."""

import pytest

DAMAGE = {
    "missing": lambda path: path.unlink(),
    "damaged": lambda path: path.write_bytes(path.read_bytes()[:-1]),
}


@pytest.mark.parametrize("word", DAMAGE)
def test_the_table_is_named(lake, word):
    lake.usql("""CREATE TABLE Jar (n int, INDEX ix CLUSTERED (n) DISTRIBUTED BY HASH (n));
                 INSERT INTO Jar VALUES (1);""")
    (path,) = lake.table("Jar").glob("*.parquet")
    DAMAGE[word](path)
    message = lake.run("sql", "SELECT * FROM Jar", status=1).stderr
    assert f"is {word}" in message
    assert "master.dbo.Jar" in message
