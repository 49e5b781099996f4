"""pyarrow reads the table writer's files: their values, order, bucket tags and statistics."""

import json
import math
import random
import struct
import uuid
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import accumulate, pairwise
from urllib.parse import unquote

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake


def integers(bits, signed=True):
    low = -(2 ** (bits - 1)) if signed else 0
    high = low + 2**bits - 1
    return lambda r: r.choice([low, high, 0, r.randint(low, high), r.randint(low, high)])


def real(r):
    single = struct.unpack("f", struct.pack("f", r.uniform(-1e6, 1e6)))[0]
    return r.choice([single] * 20 + [0.0, -0.0, math.inf, -math.inf, math.nan])


def text(r):
    start = r.choice(["", "", "a shared start, longer than a cell ", "é" * 40])
    return start + "".join(r.choices("abAB ,é📦", k=r.randint(1, 14)))


VALUES = {
    "bool": lambda r: r.random() < 0.5,
    "sbyte": integers(8),
    "byte": integers(8, signed=False),
    "short": integers(16),
    "ushort": integers(16, signed=False),
    "int": integers(32),
    "uint": integers(32, signed=False),
    "long": integers(64),
    "ulong": integers(64, signed=False),
    "float": real,
    "double": real,
    "decimal": lambda r: Decimal(r.randint(-(10**19), 10**19)).scaleb(-r.randint(0, 18)),
    "char": lambda r: r.randint(1, 0xD7FF),
    "DateTime": lambda r: datetime(1, 1, 1, tzinfo=UTC) + timedelta(0, 0, r.randrange(3 * 10**17)),
    "Guid": lambda r: str(uuid.UUID(int=r.getrandbits(128))),
    "string": text,
    "byte[]": lambda r: bytes(r.choices([0, 1, 254, 255], k=r.choice([1, 3, 9, 70]))),
}


def spell(value):
    if value is None:
        return "\\N"
    if isinstance(value, float):
        return repr(value).replace("inf", "Infinity").replace("nan", "NaN")
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat()
    return value.hex() if isinstance(value, bytes) else value


def field(value):
    spelled = str(spell(value))
    return f'"{spelled}"' if "," in spelled or not spelled else spelled


def rank(value):
    """Sorts as tarn does: NaN above the numbers, and null last."""
    return (2, 0) if value is None else (1, 0) if value != value else (0, value)


def insert(lake, columns, layout, rows, *options, before="", clause=""):
    with lake.write("/in.csv", "").open("w", encoding="utf-8", newline="") as file:
        file.writelines(",".join(map(field, row)) + "\r\n" for row in rows)
    lake.usql(
        f"""CREATE TABLE IF NOT EXISTS T ({columns}, INDEX i CLUSTERED {layout}); {before}
        @rows = EXTRACT {columns} FROM "/in.csv" USING Extractors.Csv(nullEscape : "\\\\N");
        INSERT INTO T {clause} SELECT * FROM @rows;""",
        *options,
    )


@dataclass
class File:
    partition: tuple
    stats: dict
    footer: pq.FileMetaData
    rows: pa.Table
    runs: list  # Of [bucket, first row, rows].


def files(lake):
    found = []
    for commit in sorted((lake.table("T") / "_delta_log").glob("*.json")):
        for add in filter(None, (json.loads(line).get("add") for line in commit.open())):
            parquet = pq.ParquetFile(lake.table("T") / unquote(add["path"]))
            runs = [[*map(int, run.split(":"))] for run in add["tags"]["tarn.buckets"].split(",")]
            assert [run[1] for run in runs] + [parquet.metadata.num_rows] == [
                *accumulate((run[2] for run in runs), initial=0)
            ]
            assert all(a[0] < b[0] for a, b in pairwise(runs))
            partition = tuple(add["partitionValues"].values())
            stats = json.loads(add["stats"])
            found.append(File(partition, stats, parquet.metadata, parquet.read(), runs))
    return found


def buckets(lake, column):
    """For each bucket, a column's values in each file that has some."""
    found = defaultdict(list)
    for file in files(lake):
        for bucket, first, count in file.runs:
            found[bucket].append(file.rows[column].slice(first, count).to_pylist())
    return found


def bucket_sizes(lake):
    return [sum(map(len, runs)) for runs in buckets(lake, "k").values()]


def check_chunk_statistics(chunk, values):
    present = [value for value in values if value is not None]
    assert chunk.null_count == len(values) - len(present)
    if not present or any(value != value for value in present):
        assert not chunk.has_min_max
    elif isinstance(present[0], str | bytes):
        assert chunk.min <= min(present) and max(present) <= chunk.max
    else:
        assert (chunk.min, chunk.max) == (min(present), max(present))


@pytest.mark.parametrize(
    "count, distinct, nulls",
    [(1, 1, 0), (70, 70, 0.3), (70, 1, 1), (9000, 50, 0), (9000, 50, 0.3), (40_000, 40_000, 0.1)],
)
def test_values_and_statistics_of_every_type(lake, count, distinct, nulls):
    r = random.Random(count + distinct)
    data = {"k": list(range(count))}
    columns = ["k int"]
    for number, (kind, make) in enumerate(VALUES.items()):
        pool = [make(r) for _ in range(distinct)]
        data[f"c{number}"] = [None if r.random() < nulls else r.choice(pool) for _ in range(count)]
        columns.append(
            f"c{number} {kind}{'?' if nulls and kind not in ('string', 'byte[]') else ''}"
        )
    rows = r.sample([*zip(*data.values(), strict=True)], count)
    insert(lake, ", ".join(columns), "(k) DISTRIBUTED BY ROUND ROBIN INTO 2", rows)

    [file] = files(lake)
    assert file.rows.schema.field("c0").nullable == bool(nulls)
    for index, (name, expected) in enumerate(data.items()):
        read = file.rows[name].to_pylist()
        assert [*map(rank, read)] == [*map(rank, expected)], name
        first = 0
        for group in map(file.footer.row_group, range(file.footer.num_row_groups)):
            check_chunk_statistics(group.column(index).statistics, read[first:][: group.num_rows])
            first += group.num_rows
    strings = [value for value in data["c15"] if value is not None]
    assert file.stats["nullCount"]["c15"] == count - len(strings)
    assert all(
        file.stats["minValues"]["c15"] <= s <= file.stats["maxValues"]["c15"] for s in strings
    )
    assert (file.stats["minValues"]["k"], file.stats["maxValues"]["k"]) == (0, count - 1)
    assert not any(x != x for x in data["c10"]) or "c10" not in file.stats["maxValues"]


@pytest.mark.parametrize("direction", ["ASC", "DESC"])
@pytest.mark.parametrize("kind", VALUES)
def test_any_type_orders_a_bucket_with_nulls_last(lake, kind, direction):
    r = random.Random(kind)
    pool = [None] + [VALUES[kind](r) for _ in range(300)]
    rows = [(r.choice(pool), n, 0) for n in r.sample(range(-10_000, 10_000), 20_000)]
    nullable = kind if kind in ("string", "byte[]") else kind + "?"
    layout = f"(k {direction}, n) DISTRIBUTED BY DIRECT HASH (b) INTO 2"
    insert(lake, f"k {nullable}, n short, b int", layout, rows)

    rows.sort(key=lambda row: row[1])
    rows.sort(key=lambda row: rank(row[0]), reverse=direction == "DESC")
    rows.sort(key=lambda row: row[0] is None)
    assert buckets(lake, "n") == {0: [[row[1] for row in rows]]}


def test_keys_that_differ_only_far_in_are_sorted(lake):
    keys = ["a" * n + end for n in range(0, 900, 3) for end in "bc"] * 30
    random.Random(1).shuffle(keys)
    insert(lake, "k string", "(k) DISTRIBUTED BY ROUND ROBIN INTO 2", zip(keys, strict=True))
    assert files(lake)[0].rows["k"].to_pylist() == sorted(keys)


def test_direct_hash_takes_the_remainder_that_is_not_negative(lake):
    insert(lake, "k long", "(k) DISTRIBUTED BY DIRECT HASH (k)", [(k,) for k in range(-3, 3)])
    assert buckets(lake, "k") == {0: [[-2, 0, 2]], 1: [[-3, -1, 1]]}


@pytest.mark.parametrize("scheme", ["HASH (k)", "HASH (k) INTO 2500", "RANGE (k DESC) INTO 7"])
def test_a_key_keeps_its_bucket_from_insert_to_insert(lake, scheme):
    for keys in ([], range(5000), range(2500, 7500)):
        insert(lake, "k string", f"(k) DISTRIBUTED BY {scheme}", [(f"key {k}",) for k in keys])
    places = [{key for run in runs for key in run} for runs in buckets(lake, "k").values()]
    assert len(places) > 1 and sum(map(len, places)) == 7500


def test_few_distinct_keys_spread_over_the_ranges(lake):
    rows = [(1,), (2,), (3,)] + [(4,)] * 1000
    insert(lake, "k int", "(k) DISTRIBUTED BY RANGE (k) INTO 4", rows)
    assert bucket_sizes(lake) == [1, 1, 1, 1000]


def test_round_robin_is_even_over_small_inserts_too(lake):
    for count in (1, 1, 1, 1, 40):
        insert(lake, "k int", "(k) DISTRIBUTED BY ROUND ROBIN INTO 4", [(0,)] * count)
    assert bucket_sizes(lake) == [11] * 4


def test_row_groups_end_where_buckets_do(lake):
    rows = [(k,) for k in range(400_000)]
    insert(lake, "k int", "(k) DISTRIBUTED BY HASH (k) INTO 10", rows)
    [file] = files(lake)
    sizes = [file.footer.row_group(i).num_rows for i in range(file.footer.num_row_groups)]
    assert len(sizes) > 1 and {*accumulate(sizes[:-1])} <= {run[1] for run in file.runs}


def test_a_moved_row_is_hashed_by_its_new_partition_value(lake):
    insert(
        lake,
        "p int, k int",
        "(k) PARTITIONED BY (p) DISTRIBUTED BY DIRECT HASH (p) INTO 300",
        [(k % 300, k) for k in range(3000)],
        before="ALTER TABLE T ADD " + ", ".join(f"PARTITION ({p})" for p in range(200)) + ";",
        clause="ON INTEGRITY VIOLATION MOVE TO PARTITION (7)",
    )
    written = files(lake)
    assert all(file.rows.column_names == ["k"] for file in written)
    assert sorted((int(file.partition[0]), file.runs) for file in written) == [
        (p, [[p, 0, 1010 if p == 7 else 10]]) for p in range(200)
    ]


def test_another_engines_table_takes_any_partition_but_the_empty_string(lake):
    write_deltalake(lake.table("T"), pa.table({"p": ["old"], "k": [0]}), partition_by=["p"])
    statement = "INSERT INTO T ON INTEGRITY VIOLATION IGNORE VALUES {};"
    lake.usql(statement.format('("a/b=c", 1L), ((string) null, 2L), ("old", 3L)'))
    assert "'p' cannot hold an empty string" in lake.usql_error(statement.format('("", 4L)'))
    read = pl.read_delta(str(lake.table("T"))).sort("k")
    assert read["p"].to_list() == ["old", "a/b=c", None, "old"]


def test_rows_of_megabytes_spill_on_many_threads(lake):
    rows = [(k * 7 % 60, f"{k:02}" * 1_000_000) for k in range(60)]
    layout = "(k) DISTRIBUTED BY ROUND ROBIN INTO 2"
    insert(lake, "k int, s string", layout, rows, "--memory", "150MB", "--threads", "5")
    [file] = files(lake)
    assert [*zip(*file.rows.to_pydict().values(), strict=True)] == sorted(rows)


def test_rows_in_order_skip_the_sort_until_the_order_breaks(lake):
    keys = [*range(3000), *range(10), *range(3000, 3300)]
    rows = [(k, f"{k:010000}") for k in keys]
    insert(lake, "k int, s string", "(k) DISTRIBUTED BY ROUND ROBIN", rows, "--threads", "1")
    held, appended = sorted(
        (file.rows["k"].to_pylist() for file in files(lake)), key=lambda run: run[0]
    )
    assert held == sorted(held) and sorted(held + appended) == sorted(keys)
    assert len(appended) > 1000 and appended == [*range(appended[0], appended[-1] + 1)]
    assert bucket_sizes(lake) == [len(keys) // 2] * 2
    lake.usql("ALTER TABLE T REBUILD;", "--threads", "1")
    assert files(lake)[-1].rows["k"].to_pylist() == sorted(keys)


SPILLED_ROWS = 75_000
SPILLED_KEYS = {
    "shuffled": lambda n: n * 7919 % SPILLED_ROWS,
    "sorted": lambda n: n,
    "skewed": lambda n: 5 if n % 10 else n,
}


@pytest.mark.parametrize(
    "keys, kind, scheme",
    [
        ("shuffled", "int", "HASH (k) INTO 3"),
        ("shuffled", "string", "HASH (k)"),
        ("sorted", "int", "RANGE (k) INTO 5"),
        ("sorted", "string", "ROUND ROBIN INTO 5"),
        ("skewed", "int", "HASH (k) INTO 3"),
        ("skewed", "string", "RANGE (k) INTO 3"),
    ],
)
def test_more_rows_than_memory_holds_keep_their_order(lake, keys, kind, scheme):
    form = int if kind == "int" else "customer {:09}".format
    rows = [(form(SPILLED_KEYS[keys](n)), n, f"{n:01400}") for n in range(SPILLED_ROWS)]
    layout = f"(k) DISTRIBUTED BY {scheme}"
    insert(lake, f"k {kind}, n int, filler string", layout, rows, "--memory", "100MB")

    table = pa.concat_tables(file.rows for file in files(lake))
    read = table.take(pc.sort_indices(table["n"])).to_pydict().values()
    assert [*zip(*read, strict=True)] == rows
    found = buckets(lake, "k")
    assert all(run == sorted(run) for runs in found.values() for run in runs)
    if "ROBIN" not in scheme:
        homes = Counter(key for runs in found.values() for key in set().union(*runs))
        assert max(homes.values()) == 1
    if keys != "skewed":
        assert max(bucket_sizes(lake)) < 1.1 * min(bucket_sizes(lake))
