"""A table's file that is damaged or missing fails the query, which names the file."""

import pytest

DAMAGE = {
    "is missing|does not exist": lambda path: path.unlink(),
    "is damaged": lambda path: path.write_bytes(path.read_bytes()[:-1]),
}


@pytest.mark.parametrize("query", ["SELECT * FROM Jar", "SELECT * FROM Jar WHERE n > 0"])
@pytest.mark.parametrize("cause", DAMAGE)
def test_the_file_is_named(lake, cause, query):
    lake.usql("""CREATE TABLE Jar (n int, INDEX ix CLUSTERED (n) DISTRIBUTED BY HASH (n));
                 INSERT INTO Jar VALUES (1);""")
    (path,) = lake.table("Jar").glob("*.parquet")
    DAMAGE[cause](path)
    message = lake.run("sql", query, status=1).stderr
    assert any(words in message for words in cause.split("|"))
    assert f"master/dbo/Jar/{path.name}" in message
