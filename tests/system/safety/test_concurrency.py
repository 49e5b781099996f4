"""Eight processes write at once, with readers, upkeep and delta-rs beside them."""

import contextlib
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pyarrow as pa
import pytest
from deltalake import CommitProperties, DeltaTable, write_deltalake
from deltalake.exceptions import CommitFailedError

from server import Server
from tds_client import Client
from trial import FULL_SIZE, rows_in_delta_rs

WRITERS = 8
ROUNDS = 40 if FULL_SIZE else 4
KEYS = 5


def race(lake, writers, *bystanders):
    """Runs each writer once, and each bystander again and again until the writers have ended."""
    ended = threading.Event()

    def repeat(bystander):
        runs = 0
        while not runs or not ended.wait(0.1):
            bystander()
            runs += 1
        return runs

    def write(writer):
        return writer() if callable(writer) else lake.run("sql", writer)

    with ThreadPoolExecutor(len(writers) + len(bystanders)) as pool:
        repeating = [pool.submit(repeat, bystander) for bystander in bystanders]
        try:
            list(pool.map(write, writers))
        finally:
            ended.set()
        print(f"\nruns beside the writers: {[each.result() for each in repeating]}")
    lake.run("verify")


def upkeep(lake, *tables):
    def run():
        for table in tables:
            lake.run("optimize", table)
        lake.run("vacuum", "--retain-hours", "0")

    return run


def until_committed(statements):
    """A transaction is the script's to repeat. Nothing else here may ever fail."""
    return f"""WHILE 1 = 1 BEGIN
        BEGIN TRY BEGIN TRAN; {statements}; COMMIT; BREAK; END TRY
        BEGIN CATCH IF ERROR_MESSAGE() NOT LIKE 'conflict%' THROW; END CATCH END"""


def scripts(statement, count=WRITERS, rounds=None):
    """A seeded script for each writer, whose statements each get a number of their own."""
    chance = random.Random(1)
    return [
        ";\n".join(
            statement(chance, 1000 * (writer + 1) + step) for step in range(rounds or ROUNDS)
        )
        for writer in range(count)
    ]


def open_in_delta_rs(lake, table):
    return DeltaTable(lake.location(table), storage_options=lake.storage_options)


def assert_holds(lake, table, expected):
    assert sorted(lake.rows(f"SELECT id, n FROM {table}")) == sorted(expected.items())
    found = [(row["id"], row["n"]) for row in rows_in_delta_rs(open_in_delta_rs(lake, table))]
    assert sorted(found) == sorted(expected.items())


def change_rows(table, expected):
    def statement(chance, number):
        kind, key = chance.randrange(3), chance.randrange(KEYS)
        expected[[number, 0, key][kind]] += 1
        return [
            f"INSERT INTO {table} (id, n) VALUES ({number}, 1)",
            f"UPDATE {table} SET n += 1 WHERE id = 0",
            f"""MERGE {table} AS t USING (SELECT {key} AS id) AS s ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET n = t.n + 1
            WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 1)""",
        ][kind]

    return statement


@pytest.mark.parametrize("vectors", ["OFF", "ON"])
def test_one_table(lake, vectors):
    lake.run(
        "sql",
        f"""CREATE TABLE T (id int, n int, serial int IDENTITY)
            WITH (DISTRIBUTION = HASH(id), DELETION_VECTORS = {vectors});
        INSERT INTO T VALUES (0, 0)""",
    )
    expected, totals = Counter({0: 0}), [0]

    def read():
        [(rows, ids, serials, total)] = lake.rows(
            "SELECT COUNT(*) a, COUNT(DISTINCT id) b, COUNT(DISTINCT serial) c, SUM(n) d FROM T"
        )
        assert rows == ids == serials
        assert total >= totals[-1]
        totals.append(total)

    race(lake, scripts(change_rows("T", expected)), read, upkeep(lake, "T"))
    read()
    assert_holds(lake, "T", expected)


def test_one_table_through_a_server(lake):
    lake.run("sql", "CREATE TABLE T (id int, n int); INSERT INTO T VALUES (0, 0)")
    expected = Counter({0: 0})
    batches = scripts(change_rows("T", expected), *((100, 4) if FULL_SIZE else (WRITERS, 3)))

    def send(port, batch):
        with Client(port) as client:
            client.socket.settimeout(600)
            assert not client.log_in().errors
            assert not client.batch(batch).errors

    with Server(lake) as server:
        race(lake, [partial(send, server.port, batch) for batch in batches], upkeep(lake, "T"))
    assert_holds(lake, "T", expected)


def test_several_tables(lake):
    customers = """LOAD INTO customer FROM CHANGES (SELECT {} AS id, {} AS changed)
        KEY (id) SEQUENCE BY changed SURROGATE KEY sk"""
    sales = """LOAD INTO sale FROM CHANGES (SELECT {0} AS id, {1} AS buyer) KEY (id)
        SURROGATE KEY sk LOOKUP customer_sk FROM customer USING (buyer) ON MISSING INFER"""
    lake.run(
        "sql",
        f"""CREATE TABLE Debit (id int, n int); CREATE TABLE Credit (id int, n int);
        CREATE TABLE T (id int, n int); INSERT INTO T VALUES (0, 0);
        INSERT INTO Debit VALUES (0, 0); INSERT INTO Credit VALUES (0, 0);
        {customers.format(0, 0)}; {sales.format(0, 0)}""",
    )
    rows, credits, buyers, known = Counter({0: 0}), Counter({0: 0}), {0: 0}, {0}

    def statement(chance, number):
        kind, buyer = chance.randrange(5), chance.randrange(2 * ROUNDS)
        if kind == 0:
            return change_rows("T", rows)(chance, number)
        if kind == 1:
            credits[0] += 1
            return until_committed(
                "UPDATE Debit SET n -= 1 WHERE id = 0; UPDATE Credit SET n += 1 WHERE id = 0"
            )
        if kind == 2:
            credits[number] += 1
            return f"""BEGIN TRAN; INSERT INTO Credit VALUES ({number}, 1);
                INSERT INTO Debit VALUES ({number}, -1); COMMIT"""
        known.add(buyer)
        if kind == 3:
            return customers.format(buyer, number)
        buyers[number] = buyer
        return sales.format(number, buyer)

    def read():
        assert lake.rows("""DECLARE @debit int; BEGIN TRAN;
            SET @debit = (SELECT SUM(n) FROM Debit); WAITFOR DELAY '00:00:00.02';
            SELECT SUM(n) + @debit AS balance, (SELECT COUNT(*) FROM sale WHERE sk > 0
                AND customer_sk NOT IN (SELECT sk FROM customer)) AS orphans FROM Credit;
            COMMIT""") == [(0, 0)]

    race(lake, scripts(statement), read, upkeep(lake, "Credit", "customer"))
    assert_holds(lake, "T", rows)
    assert_holds(lake, "Credit", credits)
    assert_holds(lake, "Debit", {id: -n for id, n in credits.items()})
    for table, ids in (("customer", known), ("sale", buyers)):
        found = lake.rows(f"SELECT id, sk FROM {table} WHERE sk > 0")
        assert sorted(id for id, _ in found) == sorted(ids)
        assert len({sk for _, sk in found}) == len(ids)
    bought = "SELECT s.id, c.id AS buyer FROM sale s JOIN customer c ON c.sk = s.customer_sk"
    assert dict(lake.rows(bought + " WHERE s.sk > 0")) == buyers


def test_usql_jobs_run_again_by_themselves(lake):
    lake.usql("""CREATE TABLE A (n int, INDEX i CLUSTERED (n) DISTRIBUTED BY HASH (n));
        INSERT INTO A VALUES (0);""")
    script = lake.script("""@r = SELECT n + 1 AS n FROM A;
        TRUNCATE TABLE A; INSERT INTO A SELECT * FROM @r;
        OUTPUT @r TO "/last.csv" USING Outputters.Csv();""")
    rounds = ROUNDS // 4

    def increment():
        for _ in range(rounds):
            lake.run("run", script)

    race(lake, [increment] * WRITERS, upkeep(lake, "A"))
    assert lake.rows("SELECT n FROM A") == [(WRITERS * rounds,)]
    assert lake.get("/last.csv") == f"{WRITERS * rounds}\r\n".encode()


def test_delta_rs_is_one_of_the_writers(lake):
    """It meets tarn at an empty table's first rows, and at the second table of a transaction."""
    lake.run(
        "sql",
        """CREATE TABLE Pair (id int, n int) WITH (DISTRIBUTION = HASH(id));
        CREATE TABLE T (id int, n int) WITH (DISTRIBUTION = HASH(id));
        INSERT INTO T VALUES (0, 0)""",
    )
    rows, pairs, updates = Counter({0: 0}), Counter(), max(ROUNDS // 4, 1)
    patient = CommitProperties(max_commit_retries=10_000)

    def statement(chance, number):
        if chance.randrange(3):
            return change_rows("T", rows)(chance, number)
        pairs[number] += 1
        rows[0] += 1
        return until_committed(
            f"INSERT INTO Pair VALUES ({number}, 1); UPDATE T SET n += 1 WHERE id = 0"
        )

    def append(table, number):
        row = pa.table({"id": pa.array([number], pa.int32()), "n": pa.array([1], pa.int32())})
        try:
            write_deltalake(
                lake.location(table),
                row,
                mode="append",
                commit_properties=patient,
                storage_options=lake.storage_options,
            )
        except CommitFailedError as error:  # Its appends yield to any UPDATE, but to no insert.
            assert "deleted data" in str(error)
            append(table, number)

    def append_all():
        for number in range(100, 100 + ROUNDS):
            append("T", number)
            append("Pair", number)

    def update():
        done = 0
        while done < updates:
            with contextlib.suppress(CommitFailedError):
                open_in_delta_rs(lake, "T").update({"n": "n + 1"}, predicate="id = 0")
                done += 1

    race(lake, [*scripts(statement, WRITERS - 2), append_all, update])
    appended = Counter(range(100, 100 + ROUNDS))
    assert_holds(lake, "T", rows + appended + Counter({0: updates}))
    assert_holds(lake, "Pair", pairs + appended)
