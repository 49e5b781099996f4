"""The jobs that the failure tests interrupt, each with the lake that it starts from."""

from dataclasses import dataclass, field


@dataclass
class Job:
    name: str
    setup: list  # Commands. One that is a string is a U-SQL script.
    command: list | str
    tables: list  # Those that may exist, before or after.
    files: dict = field(default_factory=dict)
    repeatable: bool = False  # A second run changes nothing.
    frees_files: bool = False  # It may stop anywhere, but a second run must free the rest.


def sql(text):
    return ["sql", text]


def usql_table(name, partitioned=""):
    index = f"INDEX i CLUSTERED (n) {partitioned} DISTRIBUTED BY HASH (n)"
    return f"CREATE TABLE {name} (n int, day int, {index});"


EXTRACT = '@r = EXTRACT n int, day int FROM "/in.csv" USING Extractors.Csv();'
INPUT = {"lake/in.csv": "1,1\n2,2\n3,2\n"}
# Every tenth version of a table gets a checkpoint.
NINE_VERSIONS = sql("".join(f"INSERT INTO B VALUES ({n}, 0);" for n in range(9)))

RANGED = """(n int, day int) WITH (DISTRIBUTION = HASH(n),
    PARTITION (day RANGE RIGHT FOR VALUES (10, 20)))"""

LOAD = """LOAD INTO customer FROM NEW FILES
    (SELECT * FROM OPENROWSET(BULK '/drop/{}', FORMAT = 'CSV')
    WITH (id int, city varchar(20), changed date) AS f)
    KEY (id) SEQUENCE BY changed SURROGATE KEY customer_sk SCD TYPE 4"""

LOADED = ["customer", "customer_history", "sys.tarn_loaded_files"]
DROP = {
    "lake/drop/1.csv": "1,Oslo,2024-01-01\n2,Rome,2024-01-01\n",
    "lake/drop/2.csv": "1,Bern,2024-02-01\n3,Riga,2024-02-01\n",
}

WORN = sql("""CREATE TABLE A (n int) WITH (DELETION_VECTORS = ON); CREATE TABLE B (n int, day int);
    CREATE TABLE Gone (n int); INSERT INTO Gone VALUES (9);
    INSERT INTO A VALUES (1), (2), (3), (4), (5), (6); INSERT INTO A VALUES (7);
    INSERT INTO B VALUES (1, 1), (2, 2); INSERT INTO B VALUES (3, 3);
    DELETE FROM A WHERE n = 1; DELETE FROM A WHERE n = 2; UPDATE B SET n = 4 WHERE n = 1;
    DROP TABLE Gone""")

JOBS = [
    Job(
        "first job",
        [],
        f"""{usql_table("A")} INSERT INTO A VALUES (1, 1);
        OUTPUT (SELECT * FROM (VALUES (1)) AS V(n)) TO "/a.csv" USING Outputters.Csv();""",
        ["A"],
    ),
    Job(
        "U-SQL job",
        [
            usql_table("A", "PARTITIONED BY (day)")
            + usql_table("B")
            + usql_table("C")
            + """ALTER TABLE A ADD PARTITION (1); INSERT INTO A PARTITION (1) VALUES (0);
            INSERT INTO C VALUES (5, 5); CREATE VIEW V AS SELECT n FROM B;""",
            NINE_VERSIONS,
        ],
        f"""{EXTRACT}
        ALTER TABLE A ADD PARTITION (2);
        INSERT INTO A (n, day) ON INTEGRITY VIOLATION IGNORE SELECT * FROM @r;
        TRUNCATE TABLE B; INSERT INTO B SELECT * FROM @r;
        DROP TABLE C; DROP VIEW V; CREATE VIEW W AS SELECT day FROM B;
        CREATE SCHEMA s; {usql_table("s.N")} INSERT INTO s.N SELECT * FROM @r;
        OUTPUT @r TO "/out/old.csv" USING Outputters.Csv();
        OUTPUT @r TO "/new/deep/new.csv" USING Outputters.Csv();
        OUTPUT @r TO "/far/day/far.csv" USING Outputters.Csv();""",
        ["A", "B", "C", "s.N"],
        {**INPUT, "lake/out/old.csv": "old\n", "mounted/other.csv": "other\n"},
    ),
    Job(
        "T-SQL transaction",
        [
            sql("""CREATE TABLE A (id int, n int) WITH (DELETION_VECTORS = ON);
            CREATE TABLE B (n int, serial int IDENTITY); CREATE TABLE C (id int, n int);
            INSERT INTO A VALUES (1, 1), (2, 2), (3, 3), (4, 4), (5, 5);
            INSERT INTO B VALUES (1); INSERT INTO C VALUES (1, 0), (9, 9)""")
        ],
        sql("""BEGIN TRAN; UPDATE A SET n = 7 WHERE id = 1; INSERT INTO B VALUES (2), (3);
        MERGE C USING A ON A.id = C.id WHEN MATCHED THEN UPDATE SET n = A.n
            WHEN NOT MATCHED THEN INSERT VALUES (A.id, A.n);
        COMMIT"""),
        ["A", "B", "C"],
    ),
    Job(
        "SWITCH",
        [
            sql(f"""CREATE TABLE Fact {RANGED}; CREATE TABLE Stage {RANGED};
            INSERT INTO Fact VALUES (1, 5), (2, 15); INSERT INTO Stage VALUES (3, 15), (4, 25);
            INSERT INTO Stage VALUES (5, 16)""")
        ],
        sql("ALTER TABLE Stage SWITCH PARTITION 2 TO Fact PARTITION 2 WITH (TRUNCATE_TARGET = ON)"),
        ["Fact", "Stage"],
    ),
    Job(
        "LOAD INTO",
        [sql(LOAD.format("1.csv"))],
        sql(LOAD.format("*.csv")),
        LOADED,
        DROP,
        repeatable=True,
    ),
    Job("optimize", [WORN], ["optimize", "A"], ["A", "B"], repeatable=True),
    Job("restore", [WORN], ["restore", "Gone"], ["A", "B", "Gone"]),
    Job(
        "restore of a load",
        [sql(LOAD.format("1.csv")), sql(LOAD.format("*.csv"))],
        ["restore", "customer", "--version", "0"],
        LOADED,
        DROP,
    ),
    Job(
        "vacuum",
        [WORN, NINE_VERSIONS],
        ["vacuum", "--retain-hours", "0"],
        ["A", "B"],
        repeatable=True,
        frees_files=True,
    ),
]
