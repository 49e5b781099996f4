"""Random C# expressions give the same value, type or failure in tarn as under Mono.

Each runs on constants and on columns. TARN_EXPRESSIONS and TARN_SEED ask for a longer run.
"""

import base64
import csv
import os
import random
import re
import subprocess

from csharp_expressions import COLUMN_TYPES, NUMBERS, POOLS, RULES, ZONES, Generator

COUNT = int(os.environ.get("TARN_EXPRESSIONS", "400"))
SEED = int(os.environ.get("TARN_SEED", "1"))
BATCH = 50

# Both languages turn a value into text with the same expression.
SHOWN = {
    "float": 'E.ToString("G9")',
    "double": 'E.ToString("G17")',
    "decimal": 'E.ToString("F12")',
    "char": "((int) E).ToString()",
    "DateTime": 'E.ToString("yyyy-MM-dd HH:mm:ss.ffffff")',
    "Offset": 'E.ToString("o")',
    "strings": 'String.Join("|", E.Select(shown => shown ?? "null"))',
    "ints": 'String.Join("|", E)',
    "Zone": "E.BaseUtcOffset.ToString()",
    "bytes": "BitConverter.ToString(E)",
}
COLUMNS = [(kind, value) for kind in COLUMN_TYPES for value in dict.fromkeys(POOLS[kind])]

PROGRAM = """
using System; using System.Globalization; using System.Linq; using System.Text;
using System.Text.RegularExpressions;
class Program {
    FIELDS
    static T Same<T>(T value) { return value; }
    static void Show(Func<string> f) {
        try { Console.WriteLine(Convert.ToBase64String(Encoding.UTF8.GetBytes(f()))); }
        catch (Exception e) { Console.WriteLine("!" + e.GetType().Name); }
    }
    static void Main() {
        System.Threading.Thread.CurrentThread.CurrentCulture = new CultureInfo("en-US");
        CALLS
    }
}
"""


def shown(kind, expression):
    plain = kind.rstrip("?")
    nullable = kind != plain or kind == "string"
    text = SHOWN.get(plain, "E.ToString()")
    if plain in NUMBERS:
        text += ' + ":" + E.GetType().Name'
    if nullable:
        text = f'E == null ? "null" : {text.replace("E.", "E.Value.") if kind != plain else text}'
    return re.sub(r"\bE\b", lambda _: expression, text)


def make_expression(chance):
    """The expression on columns, and on constants."""
    generator = Generator(chance)
    kind = chance.choices(list(RULES), [len(rules) for rules in RULES.values()])[0]
    text = shown(kind, generator.expression(kind, chance.choice([1, 1, 2, 3, 4])))
    values = generator.values
    return (
        re.sub(r"¤(\d+)¤", lambda n: f"c{COLUMNS.index(values[int(n[1])])}", text),
        re.sub(r"¤(\d+)¤", lambda n: f"({values[int(n[1])][1]})", text),
    )


def mono_results(folder, expressions):
    """Text, or None for an exception."""
    fields = "\n".join(f"static {kind} c{i} = {value};" for i, (kind, value) in enumerate(COLUMNS))
    calls = "\n".join(f"Show(() => {e.replace('§', 'Same')});" for e in expressions)
    for name, file in ZONES.items():
        calls = calls.replace(name, file)
    source = folder / "program.cs"
    source.write_text(PROGRAM.replace("FIELDS", fields).replace("CALLS", calls), encoding="utf-8")
    subprocess.run(["mcs", "-warn:0", "-codepage:utf8", source], check=True)
    printed = subprocess.run(
        ["mono", source.with_suffix(".exe")],
        env={**os.environ, "TZ": "UTC"},
        check=True,
        capture_output=True,
        text=True,
    ).stdout
    return [
        None if "!" in line else base64.b64decode(line).decode() for line in printed.splitlines()
    ]


def tarn_results(lake, expressions):
    """The text of each, or the message of the job's failure."""
    used = sorted({int(n) for e in expressions for n in re.findall(r"\bc(\d+)\b", e)} | {0})
    row = ", ".join(COLUMNS[i][1] for i in used)
    selected = ",\n".join(f"{e.replace('§', '')} AS r{i}" for i, e in enumerate(expressions))
    try:
        lake.usql(
            f"""@r = SELECT {selected}
            FROM (VALUES ({row}), ({row})) AS T({", ".join(f"c{i}" for i in used)});
            OUTPUT @r TO "/r.csv" USING Outputters.Csv();"""
        )
    except AssertionError as failure:
        return " ".join(str(failure).splitlines()[:2])
    with lake.file("/r.csv").open(encoding="utf-8", newline="") as file:
        return next(csv.reader(file))


def compare_values(lake, cases):
    found = tarn_results(lake, [expression for expression, _ in cases])
    if isinstance(found, list):
        pairs = zip(cases, found, strict=True)
        return [f"{e}\n  is {got!r}, not {want!r}" for (e, want), got in pairs if got != want]
    # A failure names its line, and each expression has one to itself.
    line = re.search(r"script\.usql:(\d+)", found)
    place = min(int(line[1]), len(cases)) - 1 if line else 0
    rest = cases[:place] + cases[place + 1 :]
    others = compare_values(lake, rest) if rest else []
    if "range of decimal" in found:  # tarn's has 20 digits before the point, and .NET's 29.
        return others
    return [f"{cases[place][0]}\n  is not {cases[place][1]!r}: {found}", *others]


def compare_failure(lake, expression):
    found = tarn_results(lake, [expression])
    failed = isinstance(found, str) and found.startswith("exit status 1,")
    refused = failed and re.search(r"does not take|cannot (apply|convert)|there is no \w+\.", found)
    return [] if failed and not refused else [f"{expression}\n  should throw, but: {found!r}"]


def test_expressions_agree_with_mono(lake, tmp_path):
    chance = random.Random(SEED)
    forms = list(dict.fromkeys(make_expression(chance) for _ in range(COUNT)))
    expected = mono_results(tmp_path, [on_columns for on_columns, _ in forms])
    cases = list(zip(forms, expected, strict=True))
    valued = [(form, want) for both, want in cases if want is not None for form in both]
    differences = []
    for start in range(0, len(valued), BATCH):
        differences += compare_values(lake, valued[start : start + BATCH])
    # A failure takes a job of its own, so only the shortest are tried, in one form each.
    throwing = sorted((both for both, want in cases if want is None), key=lambda both: len(both[0]))
    for i, both in enumerate(throwing[: COUNT // 10]):
        differences += compare_failure(lake, both[i % 2])
    print(
        f"{len(valued) // 2} values, {min(len(throwing), COUNT // 10)} of {len(throwing)} failures"
    )
    assert not differences, "\n".join(differences)
