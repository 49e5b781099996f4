"""The files that probes read. DuckDB writes each once, and it is kept in the cache."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from bench.generate import MACROS, cached
from bench.survey import sample
from bench.survey.probe import USQL, Input

HERE = "$HERE"  # In a recipe, the folder to fill.
CSV = "HEADER false"


def select(names: str, rows: int, dialect: str = USQL) -> str:
    return f"SELECT {names} FROM ({sample.queries(dialect, rows)[sample.TABLES[dialect]]})"


@cache
def made(recipe: str, finish: Callable[[Path], None] | None = None, variant: str = "") -> Input:
    """`variant` tells apart the folders that different `finish` steps make of one recipe."""

    def write(folder: Path) -> None:
        with sample.connect() as connection:
            connection.execute(recipe.replace(HERE, str(folder)))
        if finish:
            finish(folder)

    return lambda: cached("survey", MACROS + recipe + variant, write)


def file(query: str, name: str = "in.csv", options: str = CSV) -> Input:
    return made(f"COPY ({query}) TO '{HERE}/{name}' ({options})")


def encoded(query: str, codec: str) -> Input:
    """in.csv in the codec, and plain.csv in UTF-8."""

    def encode(folder: Path) -> None:
        (folder / "in.csv").write_bytes((folder / "plain.csv").read_text("utf-8").encode(codec))

    return made(f"COPY ({query}) TO '{HERE}/plain.csv' ({CSV})", encode, codec)
