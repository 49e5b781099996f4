"""tarn's reader of its own files gives what DuckDB's does, and survives damaged files."""

import random
import subprocess

import pytest

# Each column's type, and its text for a number.
COLUMNS = {
    "bool": lambda n: str(n % 3 == 0),
    "sbyte": lambda n: str(n % 256 - 128),
    "byte": lambda n: str(n % 256),
    "short": lambda n: str(n % 65536 - 32768),
    "ushort": lambda n: str(n % 65536),
    "char": lambda n: str(n % 50000),
    "int": lambda n: str(n * 2654435761 % 2**32 - 2**31),
    "uint": lambda n: str(n * 2654435761 % 2**32),
    "long": lambda n: str(-n * 10**12),
    "ulong": lambda n: str(2**64 - 1 - n),
    "float": lambda n: f"{n}.5",
    "double": lambda n: f"-{n}e-9",
    "decimal": lambda n: f"{n - 99}.{n}",
    "DateTime": lambda n: f"{1 + n % 9999:04}-02-03 04:05:06.{n % 10**6}",
    "Guid": lambda n: f"{n:032x}",
    "string": lambda n: "é" * (n % 23 + n % 97 // 96 * 60) + str(n),
    "byte[]": lambda n: f"{n:06x}" * (1 + n % 6),
}


def load(lake, rows, distinct, null_share):
    rng = random.Random(rows)
    mark = "?" if null_share else ""
    types = [name if name in ("string", "byte[]") else name + mark for name in COLUMNS]
    schema = "id int, part int, " + ", ".join(f"c{i} {name}" for i, name in enumerate(types))
    lines = (
        f"{i},{i % 2},"
        + ",".join(
            "~" if rng.random() < null_share else spell(n)
            for n in [rng.randrange(distinct)]
            for spell in COLUMNS.values()
        )
        for i in range(rows)
    )
    lake.write("/in.csv", "\n".join(lines))
    lake.usql(
        f"""CREATE TABLE T ({schema}, INDEX i CLUSTERED (id) PARTITIONED BY (part)
                            DISTRIBUTED BY HASH (id) INTO 2);
            ALTER TABLE T ADD PARTITION (0), PARTITION (1);
            INSERT INTO T ON INTEGRITY VIOLATION IGNORE
            EXTRACT {schema} FROM "/in.csv" USING Extractors.Csv(nullEscape: "~");"""
    )


@pytest.mark.parametrize(
    ("rows", "distinct", "null_share"),
    [(1, 1, 0), (80_000, 10**6, 0), (80_000, 700, 0.3), (9000, 10**6, 0.01), (5000, 3, 1)],
)
def test_a_whole_scan_equals_a_filtered_one(lake, rows, distinct, null_share):
    load(lake, rows, distinct, null_share)
    lake.usql(
        """ALTER TABLE T ADD COLUMN added string;
           OUTPUT T TO "/own.csv" USING Outputters.Csv();
           OUTPUT (SELECT * FROM T WHERE id >= 0) TO "/engine.csv" USING Outputters.Csv();"""
    )
    own, engine = (
        lake.file(name).read_bytes().splitlines() for name in ("/own.csv", "/engine.csv")
    )
    assert len(own) == rows
    assert sorted(own) == sorted(engine)


def test_a_damaged_file_is_named_and_never_a_crash(lake):
    load(lake, 60, 9, 0.2)
    script = lake.script('OUTPUT T TO "/out.csv" USING Outputters.Csv();')
    path = min(lake.table("T").rglob("*.parquet"))
    whole, rng, refusals = path.read_bytes(), random.Random(1), 0
    for _ in range(150):
        damaged = bytearray(whole)
        for _ in range(rng.choice([1, 1, 4])):
            damaged[rng.randrange(len(whole))] = rng.choice([0, 0x7F, 0xFF, rng.randrange(256)])
        path.write_bytes(damaged if rng.random() < 0.9 else whole[: rng.randrange(len(whole))])
        done = subprocess.run(
            [lake.tarn, "run", script], env=lake.environment, capture_output=True, timeout=60
        )
        assert done.returncode in (0, 1), done.stderr
        assert done.returncode == 0 or path.name.encode() in done.stderr
        refusals += done.returncode
    assert refusals > 30


@pytest.mark.parametrize("copies", [1, 500], ids=["plain", "dictionary"])
@pytest.mark.parametrize("value", ["s", "s.ToUpper()"])
@pytest.mark.parametrize("damaged", [b"\xa9\xa9qzj", b"\xc3\xa9qz\xf0"])
def test_a_string_that_is_not_utf8_is_damage(lake, damaged, value, copies):
    lake.write("/in.csv", "a\néqzj\nü\n" * copies)
    lake.usql(
        """CREATE TABLE T (s string, INDEX i CLUSTERED (s) DISTRIBUTED BY HASH (s) INTO 2);
           INSERT INTO T EXTRACT s string FROM "/in.csv" USING Extractors.Csv();"""
    )
    for path in lake.table("T").glob("*.parquet"):
        path.write_bytes(path.read_bytes().replace("éqzj".encode(), damaged))
    script = f'OUTPUT (SELECT {value} AS v FROM T) TO "/out.csv" USING Outputters.Csv();'
    assert ".parquet is damaged" in lake.usql_error(script)


def test_large_row_groups_are_read_on_fewer_threads(lake):
    rng, rows = random.Random(1), 30_000
    lake.write("/in.csv", "".join(f"{k},{rng.randbytes(2000).hex()}\n" for k in range(rows)))
    lake.usql(
        """CREATE TABLE T (k int, v string, INDEX i CLUSTERED (k) DISTRIBUTED BY HASH (k) INTO 2);
           INSERT INTO T EXTRACT k int, v string FROM "/in.csv" USING Extractors.Csv();""",
        *("--memory", "4GB", "--threads", "2"),
    )
    script = 'OUTPUT T TO "/out.csv" USING Outputters.Csv(quoting: false);'
    alone, many = (
        lake.peak_bytes(script, "--memory", "100MB", "--threads", n) for n in ("1", "16")
    )
    assert many - alone < 40e6
    assert lake.file("/out.csv").stat().st_size == lake.file("/in.csv").stat().st_size + rows
