"""What only a client's own requests can ask of a session."""

import struct
import threading

import pytest

import tds_client as tds
from server import Server


def load(client, announcement, rows):
    client.rows(announcement)
    body = tds.bulk_columns(*[tds.INT_TYPE] * len(rows[0]))
    for row in rows:
        body += b"\xd1" + b"".join(b"\0" if n is None else struct.pack("<Bi", 4, n) for n in row)
    return client.ask(tds.BULK_ROWS, body + bytes([tds.DONE]) + bytes(12)).numbers


@pytest.mark.parametrize(
    ("rest", "sent", "kept"),
    [
        ("(b int, a int)", (None, 1), (5, 1, 7)),
        ("(b int, a int) WITH (TABLOCK, ORDER (a ASC), KEEP_NULLS)", (None, 1), (5, 1, None)),
        ("([id] int, [a] int) WITH (ROWS_PER_BATCH = 1)", (90, None), (90, None, 7)),
        ("", (1, 2), (5, 1, 2)),
        ("", (90, 1, 2), (90, 1, 2)),
    ],
)
def test_a_bulk_load_fills_defaults_and_identity(client, rest, sent, kept):
    client.rows("CREATE TABLE #t (id int IDENTITY(5, 1), a int, b int DEFAULT 7)")
    assert load(client, f"INSERT BULK #t {rest}", [sent]) == []
    assert client.rows("SELECT * FROM #t") == [kept]


def test_a_bulk_load_must_fit_its_announcement(client):
    client.rows("CREATE TABLE #t (a int NOT NULL, b int)")
    assert client.batch("INSERT BULK #t (c int)").numbers == [207]
    assert load(client, "INSERT BULK #t (a int)", [(1, 2)]) == [213]
    assert load(client, "INSERT BULK #t (a int)", [(1,), (None,)]) == [515]
    assert load(client, "SELECT 1", [(1, 2)]) == [4804]
    assert client.rows("SELECT COUNT(*) FROM #t") == [(0,)]


def test_a_cancel_ends_the_batch_and_keeps_the_transaction(client):
    client.rows("CREATE TABLE #t (n int) BEGIN TRAN INSERT #t VALUES (1)")
    client.start("BEGIN TRY WHILE 1 = 1 PRINT SPACE(999) END TRY BEGIN CATCH END CATCH DELETE #t")
    client.packet()
    client.write(tds.packets(tds.ATTENTION, b""))
    client.message()
    client.reply()
    assert client.rows("COMMIT SELECT * FROM #t") == [(1,)]


def test_large_queries_take_turns_for_little_memory(lake):
    lake.write("/n.csv", "".join(f"{n},name {n:020}\n" for n in range(600_000)))
    lake.run("sql", "CREATE TABLE t (n int, name varchar(30)) COPY INTO t FROM '/n.csv'")
    answers = []

    def count(server):
        with tds.Client(server.port) as client:
            client.log_in()
            answers.append(client.rows("SELECT COUNT(DISTINCT name) FROM t"))

    with Server(lake, "--memory", "200MB", "--threads", "2") as server:
        threads = [threading.Thread(target=count, args=[server]) for _ in range(5)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert answers == [[(600_000,)]] * 5


def test_calls_in_deep_blocks_do_not_overflow_the_stack(client):
    again = "EXEC sp_executesql @s, N'@s nvarchar(max)', @s "
    body = "BEGIN TRY " * 990 + again + "END TRY BEGIN CATCH SELECT ERROR_NUMBER() END CATCH " * 990
    quoted = body.replace("'", "''")
    assert client.rows(f"DECLARE @s nvarchar(max) = N'{quoted}' {again}") == [(100000,)]


def test_text_is_bounded_by_the_memory_limit(lake):
    with Server(lake, "--memory", "200MB") as server, tds.Client(server.port) as client:
        client.log_in()
        huge = "SELECT LEN(REPLICATE(CAST('x' AS varchar(max)), 200000000))"
        assert client.batch(huge).numbers == [100000]


def test_an_error_spares_an_implicit_transaction_that_changed_nothing(client):
    client.rows("CREATE TABLE #t (n int NOT NULL) SET IMPLICIT_TRANSACTIONS ON")
    for failure in "SELECT * FROM nowhere", "DROP TABLE nowhere", "INSERT #t SELECT NULL":
        assert client.batch(failure).errors
        assert client.rows("SELECT 0 + XACT_STATE()") == [(1,)]
    for change in "INSERT #t VALUES (1)", "INSERT #t SELECT 1":
        client.rows(change)
        assert client.batch("SELECT * FROM nowhere").errors
        assert client.batch("COMMIT").numbers == [111233]
        client.rows("ROLLBACK")
    assert client.rows("SELECT COUNT(*) FROM #t") == [(0,)]
