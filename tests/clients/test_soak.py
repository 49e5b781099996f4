"""Many connections of mixed reads and writes, beside `tarn run` jobs, for $SOAK_SECONDS."""

import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pymssql

from server import Server

SECONDS = float(os.environ.get("SOAK_SECONDS", "2"))
CONNECTIONS = 100 if "SOAK_SECONDS" in os.environ else 10
ROUNDS = 3
JOBS = -1  # The writer that is `tarn run`.


class Writer:
    """Numbers its events from 0, so that a lost or doubled row shows."""

    def __init__(self, server, number):
        self.server, self.number, self.chance = server, number, random.Random(number)
        self.events = self.changes = 0
        self.done = Counter()

    def connect(self):
        server = self.server
        self.connection = pymssql.connect(
            server.host, server.user, server.password, port=server.port, autocommit=True,
            encryption=self.chance.choice(["off", "require"]),
        )  # fmt: skip
        self.cursor = self.connection.cursor()

    def row(self, query, *parameters):
        self.cursor.execute(query, parameters)
        return self.cursor.fetchall()[0]

    def new_events(self, count):
        self.events += count
        return [(self.number, n) for n in range(self.events - count, self.events)]

    def insert(self):
        self.cursor.execute("INSERT events VALUES (%s, %s)", self.new_events(1)[0])

    def bulk_load(self):
        self.connection.bulk_copy("events", self.new_events(200))

    def transfer(self):
        amount = self.chance.randrange(1, 100)
        self.cursor.execute(f"BEGIN TRANSACTION; INSERT debits VALUES ({amount})")
        self.cursor.execute(f"INSERT credits VALUES ({amount})")
        self.cursor.execute(self.chance.choice(["COMMIT", "COMMIT", "ROLLBACK"]))

    def update(self):
        self.changes += 1
        assert self.row(f"UPDATE own{self.number} SET n += 1; SELECT n FROM own{self.number}") == (
            self.changes,
        )

    def read_own(self):
        found = self.row(
            "SELECT COUNT(*), COUNT(DISTINCT n) FROM events WHERE writer = %s", self.number
        )
        assert found == (self.events, self.events)

    def read_balance(self):
        debits, credits = self.row(
            "SELECT (SELECT SUM(n) FROM debits), (SELECT SUM(n) FROM credits)"
        )
        assert debits == credits

    def read_part(self):
        """The driver cancels what is left unread."""
        self.cursor.execute("SELECT * FROM events")
        self.cursor.fetchmany(50)
        self.connection._conn.cancel()

    def use_temp_table(self):
        script = "DROP TABLE IF EXISTS #mine; SELECT %s AS writer INTO #mine; SELECT * FROM #mine"
        assert self.row(script, self.number) == (self.number,)

    def hang_up(self):
        self.cursor.execute("BEGIN TRANSACTION; INSERT debits VALUES (1000000)")
        self.connection.close()
        self.connect()

    def work(self, end):
        steps = [self.insert, self.bulk_load, self.transfer, self.update, self.use_temp_table]
        steps += [self.read_own, self.read_balance, self.read_part] * 2 + [self.hang_up]
        self.connect()
        while time.monotonic() < end:
            step = self.chance.choice(steps)
            step()
            self.done[step.__name__] += 1
        self.connection.close()

    def run_jobs(self, end):
        script = self.server.lake.folder / "job.sql"
        while time.monotonic() < end:
            script.write_text(f"INSERT events VALUES {self.new_events(1)[0]}")
            self.server.lake.run("run", script)
            self.done["job"] += 1


def holdings(server):
    """What the server keeps once its clients' threads have ended."""
    last = None
    while last != (now := (server.count("fd"), server.count("task"))):
        last = now
        time.sleep(0.2 if SECONDS < 30 else 2)
    files = sum(path.is_file() for path in server.scratch.rglob("*"))
    return {"descriptors": now[0], "threads": now[1], "scratch files": files}


def test_soak(lake):
    tables = ["events (writer int, n int)", "debits (n int)", "credits (n int)"]
    tables += [f"own{number} WITH (HEAP) AS SELECT 0 AS n" for number in range(CONNECTIONS)]
    lake.run("sql", "; ".join(f"CREATE TABLE {table}" for table in tables))
    held, memory_mb = [], []
    with Server(lake, "--memory", "2GB") as server, ThreadPoolExecutor(CONNECTIONS) as threads:
        *writers, jobs = (Writer(server, number) for number in [*range(CONNECTIONS), JOBS])
        for _ in range(ROUNDS):
            end = time.monotonic() + SECONDS / ROUNDS
            working = [threads.submit(writer.work, end) for writer in writers]
            jobs.run_jobs(end)
            for work in working:
                work.result()
            held.append(holdings(server))
            memory_mb.append(server.resident_bytes() >> 20)
    done = sum((writer.done for writer in writers), jobs.done)
    print(f"\n{dict(done)}\n{held[-1]}, resident MB after each round: {memory_mb}")

    assert server.log.read_text() == ""
    assert held[-1] == held[-2] | {"scratch files": 0}
    assert memory_mb[-1] < 1.25 * memory_mb[-2] + 50
    found = lake.rows("SELECT writer, COUNT(*), COUNT(DISTINCT n) FROM events GROUP BY writer")
    assert set(found) == {(w.number, w.events, w.events) for w in [*writers, jobs] if w.events}
    [(debits, credits)] = lake.rows("SELECT (SELECT SUM(n) FROM debits), SUM(n) FROM credits")
    assert debits == credits
