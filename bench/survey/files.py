"""Probes of each way to read and write a file, with each option and encoding."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import duckdb

from bench.survey import avro, inputs, sample
from bench.survey.probe import LAKE, RESULT, TSQL, USQL, Check, Probe, Work, keep_result

MIXED = "id, k, m, f, t, s, c"
# Each with DuckDB's name for it, if it has one, and Python's.
ENCODINGS = {
    "Encoding.UTF8": ("utf-8", "utf-8-sig"),
    "Encoding.Unicode": ("utf-16", "utf-16-le"),
    "Encoding.BigEndianUnicode": ("", "utf-16-be"),
    "Encoding.UTF32": ("", "utf-32-le"),
    "Encoding.UTF7": ("", "utf-7"),
    "Encoding.GetEncoding(1252)": ("latin-1", "cp1252"),
    "Encoding.GetEncoding(1250)": ("", "cp1250"),
}
LATIN = "* REPLACE (replace(s, 'e', 'é') AS s)"
QUOTES = """* REPLACE (replace(s, ' m', ', "m') AS s)"""


def declare(names: str, dialect: str) -> str:
    types = {c.name: getattr(c, dialect) for c in sample.COLUMNS if getattr(c, dialect)}
    return ", ".join(f"{name} {types[name]}" for name in names.split(", "))


@cache
def peer_columns(names: str, dialect: str = USQL) -> str:
    empty = sample.empty(dialect).sql(f"SELECT {names} FROM {sample.TABLES[dialect]}")
    types = zip(empty.columns, empty.types, strict=True)
    return "columns = {" + ", ".join(f"{name}: '{type}'" for name, type in types) + "}"


def read_csv(name: str, names: str, options: str = "", dialect: str = USQL) -> str:
    return (
        f"read_csv('{LAKE}/{name}', auto_detect = false, {peer_columns(names, dialect)}"
        f"{options and ', '}{options})"
    )


def summary(names: str) -> str:
    """Needs every value, and is the same in both languages and in DuckDB."""
    unordered = ("s", "c", "bin", "g", "b", "zs", "tm", "o")
    values = (f"{'COUNT' if n in unordered else 'MAX'}({n}) AS {n}" for n in names.split(", "))
    return ", ".join(values)


@dataclass(frozen=True)
class Read:
    """`using` is tarn's way to read what DuckDB's `written` options make of `values`."""

    using: str
    peer: str = ""
    written: str = ""
    names: str = MIXED
    values: str = "*"
    path: str = "in.csv"
    codec: str = ""
    label: str = ""
    dialect: str = USQL

    def work(self, rows: int) -> Work:
        query = f"SELECT {self.values} FROM ({inputs.select(self.names, rows, self.dialect)})"
        is_text = ".csv" in self.path
        written = ", ".join(filter(None, (inputs.CSV * is_text, self.written)))
        input = (
            inputs.encoded(query, self.codec)
            if self.codec
            else inputs.file(query, self.path, written)
        )
        source = self.peer.replace("$COLUMNS", peer_columns(self.names, self.dialect))
        if is_text:
            path = "plain.csv" if self.codec and not self.peer else self.path
            source = read_csv(path, self.names, self.peer, self.dialect)
        # Without a filter, Parquet's footers would hold the answer.
        totals = f"SELECT {summary(self.names)} FROM {{}}" + " WHERE id + k > 0" * (
            "parquet" in self.path
        )
        peer = totals.format(source)
        columns = declare(self.names, self.dialect)
        if self.dialect == USQL:
            extract = f'@in = EXTRACT {columns} FROM "/{self.path}" USING {self.using};\n'
            script = extract + keep_result(USQL, totals.format("@in"))
            return Work(script, peer, Check(RESULT, peer), (input,))
        statements = self.using.replace("$COLUMNS", columns).replace("$PATH", f"'/{self.path}'")
        if statements.startswith("COPY"):
            copy = f"COPY (FROM {source}) TO '{LAKE}/peer.parquet'"
            check = Check(RESULT, peer, keep_result(TSQL, totals.format("t")))
            return Work(statements, copy, check, (input,), f"CREATE TABLE t ({columns});")
        setup, _, table = statements.rpartition(";")
        check = Check(RESULT, peer, keep_result(TSQL, totals.format(table)))
        return Work(totals.format(table), peer, check, (input,), setup)


def external(format: str) -> str:
    return (
        f"CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = {format});"
        "CREATE EXTERNAL TABLE t ($COLUMNS) WITH (LOCATION = $PATH, FILE_FORMAT = f); t"
    )


def delimited(options: str) -> str:
    return external(f"DELIMITEDTEXT, FORMAT_OPTIONS ({options})")


def rowset(options: str) -> str:
    return f"OPENROWSET(BULK $PATH, {options}) WITH ($COLUMNS) AS r"


CSV = "Extractors.Csv"
COPY = "COPY INTO t FROM $PATH"
COMMAS = "FIELD_TERMINATOR = ','"
JSON = f"read_json('{LAKE}/in.json', $COLUMNS, format = '%s')"
PARQUET = {"peer": f"'{LAKE}/in.parquet'", "written": "FORMAT parquet", "path": "in.parquet"}
US_TIMES = "timestampformat '%m/%d/%Y %H:%M:%S'"
SynapseRead = partial(Read, dialect=TSQL)

READS = (
    Read(f"{CSV}()"),
    Read(f"{CSV}()", path="in.csv.gz", label="gzip"),
    Read(f"{CSV}()", written="FORCE_QUOTE *", label="every field quoted"),
    Read(f"{CSV}()", values=QUOTES, label="quotes in values"),
    Read(
        f"{CSV}()", values="* REPLACE (replace(s, ' m', chr(10)) AS s)", label="line ends in values"
    ),
    Read(f"{CSV}()", US_TIMES.replace(" '", " = '"), US_TIMES, label="American times"),
    Read(f"{CSV}()", values="' ' || id || ' ', ' ' || f", names="id, f", label="padded numbers"),
    *(Read(f"{CSV}()", names=n, label=f"only {n}") for n in "ilbxmtgs"),
    Read(f"{CSV}()", values="hex(bin)", names="bin", label="only bin"),
    Read(f"{CSV}(quoting: false)", "quote = ''"),
    Read(f"{CSV}(silent: true)", "ignore_errors = true"),
    Read(f"{CSV}(skipFirstNRows: 100)", "skip = 100"),
    Read(f'{CSV}(nullEscape: "NULL")', "nullstr = 'NULL'", "NULLSTR 'NULL'", "id, z, zs"),
    Read(f'{CSV}(rowDelimiter: "\\r\\n")', "new_line = '\\r\\n'", "NEW_LINE '\\r\\n'"),
    Read(f"{CSV}(escapeCharacter: '^')", values="* REPLACE (replace(s, ' m', '^^') AS s)"),
    Read(f'{CSV}(charFormat: "string")'),
    Read(f"{CSV}(encoding: Encoding.[ASCII])"),
    *(
        Read(f"{CSV}(encoding: {name})", peer and f"encoding = '{peer}'", values=LATIN, codec=codec)
        for name, (peer, codec) in ENCODINGS.items()
    ),
    Read("Extractors.Tsv()", "delim = '\t'", "DELIMITER '\t'"),
    Read("Extractors.Text(delimiter: '¦')", "delim = '¦'", "DELIMITER '¦'"),
    Read("Extractors.Parquet()", **PARQUET),
    Read("new JsonExtractor()", JSON % "newline_delimited", "FORMAT json", path="in.json"),
    Read('new JsonExtractor("[*]")', JSON % "array", "FORMAT json, ARRAY", path="in.json"),
    Read(
        'new MultiLevelJsonExtractor(null, false, "id", "k", "m", "f", "t", "s", "c")',
        JSON % "newline_delimited",
        "FORMAT json",
        path="in.json",
    ),
    SynapseRead(COPY),
    SynapseRead(COPY, path="in.csv.gz", label="gzip"),
    SynapseRead(f"{COPY} WITH (FIELDTERMINATOR = '~|~')", "delim = '~|~'", "DELIMITER '~|~'"),
    SynapseRead(f"{COPY} WITH (FIELDQUOTE = '''')", "quote = ''''", "QUOTE '''', FORCE_QUOTE *"),
    SynapseRead(f"{COPY} WITH (FIRSTROW = 2, ROWTERMINATOR = '0x0A')", "skip = 1"),
    SynapseRead(f"{COPY} WITH (DATEFORMAT = 'mdy')", US_TIMES.replace(" '", " = '"), US_TIMES),
    SynapseRead(f"{COPY} WITH (ENCODING = 'UTF16')", "encoding = 'utf-16'", codec="utf-16-le"),
    SynapseRead(f"{COPY} WITH (FILE_TYPE = 'PARQUET')", **PARQUET),
    SynapseRead(rowset("FORMAT = 'CSV'")),
    SynapseRead(
        rowset("FORMAT = 'CSV', CODEPAGE = '1252'"),
        "encoding = 'latin-1'",
        values=LATIN,
        codec="cp1252",
    ),
    SynapseRead(rowset("FORMAT = 'PARQUET'"), **PARQUET),
    *(
        SynapseRead(rowset("FORMAT = 'CSV'"), names=n, label=f"only {n}")
        for n in ["b", "x", "w", "n_money", "d", "dt", "tm", "g"]
    ),
    SynapseRead(delimited(COMMAS)),
    SynapseRead(delimited(f"{COMMAS}, STRING_DELIMITER = '\"'"), values=QUOTES),
    SynapseRead(delimited(f"{COMMAS}, USE_TYPE_DEFAULT = TRUE")),
    SynapseRead(
        delimited(f"{COMMAS}, DATE_FORMAT = 'MM/dd/yyyy HH:mm:ss'"),
        US_TIMES.replace(" '", " = '"),
        US_TIMES,
    ),
    SynapseRead(external("PARQUET"), **PARQUET),
)


@dataclass(frozen=True)
class Write:
    """DuckDB writes the same rows with its options `peer`, and reads tarn's with `reread`."""

    using: str
    peer: str = ""
    reread: str | None = ""  # None if it cannot.
    names: str = MIXED
    path: str = "out.csv"
    order: str = ""
    label: str = ""
    dialect: str = USQL

    def work(self, rows: int) -> Work:
        query = f"SELECT {self.names} FROM {sample.TABLES[self.dialect]}"
        script = f'OUTPUT ({query}) TO "/{self.path}" {self.order} USING {self.using};'
        setup, path = "", self.path
        if self.dialect == TSQL:
            setup = f"CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = {self.using});"
            script = (
                f"CREATE EXTERNAL TABLE e WITH (LOCATION = '/out/', FILE_FORMAT = f) AS {query}"
            )
            path = "out/*"
        is_text = ".csv" in self.path
        options = ", ".join(filter(None, (inputs.CSV * is_text, self.peer)))
        reread = (
            read_csv(path, self.names, self.reread or "", self.dialect)
            if is_text
            else f"read_parquet('{LAKE}/{path}')"
        )
        if path.endswith(".json"):
            reread = f"read_json('{LAKE}/{path}', {peer_columns(self.names)})"
        return Work(
            script,
            f"COPY ({query} {self.order}) TO '{LAKE}/peer-{self.path}' ({options})",
            None if self.reread is None else Check(f"FROM {reread}", query),
            (partial(sample.lake, self.dialect, rows),),
            setup,
            sample.views(self.dialect),
        )


OUT = "Outputters.Csv"
TEXT = "DELIMITEDTEXT, FORMAT_OPTIONS (FIELD_TERMINATOR = ','%s)"
SynapseWrite = partial(Write, dialect=TSQL)

WRITES = (
    Write(f"{OUT}()"),
    Write(f"{OUT}()", path="out.csv.gz", label="gzip"),
    *(Write(f"{OUT}()", order=f"ORDER BY {key}", label=f"ordered by {key}") for key in "fs"),
    *(Write(f"{OUT}()", names=n, label=f"only {n}") for n in [*"ilbxmtgs", "n_float"]),
    Write(f"{OUT}()", reread=None, names="bin", label="only bin"),
    Write(f"{OUT}(quoting: false)", "QUOTE ''"),
    Write(f"{OUT}(outputHeader: true)", reread="header = true"),
    Write(f'{OUT}(rowDelimiter: "\\n")'),
    Write(f'{OUT}(nullEscape: "NULL")', "NULLSTR 'NULL'", "nullstr = 'NULL'", "id, z, zs"),
    Write(f"{OUT}(escapeCharacter: '^')"),
    Write(f'{OUT}(charFormat: "string")'),
    Write(
        f'{OUT}(dateTimeFormat: "MM/dd/yyyy HH:mm:ss")', US_TIMES, US_TIMES.replace(" '", " = '")
    ),
    Write(f"{OUT}(encoding: Encoding.[ASCII])"),
    *(
        Write(f"{OUT}(encoding: {name})", reread=f"encoding = '{peer}'" if peer else None)
        for name, (peer, _) in ENCODINGS.items()
    ),
    Write("Outputters.Tsv()", "DELIMITER '\t'", "delim = '\t'"),
    Write("Outputters.Text(delimiter: '¦')", "DELIMITER '¦'", "delim = '¦'"),
    Write("Outputters.Parquet()", "FORMAT parquet", path="out.parquet"),
    Write("Outputters.Parquet(rowGroupRows: 10000)", "ROW_GROUP_SIZE 10000", path="out.parquet"),
    Write(
        'Outputters.Parquet(columnOptions: "0~gzip")', "CODEC gzip", names="s", path="out.parquet"
    ),
    Write("new JsonOutputter()", "FORMAT json, ARRAY", path="out.json"),
    Write('new XmlOutputter("row")', "FORMAT json", None, "s, c, ns", "out.xml"),
    SynapseWrite(TEXT % ""),
    SynapseWrite(TEXT % ", STRING_DELIMITER = '\"'"),
    SynapseWrite(TEXT % ", ENCODING = 'UTF16'", reread="encoding = 'utf-16'"),
    SynapseWrite("PARQUET", "FORMAT parquet", path="out.parquet"),
)

# DuckDB reads neither XML nor Avro, and is timed on the same rows as JSON.
RECORD = {"id": "long", "ns": "string", "s": "string", "c": "string"}
XML_MAP = 'new SQL.MAP<string, string> { {"ns", "ns"}, {"s", "s"}, {"c", "c"} }'


def write_avro(codec: str, folder: Path) -> None:
    rows: list[avro.Row] = [*duckdb.execute(f"FROM '{folder}/in.json'").fetchall()]
    avro.write(folder / "in", RECORD, rows, codec)


def write_xml(folder: Path) -> None:
    rows = duckdb.execute(f"SELECT ns, s, c FROM '{folder}/in.json'").fetchall()
    lines = (f"<row><ns>{ns}</ns><s>{s}</s><c>{c}</c></row>\n" for ns, s, c in rows)
    (folder / "in").write_text(f"<rows>{''.join(lines)}</rows>", "utf-8")


def read_records(using: str, form: str, rows: int) -> Work:
    recipe = f"COPY ({inputs.select(', '.join(RECORD), rows)}) TO '{inputs.HERE}/in.json'"
    input = inputs.made(recipe, write_xml if form == "xml" else partial(write_avro, form), form)
    totals = "SELECT MAX(ns) AS ns, MAX(s) AS s, MAX(c) AS c FROM"
    peer = f"{totals} read_json('{LAKE}/in.json', {peer_columns('ns, s, c')})"
    extract = f'@in = EXTRACT ns string, s string, c string FROM "/in" USING {using};\n'
    return Work(extract + keep_result(USQL, f"{totals} @in"), peer, Check(RESULT, peer), (input,))


def probes() -> Iterator[Probe]:
    for verb, rows in (("read", READS), ("write", WRITES)):
        for row in rows:
            using = row.using.replace("CREATE EXTERNAL FILE FORMAT f WITH ", "").split(";")[0]
            yield Probe(f"{verb} {using} {row.label}".strip(), row.dialect, row.work)
    schema = avro.schema(RECORD).replace('"', '\\"')
    for name, using, form in (
        ("XmlExtractor", f'new XmlExtractor("row", {XML_MAP})', "xml"),
        ("XmlDomExtractor", f'new XmlDomExtractor("row", {XML_MAP})', "xml"),
        ("AvroExtractor", f'new AvroExtractor("{schema}")', "null"),
        ("AvroExtractor deflate", f'new AvroExtractor("{schema}")', "deflate"),
    ):
        yield Probe(f"read {name}", USQL, partial(read_records, using, form), 1_000_000)
