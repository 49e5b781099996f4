"""Seeded CSV files, made once and kept under a name that follows from their recipe."""

import gzip
import hashlib
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import duckdb

from bench.jobs import Column, Source

DATA = Path("build/bench/data")
SEED = 20260302

MACROS = f"""
CREATE MACRO pick(i, salt, n) AS (hash((i * 1024 + salt) + {SEED} * 1048576::BIGINT) % n)::BIGINT;
CREATE MACRO skewed(i, salt, n) AS floor(pow(pick(i, salt, 1000000) / 1e6, 6) * n)::BIGINT;
CREATE MACRO one_of(i, salt, choices) AS choices[1 + pick(i, salt, len(choices))];
CREATE MACRO money(units) AS units::DECIMAL(14,0) * 0.0001;
"""


def cached(name: str, recipe: str, write: Callable[[Path], None]) -> Path:
    """The folder that `write` fills. An interrupted run leaves nothing that looks finished."""
    folder = DATA / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}"
    if not folder.exists():
        print(f"generating {folder}", flush=True)
        unfinished = folder.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        write(unfinished)
        unfinished.rename(folder)
    return folder


def generate(
    name: str,
    columns: tuple[Column, ...],
    rows: int,
    *,
    shuffled: bool,
    keep: str = "true",
    quoting: bool = True,
    files: int = 1,
) -> Source:
    """Writes the rows i = 0 .. rows - 1 for which `keep` holds."""
    values = ", ".join(f"{column.recipe} AS {column.name}" for column in columns)
    order = f"hash(i + {SEED})" if shuffled else "i"
    queries = [
        f"SELECT {values} FROM (SELECT i FROM range({part}, {rows}, {files}) t(i)"
        f" WHERE {keep} ORDER BY {order} OFFSET 0)"
        for part in range(files)
    ]

    def write(folder: Path) -> None:
        with duckdb.connect() as connection:
            connection.execute(MACROS)
            for part, query in enumerate(queries):
                connection.execute(f"COPY ({query}) TO '{folder}/part{part}.csv' (HEADER)")

    return Source(cached(name, MACROS + "".join(queries), write), columns, quoting, files)


def compress(source: Source) -> Source:
    """The same files, at gzip's usual level."""

    def write(folder: Path) -> None:
        for file in source.folder.iterdir():
            with file.open("rb") as plain, gzip.open(folder / f"{file.name}.gz", "wb", 6) as packed:
                shutil.copyfileobj(plain, packed, 1 << 24)

    return replace(source, folder=cached("gzip", str(source.folder), write), gzip=True)


def repeat(source: Source, copies: int) -> Source:
    """One file that holds the rows of a one-file source many times over."""

    def write(folder: Path) -> None:
        with (folder / "part0.csv").open("wb") as target:
            for copy in range(copies):
                with (source.folder / "part0.csv").open("rb") as original:
                    if copy:
                        original.readline()
                    shutil.copyfileobj(original, target, 1 << 24)

    return replace(source, folder=cached("repeated", f"{source.folder} {copies}", write))
