"""Reads each test table of delta-io/delta-kernel-rs with tarn, and compares every value.

Usage: run_golden.py TARN CHECKOUT [NAME...]

The reference is the table's own expected data, or else delta-rs, Spark or pyarrow.
"""

import functools
import re
import shutil
import sys
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder

from comparing import difference
from engines import Spark
from lake import Lake

FOLDERS = ("kernel/tests/golden_data", "kernel/tests/data")
# Its statistics were edited to show values in a column that no file has.
FALSE_STATISTICS = "parsed-stats"
# A log with no data files, which takes gigabytes to find that out.
ONLY_A_LOG = "300k-add-files-100-col-partitioned"


def unpack(source: Path, scratch: Path) -> Path:
    target = Path(tempfile.mkdtemp(dir=scratch))
    if source.is_dir():
        shutil.copytree(source, target / source.name)
    elif source.name.endswith(".tar.zst"):
        with pa.input_stream(source, "zstd") as stream, tarfile.open(None, "r|", stream) as archive:
            archive.extractall(target, filter="data")
    return target


def tables(checkout: Path, scratch: Path, names: list[str]) -> Iterator[tuple[str, Path]]:
    for folder in FOLDERS:
        for source in sorted((checkout / folder).iterdir()):
            if names and not any(name in source.name for name in names):
                continue
            top = unpack(source, scratch)
            for log in sorted(top.rglob("_delta_log")):
                yield f"{Path(folder).name}/{log.parent.relative_to(top)}", log.parent
            shutil.rmtree(top)


def expected_data(table: Path, scratch: Path) -> pa.Table:
    files = sorted((table.parent / "expected").rglob("[!.]*.parquet"))
    return pa.concat_tables(pq.read_table(f, coerce_int96_timestamp_unit="us") for f in files)


def read_with_delta_rs(table: Path, scratch: Path) -> pa.Table:
    query = QueryBuilder().register("t", DeltaTable(table))
    return pa.table(query.execute("SELECT * FROM t").read_all())


start_spark = functools.cache(Spark)


def read_with_spark(table: Path, scratch: Path) -> pa.Table:
    return start_spark(scratch).read(table)


def read_with_pyarrow(table: Path, scratch: Path) -> pa.Table:
    """For a type widening that the others refuse. It knows no other feature."""
    log = DeltaTable(table)
    schema = pa.schema(log.schema().to_arrow())
    wide = pa.decimal128(38, 10)  # Arrow makes no narrow decimal of an integer.
    by_way = pa.schema([f.with_type(wide) if pa.types.is_decimal(f.type) else f for f in schema])
    files = (pq.read_table(file).select(schema.names) for file in log.file_uris())
    return pa.concat_tables(rows.cast(by_way).cast(schema) for rows in files)


def references(table: Path, scratch: Path) -> Iterator[tuple[str, pa.Table]]:
    readers = {"its data": expected_data, "delta-rs": read_with_delta_rs, "Spark": read_with_spark}
    for name, read in (readers | {"pyarrow": read_with_pyarrow}).items():
        try:
            rows = read(table, scratch)
        except Exception:  # Each reader has errors of its own.
            continue
        yield name, rows


def skipping_difference(lake: Lake, expected: pa.Table) -> str:
    """Asks for each column's nulls and extremes, which wrong statistics would hide."""
    counts = {}
    for name, values in zip(expected.column_names, expected.columns, strict=True):
        column = "[" + name.replace("]", "]]") + "]"
        counts[f"{column} IS NULL"] = values.null_count
        tests = (pa.types.is_integer, pa.types.is_decimal, pa.types.is_date, pa.types.is_timestamp)
        if values.null_count == len(values) or not any(test(values.type) for test in tests):
            continue
        for extreme in pc.min_max(values).values():
            text = extreme.cast(pa.string()).as_py().removesuffix("Z")
            if pa.types.is_decimal(values.type):
                text = f"{extreme.as_py():f}"
            counts[f"{column} = '{text}'"] = pc.sum(pc.equal(values, extreme)).as_py()
    query = " UNION ALL ".join(
        f"SELECT {n} AS n, COUNT(*) AS found FROM t WHERE {test}" for n, test in enumerate(counts)
    )
    found = dict(lake.rows(query))
    return "; ".join(
        f"{found[n]} rows where {test}, not {count}"
        for n, (test, count) in enumerate(counts.items())
        if found[n] != count
    )


def judge(lake: Lake, table: Path, scratch: Path) -> tuple[str, str]:
    """The verdict, and its grounds."""
    if table.name == ONLY_A_LOG:
        return "corrupt", "it has no data files"
    shutil.copytree(table, lake.table("t"))
    try:
        lake.run("sql", "SELECT * INTO #copy FROM t")
    except AssertionError as error:
        message = " ".join(str(error).splitlines()[:2])
        if re.match(r"exit status 3,.*Delta('s| feature)", message):
            return "refused", message
        is_sound = any(name != "its data" for name, _ in references(table, scratch))
        return "wrong" if is_sound or "exit status 1," not in message else "corrupt", message
    complaints = []
    for name, expected in references(table, scratch):
        complaint = difference(lake, "t", expected)
        if not complaint and table.name != FALSE_STATISTICS:
            complaint = skipping_difference(lake, expected)
        if not complaint:
            return "right", "; ".join([f"as {name} has it", *complaints])
        complaints.append(f"unlike {name}: {complaint}")
    return ("wrong", "; ".join(complaints)) if complaints else ("unchecked", "no other reads it")


def main() -> int:
    tarn, checkout, *names = sys.argv[1:]
    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name, table in tables(Path(checkout), scratch, names):
            lake = Lake(Path(tarn).absolute(), Path(tempfile.mkdtemp(dir=scratch)))
            verdict, grounds = judge(lake, table, scratch)
            shutil.rmtree(lake.folder)
            verdicts[verdict] += 1
            print(f"{verdict:9} {name}: {grounds[:400]}", flush=True)
    sound = verdicts.total() - verdicts["corrupt"]
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return int(bool(verdicts["wrong"]) or verdicts["right"] < 0.95 * sound)


if __name__ == "__main__":
    sys.exit(main())
