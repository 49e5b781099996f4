"""mssql-python (Microsoft's ODBC driver), pymssql, and pyodbc over FreeTDS's ODBC driver."""

from contextlib import closing
from decimal import Decimal

import mssql_python
import pandas
import pymssql
import pyodbc
import pytest

import samples

pytestmark = pytest.mark.filterwarnings("ignore:pandas only supports SQLAlchemy")


def connect(driver, server, autocommit=True, password=None):
    login = f"UID={server.user};PWD={password or server.password}"
    if driver is pymssql:
        secret = password or server.password
        return pymssql.connect(
            server.host, server.user, secret, port=server.port, autocommit=autocommit
        )
    if driver is pyodbc:
        place = f"DRIVER=FreeTDS;SERVER={server.host};PORT={server.port};ClientCharset=UTF-8"
        return pyodbc.connect(f"{place};{login}", autocommit=autocommit)
    place = f"Server={server.host},{server.port};TrustServerCertificate=yes"
    return mssql_python.connect(f"{place};{login}", autocommit=autocommit)


class Database:
    def __init__(self, driver, connection):
        self.driver, self.connection, self.cursor = driver, connection, connection.cursor()

    def marked(self, statement):
        return statement.replace("?", "%s") if self.driver is pymssql else statement

    def run(self, statement, *parameters):
        self.cursor.execute(self.marked(statement), *[parameters] * bool(parameters))
        return self.cursor

    def rows(self, query, *parameters):
        return [tuple(row) for row in self.run(query, *parameters).fetchall()]


@pytest.fixture(params=[mssql_python, pymssql, pyodbc], ids=lambda driver: driver.__name__)
def driver(request):
    return request.param


@pytest.fixture
def db(driver, server):
    with closing(connect(driver, server)) as connection:
        yield Database(driver, connection)


@pytest.fixture
def table(request):
    return request.node.name.replace("[", "_").rstrip("]")


def test_every_type_goes_both_ways(db, table):
    db.run(f"SET NOCOUNT ON; {samples.create(table)}; {samples.fill(table)}")
    # pyodbc has no datetimeoffset, and gives a uniqueidentifier only as text unless told.
    pyodbc.native_uuid = True
    count = len(samples.VALUES) - (db.driver is pyodbc)
    names = ", ".join(f"c{i}" for i in range(count))
    values, nulls = samples.VALUES[:count], samples.NULLS[:count]
    query = f"SELECT {names} FROM {table} ORDER BY c0"
    assert db.rows(query) == [nulls, values]
    db.run(f"TRUNCATE TABLE {table}")
    # pyodbc cuts a time's fraction, as a parameter.
    values = [v.replace(microsecond=0) if type(v).__name__ == "time" else v for v in values]
    db.run(f"INSERT {table} ({names}) VALUES ({', '.join('?' * count)})", *values)
    assert db.rows(query) == [tuple(values)]


def test_counts_results_and_errors(db, table):
    db.run(f"CREATE TABLE {table} (k int NOT NULL, s nvarchar(9))")
    db.cursor.executemany(
        db.marked(f"INSERT {table} VALUES (?, ?)"), [(1, "a"), (2, None), (3, "é")]
    )
    assert db.run(f"UPDATE {table} SET s = ? WHERE k > ?", "b", 1).rowcount == 2
    assert db.rows(f"SELECT COUNT(s) FROM {table}; SELECT 'second'") == [(3,)]
    assert db.cursor.nextset()
    assert db.cursor.fetchone()[0] == "second"
    with pytest.raises(db.driver.IntegrityError):
        db.run(f"INSERT {table} VALUES (NULL, 'x')")
    with pytest.raises(db.driver.ProgrammingError, match="no_such_table"):
        db.run("SELECT * FROM no_such_table")
    assert db.rows("SELECT SERVERPROPERTY('EngineEdition')") == [(6,)]


def test_transactions(db, server, table):
    db.run(f"CREATE TABLE {table} (k int)")
    with closing(connect(db.driver, server, autocommit=False)) as connection:
        other = Database(db.driver, connection)
        other.run(f"INSERT {table} VALUES (?)", 1)
        assert db.rows(f"SELECT k FROM {table}") == []
        connection.commit()
        other.run(f"INSERT {table} VALUES (?)", 2)
        connection.rollback()
        db.run(f"INSERT {table} VALUES (3)")
        assert other.rows(f"SELECT k FROM {table} ORDER BY k") == [(1,), (3,)]
        other.run(f"INSERT {table} VALUES (4)")
    assert db.rows(f"SELECT k FROM {table} ORDER BY k") == [(1,), (3,)]


@pytest.mark.parametrize("driver", [mssql_python, pyodbc], ids=lambda driver: driver.__name__)
def test_a_failed_probe_spares_the_drivers_transaction(db, server, table):
    with closing(connect(db.driver, server, autocommit=False)) as connection:
        other = Database(db.driver, connection)
        with pytest.raises(db.driver.ProgrammingError):
            other.run(f"SELECT * FROM {table}")
        other.run(f"SELECT 1 AS k INTO {table}")
        connection.commit()
    assert db.rows(f"SELECT k FROM {table}") == [(1,)]


def test_pandas(db):
    query = db.marked("""SELECT a.n * 100 + b.n AS n, CAST(a.n AS varchar(9)) AS s, 1.5 AS d
        FROM #n a, #n b WHERE a.n >= ? ORDER BY 1""")
    db.run("CREATE TABLE #n (n int)")
    db.run("INSERT #n VALUES " + ", ".join(f"({n})" for n in range(100)))
    frame = pandas.read_sql(query, db.connection, params=(50,))
    assert list(frame.columns) == ["n", "s", "d"]
    assert list(frame.n) == list(range(5000, 10000))
    assert (frame.s.iloc[-1], frame.d.sum()) == ("99", Decimal(7500))


def test_a_wrong_password(server):
    with pytest.raises(pymssql.OperationalError, match="18456"):
        connect(pymssql, server, password="wrong")


@pytest.mark.parametrize("driver", [mssql_python, pyodbc], ids=lambda driver: driver.__name__)
def test_odbc_lists_tables_and_columns(db, table):
    db.run(f"CREATE TABLE {table} (k int NOT NULL, s varchar(7))")
    assert [row[2] for row in db.cursor.tables(table=table).fetchall()] == [table]
    columns = [(row[3], row[5], row[6]) for row in db.cursor.columns(table=table).fetchall()]
    assert columns == [("k", "int", 10), ("s", "varchar", 7)]
    assert db.cursor.getTypeInfo().fetchall()


def test_a_timeout_cancels(server):
    with closing(connect(mssql_python, server)) as connection:
        connection.timeout = 1
        db = Database(mssql_python, connection)
        with pytest.raises(mssql_python.OperationalError, match="(?i)timeout"):
            db.run("SET NOCOUNT ON; DECLARE @n bigint = 0; WHILE @n >= 0 SET @n += 1")
        assert db.rows("SELECT 1") == [(1,)]


def test_a_pooled_connection_is_reset(server):
    seen = []
    while len(set(seen)) == len(seen):
        assert len(seen) < 10, "no connection is used twice"
        with closing(connect(mssql_python, server)) as connection:
            db = Database(mssql_python, connection)
            seen += db.rows("SELECT @@SPID, OBJECT_ID('tempdb..#pooled')")
            db.run("CREATE TABLE #pooled (k int)")
    assert {table for _, table in seen} == {None}


def test_output_parameters_and_bulk_copy(server, table):
    with closing(connect(pymssql, server)) as connection:
        db = Database(pymssql, connection)
        db.run(f"CREATE TABLE {table} (k int, s nvarchar(9))")
        connection.bulk_copy(table, [(k, f"n{k}") for k in range(3000)])
        db.run(f"""CREATE PROCEDURE count_from @k int, @n int OUTPUT AS
            SELECT @n = COUNT(*) FROM {table} WHERE k >= @k""")
        assert db.cursor.callproc("count_from", (1000, pymssql.output(int)))[1] == 2000
    with closing(connect(mssql_python, server)) as connection:
        db = Database(mssql_python, connection)
        db.cursor.bulkcopy(table, [(-k, "é") for k in range(1, 3000)])
        assert db.rows(f"SELECT COUNT(*), SUM(k), MIN(s) FROM {table}") == [(5999, 0, "é")]
