"""Each saved file, through each statement that reads text, by a user who does what the hints say.

A file gives the clean file's rows, or a message that names the cause. FILE_MATRIX=full runs every
pair; otherwise each file gets one of the readers.
"""

import json
import os
import re
import subprocess
from decimal import Decimal, InvalidOperation

import pytest

from saved_files import JSON_FILES, NAMES, ROWS, TEXT_FILES

PATH = "/in/sales.csv"
TYPES = {
    "usql": dict(zip(NAMES, ["int?", "string", "decimal?", "DateTime?"], strict=True)),
    "tsql": dict(zip(NAMES, ["int", "nvarchar(40)", "decimal(9, 2)", "date"], strict=True)),
}
TEXT = {"usql": "string", "tsql": "nvarchar(40)"}
# What a user writes for the clean file.
OPTIONS = {
    "extract": {"delimiter": "','", "skipFirstNRows": "1"},
    "table": {"FIELD_TERMINATOR": "','", "STRING_DELIMITER": "'\"'", "FIRST_ROW": "2"},
    "copy": {"FIRSTROW": "2"},
    "rowset": {"FIRSTROW": "2"},
    "load": {"FIRSTROW": "2"},
    "inferred": {"HEADER_ROW": "TRUE"},
}
READERS = [
    *OPTIONS,
    *(f"{statement} as text" for statement in ("extract", "table", "copy", "rowset")),
    "infer tsql",
    "infer usql",
]
OUTPUT = 'OUTPUT @r TO "/out.json" USING new JsonOutputter();'


def attempt(lake, *arguments):
    done = subprocess.run(
        [lake.tarn, *arguments], env=lake.environment, capture_output=True, text=True, timeout=60
    )
    assert done.returncode in (0, 1), done.stderr
    return done


def as_value(kind, value):
    try:
        return kind(str(value))
    except (ValueError, InvalidOperation):
        return value


def last_result(printed):
    return printed[printed.rfind("\n[") + 1 :]


def run(lake, language, script):
    """Gives the rows, or None if the script failed, and the messages."""
    if language == "usql":
        done = attempt(lake, "run", lake.script(script))
    else:
        done = attempt(lake, "sql", script, "--format", "json")
    messages = "\n".join(
        line for line in done.stderr.splitlines() if not re.match(r" *\d* \|", line)
    )
    if done.returncode:
        return None, messages
    printed = lake.file("/out.json").read_text() if language == "usql" else last_result(done.stdout)
    rows = []
    for row in json.loads(printed or "[]"):
        row = {name.lower(): value for name, value in row.items()}
        k, name, amount, day = (row.get(name, row.get(f"c{i + 1}")) for i, name in enumerate(NAMES))
        rows.append((as_value(int, k), name, as_value(Decimal, amount), str(day)[:10]))
    return sorted(rows, key=str), messages


def expected(rows):
    return [(k, name, amount, str(day)) for k, name, amount, day in rows]


class User:
    def __init__(self, reader):
        self.statement = reader.split()[0]
        self.language = "usql" if self.statement == "extract" else "tsql"
        self.types = dict(TYPES[self.language])
        if reader.endswith("as text"):
            self.types = dict.fromkeys(NAMES, TEXT[self.language])
        self.options, self.conversions = dict(OPTIONS[self.statement]), {}

    def script(self, n):
        columns = ", ".join(f"[{name}] {kind}" for name, kind in self.types.items())
        values = ", ".join(f"{self.conversions.get(c, f'[{c}]')} AS [{c}]" for c in NAMES)
        joint = ": " if self.statement == "extract" else " = "
        options = ", ".join(name + joint + value for name, value in self.options.items())
        rowset = f"OPENROWSET(BULK '{PATH}', FORMAT = 'CSV', {options})"
        if self.statement == "inferred":
            return f"SELECT {values if self.conversions else '*'} FROM {rowset} AS r"
        return {
            "extract": f"""@e = EXTRACT {columns} FROM "{PATH}" USING Extractors.Text({options});
                @r = SELECT {values} FROM @e; {OUTPUT}""",
            "table": f"""CREATE EXTERNAL FILE FORMAT f{n}
                    WITH (FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS ({options}));
                CREATE EXTERNAL TABLE t{n} ({columns})
                    WITH (LOCATION = '{PATH}', FILE_FORMAT = f{n});
                SELECT {values} FROM t{n}""",
            "copy": f"""CREATE TABLE #t ({columns}); COPY INTO #t FROM '{PATH}' WITH ({options});
                SELECT {values} FROM #t""",
            "rowset": f"SELECT {values} FROM {rowset} WITH ({columns}) AS r",
            "load": f"""LOAD INTO t{n}
                FROM NEW FILES (SELECT {values} FROM {rowset} WITH ({columns}) AS r);
                SELECT * FROM t{n}""",
        }[self.statement]

    def follow(self, messages):
        self.options.update(re.findall(r"[Uu]se ([A-Z_]+) = ('[^']*'|\w+)", messages))
        self.options.update(re.findall(r"Use (\w+): (\S+)\.(?:\s|$)", messages))
        self.options.update(re.findall(r"Use Extractors.Text\((delimiter): ('.*?')\)", messages))
        if "Use Extractors.Tsv()" in messages:
            self.options["delimiter"] = r"'\t'"
        if "Pass silent: true" in messages:
            self.options["silent"] = "true"
        if "declare one more string column" in messages:
            self.types["more"] = TEXT[self.language]
        if found := re.search(r"in the file's order: (.*)\.", messages):
            self.types = {name: self.types[name] for name in found[1].split(", ")}
        if found := re.search(r"read it with OPENROWSET and CODEPAGE = ('\d+')", messages):
            self.statement, self.options = "rowset", {**OPTIONS["rowset"], "CODEPAGE": found[1]}
        conversion = r"Read the column as (?:a )?(\w+), and use (.*\[(\w+)\].*?)\.(?: If| To|$)"
        for kind, expression, name in re.findall(conversion, messages, re.M):
            self.types[name] = TEXT[self.language] if kind == "text" else kind
            self.conversions[name] = expression


def read_by_hints(lake, saved, reader):
    user, heard, script = User(reader), "", None
    for n in range(6):
        script, before = user.script(0), script
        if script == before:
            break
        rows, messages = run(lake, user.language, user.script(n))
        if rows == expected(saved.rows):
            assert n or saved.cause != "^$" or not re.search("warning", messages), messages
            assert not n or re.search(saved.cause, heard), heard
            return "after hints" if n else "at once"
        heard += messages + "\n"
        user.follow(messages)
    # Nothing tells a count of days from any other number.
    if reader == "inferred" and saved.cause == "count of days":
        return "as written"
    assert re.search(saved.cause, heard), f"{script}\n{rows}\n{heard}"
    assert rows is None or reader not in ("load", "inferred"), f"{script}\n{rows}"
    assert saved.has_extra_row or reader == "inferred" and not saved.header, f"{script}\n{heard}"
    return "explained"


def read_by_infer(lake, saved, language):
    """Numbers and dates in other spellings stay as they are written."""
    printed = attempt(lake, "infer", PATH, "--dialect", language)
    if printed.returncode:
        assert saved.has_extra_row and re.search(saved.cause, printed.stderr), printed.stderr
        return "explained"
    query = (
        f"@r = SELECT * FROM @sales; {OUTPUT}"
        if language == "usql"
        else "\nGO\nSELECT * FROM sales"
    )
    rows, messages = run(lake, language, printed.stdout + query)
    written = [
        (k, name, as_value(Decimal, saved.amount(n)), str(saved.day(d))[:10])
        for k, name, n, d in saved.rows
    ]
    if rows == written:
        is_silent = written == expected(saved.rows) or saved.cause == "count of days"
        assert is_silent or "it is text because" in printed.stderr
        return "at once" if written == expected(saved.rows) else "as written"
    assert saved.has_extra_row and rows is None, f"{printed.stdout}\n{rows}\n{messages}"
    assert re.search(saved.cause, printed.stderr + messages)
    return "explained"


def pairs():
    for number, (name, saved) in enumerate(TEXT_FILES.items()):
        # A column of text takes any spelling as it is.
        readers = [r for r in READERS if not (saved.respells() and r.endswith("as text"))]
        if os.environ.get("FILE_MATRIX") != "full":
            readers = [readers[number % len(readers)]]
        yield from ((name, reader) for reader in readers)


@pytest.mark.parametrize(("name", "reader"), list(pairs()))
def test_text(lake, record_property, name, reader):
    saved = TEXT_FILES[name]
    lake.write(PATH, saved.content())
    if reader.startswith("infer "):
        record_property("outcome", read_by_infer(lake, saved, reader.split()[1]))
    else:
        record_property("outcome", read_by_hints(lake, saved, reader))


@pytest.mark.parametrize("name", JSON_FILES)
def test_json(lake, name):
    content, cause = JSON_FILES[name]
    lake.write("/in.json", content)
    columns = ", ".join(f"{name} {kind}" for name, kind in TYPES["usql"].items())
    script = f'@r = EXTRACT {columns} FROM "/in.json" USING new JsonExtractor(); {OUTPUT}'
    rows, messages = run(lake, "usql", script)
    assert re.search(cause, messages)
    assert (rows == expected(ROWS)) == (cause == "^$")
