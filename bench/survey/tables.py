"""Makes probes of the lines in tsql.txt and usql.txt, and of each cast between numbers.

A line holds tarn's text, and then DuckDB's after one of two signs: ≡ if the values must be equal,
and ≈ if only the work is alike. It goes in place of the $ in the last [query] above it, which gives
the columns id and v. {{a;b}} makes one probe of each choice; a line's choices change together.
"""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import permutations
from pathlib import Path

from bench.survey import sample
from bench.survey.probe import RESULT, TSQL, USQL, Check, Probe, Work, keep_result

CHOICES = re.compile(r"\{\{(.*?\}?)\}\}(?!\})")
LINE = re.compile(r"(.*?)(?:  ([≡≈])  (.*))?")
STRING = re.compile(r"'[^']*'|\"[^\"]*\"")
INTEGER = re.compile(r"U?(TINY|SMALL|BIG)?INT(EGER)?")


def expand(line: str) -> list[str]:
    counts = {len(choices.split(";")) for choices in CHOICES.findall(line)} or {1}
    assert len(counts) == 1, f"unequal numbers of choices in {line}"

    def choose(index: int, match: re.Match[str]) -> str:
        return match[1].split(";")[index]

    return [CHOICES.sub(partial(choose, index), line) for index in range(counts.pop())]


def casts(dialect: str) -> Iterator[str]:
    yield f"[SELECT id, $ AS v FROM {sample.TABLES[dialect]}]"
    for (source, stored), (target, type) in permutations(sample.NUMBERS[dialect].items(), 2):
        column = sample.number_column(source)
        own = f"CAST({column} AS {target})" if dialect == TSQL else f"({target}) {column}"
        exact = stored == "BOOLEAN" or INTEGER.fullmatch(stored)
        cuts = INTEGER.fullmatch(type) and not exact and "money" not in source
        # The languages have their own rules for how many of a float's digits a decimal takes.
        sign = "≈" if stored in ("FLOAT", "DOUBLE") and type.startswith("DECIMAL") else "≡"
        yield f"{own}  {sign}  {f'trunc({column})' if cuts else column}::{type}"


@cache
def summaries(dialect: str, peer: str) -> tuple[str, str]:
    """For each engine, the cheapest aggregate that needs every value."""
    type = str(sample.empty(dialect).sql(peer).types[1]) if peer else "BLOB"
    if type == "BLOB":
        return "COUNT(v)", "max(octet_length(v))"
    if type in ("VARCHAR", "JSON") and dialect == TSQL:  # MAX would time the collation too.
        return "COUNT(v)", "max(strlen(v))"
    if type == "BOOLEAN" and dialect == TSQL:
        return "MAX(CAST(v AS int))", "max(v::INTEGER)"
    if INTEGER.fullmatch(type):  # DuckDB would take a lone maximum from the file's footer.
        return "MAX(v)", "max(v), any_value(v)"
    return "COUNT(v)" if type == "UUID" else "MAX(v)", "max(v)"


def work(dialect: str, own: str, peer: str, is_equal: bool, rows: int) -> Work:
    summary, peer_summary = summaries(dialect, peer)
    script = f"SELECT {summary} AS v FROM ({own}) AS q"
    if dialect == USQL:
        output = f'OUTPUT (SELECT {summary} AS v FROM @q) TO "/v.csv" USING Outputters.Csv();'
        script = f"@q = {own};\n{output}"
    return Work(
        script,
        peer and f"SELECT {peer_summary} FROM ({peer})",
        Check(RESULT, peer, keep_result(dialect, own)) if is_equal else None,
        inputs=(partial(sample.lake, dialect, rows),),
        peer_setup=sample.views(dialect),
    )


def reads_only_text(query: str) -> bool:
    words = set(re.findall(r"\w+", STRING.sub("", query)))
    return words & {column.name for column in sample.COLUMNS} == {"id", "s"}


def probes_of_line(dialect: str, frame: str, line: str) -> Iterator[Probe]:
    parts = LINE.fullmatch(line)
    assert parts
    text, sign, peer_text = parts.groups()
    own, peer = frame.replace("$", text), frame.replace("$", peer_text) if sign else ""
    table = re.compile(rf"\b{sample.TABLES[dialect]}\b(?![%'])")
    for variant in ("", *sample.VARIANTS) if reads_only_text(own) else ("",):
        queries = [table.sub(rf"\g<0>{variant}", query) for query in (own, peer)]
        name = f"{dialect} {text}" + (variant and f" [{variant[1:]}]")
        yield Probe(
            name,
            dialect,
            partial(work, dialect, queries[0], queries[1], sign == "≡"),
            shares_lake=True,
        )


def lines(dialect: str) -> list[str]:
    written = Path(__file__).with_name(f"{dialect}.txt").read_text("utf-8").splitlines()
    rows = [row for line in written if line and line[0] != "#" for row in expand(line)]
    return [*rows, *casts(dialect)]


def probes() -> Iterator[Probe]:
    for dialect in (TSQL, USQL):
        frame = ""
        for line in lines(dialect):
            if line.startswith("["):
                frame = line[1:-1]
            else:
                yield from probes_of_line(dialect, frame, line)
