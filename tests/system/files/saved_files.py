"""One small table, saved in the ways that people, Windows and spreadsheets save it."""

import csv
import gzip
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

NAMES = ["id", "name", "amount", "day"]
ROWS = [
    (1, "Zoë", Decimal("12.50"), date(2031, 1, 2)),
    (2, "Hart, Ann", Decimal("1300.25"), date(2031, 3, 4)),
    (3, 'Bo "B" Li', Decimal("-7.75"), date(2031, 11, 25)),
    (4, "Søren", Decimal("980.00"), date(2031, 12, 6)),
    (5, "Ida", Decimal("0.05"), date(2031, 7, 8)),
]
EARLY_DAYS = [row for row in ROWS if row[3].day <= 12]
PLAIN_NAMES = [row for row in ROWS if row[1].isalpha()]


def german(amount):
    return f"{amount:,}".translate(str.maketrans(",.", ".,"))


@dataclass(frozen=True)
class Saved:
    """`cause` must match a message if the file does not read as the clean one does."""

    cause: str = "^$"
    rows: tuple = tuple(ROWS)
    delimiter: str = ","
    line_end: str = "\n"
    encoding: str = "utf-8"
    quoting: int = csv.QUOTE_MINIMAL
    header: tuple = tuple(NAMES)
    order: tuple = (0, 1, 2, 3)
    amount: Callable = str
    day: Callable = str
    above: str = ""
    between: str = ""
    below: str = ""
    after_row: str = ""
    finish: Callable = bytes
    # No option drops the extra row, so a message that names it is all there can be.
    has_extra_row: bool = False

    def respells(self):
        return self.amount is not str or self.day is not str

    def line(self, fields):
        out = io.StringIO()
        writer = csv.writer(out, delimiter=self.delimiter, quoting=self.quoting, lineterminator="")
        writer.writerow(fields[i] for i in self.order)
        return out.getvalue() + self.after_row + "\n"

    def content(self):
        lines = [self.line((k, name, self.amount(n), self.day(d))) for k, name, n, d in self.rows]
        header = self.line(self.header) if self.header else ""
        extras = (self.above, self.between, self.below)
        above, between, below = (text.replace("~", self.delimiter) for text in extras)
        text = "".join([above, header, *lines[:2], between, *lines[2:], below])
        return self.finish(text.replace("\n", self.line_end).encode(self.encoding))


def dated(pattern, cause="day", rows=ROWS):
    return Saved(cause, tuple(rows), day=lambda day: day.strftime(pattern).replace("/0", "/"))


SEPARATED, TITLE = "separated by", "title"
TEXT_FILES = {
    "clean": Saved(),
    "utf-8 mark": Saved(encoding="utf-8-sig"),
    "utf-16 mark": Saved(encoding="utf-16"),
    "utf-16 big-endian mark": Saved(encoding="utf-16-be", above="\ufeff"),
    "utf-16": Saved("UTF-16LE", encoding="utf-16-le"),
    "utf-16 big-endian": Saved("UTF-16BE", encoding="utf-16-be"),
    "windows-1252": Saved("Windows-1252", encoding="cp1252"),
    "gzip": Saved(finish=gzip.compress),
    "crlf": Saved(line_end="\r\n"),
    "cr": Saved(line_end="\r"),
    "no last line end": Saved(finish=bytes.rstrip),
    "ctrl-z": Saved(line_end="\r\n", below="\x1a"),
    "ctrl-z on the last line": Saved(finish=lambda text: text.rstrip() + b"\x1a"),
    "all quoted": Saved(quoting=csv.QUOTE_ALL),
    "semicolons": Saved(SEPARATED, delimiter=";"),
    "semicolons, all quoted": Saved(SEPARATED, delimiter=";", quoting=csv.QUOTE_ALL),
    "tabs": Saved(SEPARATED, delimiter="\t"),
    "pipes": Saved(SEPARATED, delimiter="|"),
    "excel's unicode text": Saved(SEPARATED, delimiter="\t", encoding="utf-16", line_end="\r\n"),
    "sep=;": Saved(SEPARATED, delimiter=";", above="sep=;\n"),
    "sep=,": Saved(TITLE, above="sep=,\n"),
    "german excel": Saved(
        "Windows-1252",
        delimiter=";",
        encoding="cp1252",
        line_end="\r\n",
        amount=german,
        day=lambda day: f"{day:%d.%m.%Y}",
    ),
    "decimal commas": Saved("decimal comma", amount=lambda n: str(n).replace(".", ",")),
    "semicolons and decimal commas": Saved(
        SEPARATED, tuple(PLAIN_NAMES), delimiter=";", amount=german
    ),
    "thousands": Saved("thousands", amount="{:,}".format),
    "swiss thousands": Saved("thousands", amount=lambda n: f"{n:,}".replace(",", "'")),
    "no-break thousands": Saved("thousands", amount=lambda n: f"{n:,}".replace(",", "\xa0")),
    "dollars": Saved("unit", amount="${:,}".format),
    "euros": Saved("decimal comma", amount=lambda n: german(n) + " €"),
    "percent": Saved("unit", amount=lambda n: f"{100 * n:.0f}%"),
    "brackets": Saved("brackets", amount=lambda n: f"({-n})" if n < 0 else str(n)),
    "month first": dated("%m/%d/%Y"),
    "day first": dated("%d/%m/%Y"),
    "day first with points": dated("%d.%m.%Y"),
    "day first with short years": dated(
        "%d-%m-%y", rows=[(*r[:3], r[3].replace(2021)) for r in ROWS]
    ),
    "day first with times": dated("%d/%m/%Y 0:00"),
    "day first, never past 12": dated("%d/%m/%Y", "month first|day", EARLY_DAYS),
    "counted days": Saved("count of days", day=lambda day: (day - date(1899, 12, 30)).days),
    "title": Saved(TITLE, above="Sales in 2031\n"),
    "title and empty line": Saved(TITLE, above="Sales in 2031\nAs of Monday\n\n"),
    "padded title": Saved(TITLE, above="Sales in 2031~~~\n~~~\n"),
    "title and semicolons": Saved(SEPARATED, delimiter=";", above="Sales, by name~~~\n\n"),
    "empty first line": Saved(TITLE, above="\n"),
    "no header": Saved("looks like data", header=()),
    "header in capitals": Saved(header=tuple(name.upper() for name in NAMES)),
    "header with blanks": Saved(header=tuple(f" {name} " for name in NAMES)),
    "other order": Saved("another order", order=(1, 0, 3, 2)),
    "empty line": Saved("line is empty", between="\n"),
    "empty lines at the end": Saved(below="\n\n"),
    "line of blanks": Saved("only blanks", between="   \n"),
    "trailing separators": Saved("ends with a delimiter", after_row=","),
    "row of separators": Saved("only separators", below="~~~\n", has_extra_row=True),
    "total": Saved("total", below="Total~~2285.05~\n", has_extra_row=True),
    "note below": Saved("note|will be rejected", below="\nPrinted on Monday\n", has_extra_row=True),
}

OBJECTS = [dict(zip(NAMES, (k, name, float(n), str(d)), strict=True)) for k, name, n, d in ROWS]
ARRAY = json.dumps(OBJECTS, ensure_ascii=False)
PRETTY = json.dumps(OBJECTS, ensure_ascii=False, indent=2)
LINES = "".join(json.dumps(row) + "\n" for row in OBJECTS)
# Each has its content, and its cause as above.
JSON_FILES = {
    "array": (ARRAY.encode(), "^$"),
    "pretty": (PRETTY.encode(), "^$"),
    "pretty with crlf": (PRETTY.replace("\n", "\r\n").encode(), "^$"),
    "lines": (LINES.encode(), "^$"),
    "lines with cr and gaps": (LINES.replace("\n", "\r \r").encode(), "^$"),
    "pretty objects in a row": ("".join(json.dumps(o, indent=1) for o in OBJECTS).encode(), "^$"),
    "utf-8 mark": (ARRAY.encode("utf-8-sig"), "^$"),
    "utf-16 mark": (PRETTY.encode("utf-16"), "^$"),
    "utf-16": (PRETTY.encode("utf-16-le"), "^$"),
    "utf-16 big-endian": (ARRAY.encode("utf-16-be"), "^$"),
    "ctrl-z": (LINES.encode() + b"\x1a", "^$"),
    "sorted keys": (json.dumps(OBJECTS, sort_keys=True).encode(), "^$"),
    "windows-1252": (ARRAY.encode("cp1252"), "not valid UTF-8"),
    "keys in capitals": (ARRAY.replace('"name"', '"Name"').encode(), "column name: .* in case"),
    "wrapped": (json.dumps({"value": OBJECTS}).encode(), "need a path"),
    "arrays for rows": (json.dumps([[*o.values()] for o in OBJECTS]).encode(), "no object"),
    "decimal comma": (ARRAY.replace("12.5", '"12,50"').encode(), "decimal comma"),
    "day first": (ARRAY.replace("2031-11-25", "25/11/2031").encode(), "day seems to come first"),
}
