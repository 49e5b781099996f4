"""Finds the built-in functions that no probe calls, from the tables in tarn's source."""

import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from bench.survey import tables
from bench.survey.probe import TSQL, USQL

SOURCE = Path(__file__).parents[2] / "src"
FOLDERS = {TSQL: ("tsql", "expr"), USQL: ("usql", "expr")}
TABLE = re.compile(r"\b(?:(?:Builtin|Member|Method|Aggregate|WindowFunction) \w+|statics)\[\] = \{")
TOKEN = re.compile(r"(?:\"(?:\\.|[^\"\\])*\"\s*)+|'(?:\\.|[^'\\])'|[{}]|FORM_STATIC_PROPERTY")


def names_in_table(text: str) -> Iterator[str]:
    """A row's name is its first string. Constants are passed over."""
    depth, is_named = 1, False
    for match in TOKEN.finditer(text):
        token = match[0]
        depth += (token == "{") - (token == "}")
        if not depth:
            return
        if token[0] == '"' and not is_named:
            yield re.sub(r'["\s]', "", token)
        is_named = depth > 1 and (is_named or token[0] in '"F')


@cache
def builtins(dialect: str) -> set[str]:
    files = [
        file
        for folder in FOLDERS[dialect]
        for file in (SOURCE / folder).rglob("*.c")
        if TABLE.search(file.read_text("utf-8"))
    ]
    # Macros make many of the rows.
    command = ["cc", "-E", "-P", "-D_GNU_SOURCE", f"-I{SOURCE}", *map(str, files)]
    text = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return {name for table in TABLE.finditer(text) for name in names_in_table(text[table.end() :])}


def left_out() -> list[str]:
    missing = []
    for dialect in FOLDERS:
        called = " ".join(re.split("[≡≈]", line)[0] for line in tables.lines(dialect))
        words = {*re.findall(r"\w+", called), *re.findall(r"(?=\b(\w+\.\w+))", called), "[...]"}
        missing += [f"{dialect}:{name}" for name in sorted(builtins(dialect) - words)]
    return missing
