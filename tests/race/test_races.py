"""ThreadSanitizer on each part of tarn that uses threads. `make race` builds the program."""

import gzip
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from server import Server
from tds_client import Client

ROWS = 100_000
THREADS = ("--threads", "4")
COLUMNS = "id int, day int, word string, amount decimal?"
EXTRACT = f'@r = EXTRACT {COLUMNS} FROM "/in/{{*}}" USING Extractors.Csv();'
SOURCE = """OPENROWSET(BULK '/in/a.csv', FORMAT = 'CSV')
    WITH (id int, day int, word varchar(40), amount decimal(9, 2)) AS f"""

JOBS = [
    f"""{EXTRACT}
    OUTPUT @r TO "/out/all.csv" USING Outputters.Csv();
    OUTPUT @r TO "/out/sorted.csv.gz" ORDER BY word USING Outputters.Csv();
    OUTPUT @r TO "/out/days/{{day}}.csv" USING Outputters.Csv();
    OUTPUT @r TO "/out/all.parquet" USING Outputters.Parquet();""",
    f"""{EXTRACT}
    CREATE TABLE P ({COLUMNS},
        INDEX i CLUSTERED (id) PARTITIONED BY (day) DISTRIBUTED BY HASH (id));
    ALTER TABLE P ADD PARTITION (0), PARTITION (1), PARTITION (2);
    INSERT INTO P (id, day, word, amount) ON INTEGRITY VIOLATION IGNORE SELECT * FROM @r;""",
    f"""{EXTRACT}
    @both = SELECT P.id, r.word.ToUpper() AS word, Regex.IsMatch(P.word, "1$") AS ends
        FROM P FULL OUTER JOIN @r AS r ON P.id == r.id WHERE P.word != null AND r.word != null;
    OUTPUT @both TO "/out/joined.csv" USING Outputters.Csv();
    OUTPUT P TO "/out/table.tsv" USING Outputters.Tsv();""",
]
STATEMENTS = f"""
    CREATE TABLE T (serial int IDENTITY, id int, day int, word varchar(40), amount decimal(9, 2))
        WITH (DISTRIBUTION = HASH(id));
    INSERT INTO T SELECT * FROM {SOURCE};
    UPDATE T SET amount = amount * 2 WHERE word LIKE '%7';
    MERGE T USING (SELECT * FROM {SOURCE}) AS s ON T.id = s.id * 3
        WHEN MATCHED THEN UPDATE SET word = UPPER(s.word);
    CREATE TABLE V WITH (DISTRIBUTION = ROUND_ROBIN, DELETION_VECTORS = ON) AS SELECT * FROM T;
    DELETE FROM V WHERE id % 5 = 0;
    SELECT day, AVG(amount), COUNT(DISTINCT word) FROM V GROUP BY day;
    LOAD INTO D FROM SNAPSHOT (SELECT * FROM {SOURCE}) KEY (id) SURROGATE KEY sk SCD TYPE 2;
    LOAD INTO D FROM CHANGES (SELECT id, day, word, amount FROM V) KEY (id) SURROGATE KEY sk
        SCD TYPE 2"""


def makes_access(stack):
    """Whether tarn's own code touches the memory, by itself or through a call such as memcpy."""
    frames = re.findall(r"#\d+ .*", stack)
    return "racing-tarn" in next((frame for frame in frames if "libtsan" not in frame), "")


def is_tarns(report):
    """DuckDB is not instrumented, so the order among its own copies and frees cannot be seen."""
    stacks = report.split("\n\n")
    if "data race" in stacks[0]:
        return makes_access(stacks[0]) and makes_access(stacks[1])
    return makes_access(stacks[0])


def reports(lake):
    text = "".join(log.read_text() for log in lake.folder.glob("races.*"))
    return [found for found in text.split("WARNING: ThreadSanitizer")[1:] if is_tarns(found)]


@pytest.fixture
def watched(lake):
    lake.environment["TSAN_OPTIONS"] = f"exitcode=0 history_size=5 log_path={lake.folder}/races"
    text = "".join(f"{n},{n % 4},word {n * 7919 % ROWS:030},{n % 999}.5\n" for n in range(ROWS))
    lake.write("/in/a.csv", text)
    lake.write("/in/b.csv.gz", gzip.compress(text[: text.index("\n", len(text) // 4)].encode()))
    return lake


def test_a_planted_race_is_reported(watched):
    watched.environment["RACE_PLANTED"] = "1"
    watched.run("sql", f"SELECT MAX(REVERSE(word)) FROM {SOURCE}", *THREADS)
    assert any("planted.c" in report for report in reports(watched))


@pytest.mark.parametrize("memory", ["2GB", "100MB"])
def test_usql_jobs(watched, memory):
    for job in JOBS:
        watched.usql(job, *THREADS, "--memory", memory)
    assert not reports(watched)


def test_tsql_statements(watched):
    watched.run("sql", STATEMENTS, *THREADS)
    assert not reports(watched)


def test_a_server_with_several_clients(watched):
    clients, rounds = 4, 6
    watched.run(
        "sql", "CREATE TABLE T (id int, n int, serial int IDENTITY); INSERT T VALUES (0, 0)"
    )

    def visit(port):
        with Client(port) as client:
            client.log_in()
            for _ in range(rounds):
                assert not client.batch("""UPDATE T SET n += 1 WHERE id = 0;
                    BEGIN TRAN; INSERT T VALUES (1, 0); COMMIT; SELECT * INTO #mine FROM T;
                    SELECT LEN(name) FROM sys.tables; DROP TABLE #mine""").errors
            assert len(client.rows(f"SELECT id FROM {SOURCE} WHERE id % 100 = 0")) == ROWS // 100
            client.start(f"SELECT * FROM {SOURCE}")  # Hanging up cancels it.

    with Server(watched, *THREADS) as server, ThreadPoolExecutor(clients) as pool:
        list(pool.map(visit, [server.port] * clients))
    assert watched.rows("SELECT n FROM T WHERE id = 0") == [(clients * rounds,)]
    assert not reports(watched)
