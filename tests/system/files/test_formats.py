"""The JSON and Avro readers against independent writers, on files that span many cuts."""

import gzip
import json
import random
import zlib

import pytest

ALPHABET = "ab \"\\/{}[],:'\n\té€😀"
COPY = """
@r = EXTRACT id long, text string, real double?, flag bool?, nested string
     FROM "/in.json" USING new JsonExtractor({path});
OUTPUT @r TO "/out.json.gz" USING new JsonOutputter();
"""


def random_text(numbers):
    return "".join(numbers.choices(ALPHABET, k=numbers.choice([0, 3, 12, 70])))


def random_value(numbers, depth):
    kind = numbers.randrange(6 if depth else 4)
    if kind == 4:
        return [random_value(numbers, depth - 1) for _ in range(numbers.randrange(4))]
    if kind == 5:
        return {random_text(numbers): random_value(numbers, depth - 1) for _ in range(3)}
    scalars = [None, numbers.getrandbits(60), numbers.uniform(-1, 1) ** 21, random_text(numbers)]
    return scalars[kind]


def random_rows(seed, count):
    numbers = random.Random(seed)
    for number in range(count):
        members = [
            ("text", random_text(numbers)),
            ("real", numbers.choice([numbers.random(), 1e-30, 7])),
            ("flag", numbers.random() < 0.5),
            ("nested", [random_value(numbers, 2)]),
            ("other", random_value(numbers, 2)),
        ]
        yield {"id": number, **dict(numbers.sample(members, numbers.randrange(6)))}


def lines(rows):
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)


LAYOUTS = {
    "lines": ("", lines),
    "array": ('"[*]"', lambda rows: json.dumps(rows, indent=2)),
    "wrapped": ('"d.rows[*]"', lambda rows: json.dumps({"old": rows, "d": {"rows": rows}, "n": 1})),
    "filtered": ('"d[?(@.id >= 0)]"', lambda rows: json.dumps({"d": [{"id": -1}, *rows]})),
    "recursive": ('"$..rows[*]"', lambda rows: json.dumps({"d": {"rows": rows}})),
    "comments": ("", lambda rows: lines(rows).replace("\n", ' /* "{ */\n')),
    "utf16-gzip": ("", lambda rows: gzip.compress(lines(rows).encode("utf-16"), 0)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_survive_any_layout(lake, layout):
    path, spell = LAYOUTS[layout]
    rows = list(random_rows(layout, 4000))
    lake.write("/in.json", spell(rows))
    lake.usql(COPY.format(path=path), "--threads", "3")
    found = json.loads(gzip.decompress(lake.file("/out.json.gz").read_bytes()))
    for row in found:
        if "nested" in row:
            row["nested"] = json.loads(row["nested"])
    assert found == [{k: v for k, v in row.items() if k != "other"} for row in rows]


def test_the_first_bad_line_of_a_large_file_is_named(lake):
    text = lines(random_rows(1, 8000)).split("\n")
    text[4999] = text[4999][:-1]
    text[7000] = "{]"
    lake.write("/in.json", "\n".join(text))
    assert "/in.json, line 5001: " in lake.usql_error(COPY.format(path=""), "--threads", "4")


def test_deep_nesting_is_refused(lake):
    lake.write("/in.json", '{"a":' * 100_000)
    assert "nested more than 128" in lake.usql_error(COPY.format(path=""))


def test_json_tuple_agrees_with_python(lake):
    numbers = random.Random(2)
    arrays = [[[random_value(numbers, 2)] for _ in range(3)] for _ in range(500)]
    lake.write("/in.txt", "\n".join(map(json.dumps, arrays)))
    lake.usql("""
        @r = EXTRACT line string FROM "/in.txt" USING Extractors.Tsv(quoting: false);
        OUTPUT (SELECT JsonFunctions.JsonTuple(line) AS map,
                       JsonFunctions.JsonTuple(line)["[1]"] AS second FROM @r)
        TO "/out.json" USING new JsonOutputter();""")
    for row, array in zip(json.loads(lake.file("/out.json").read_text()), arrays, strict=True):
        assert [json.loads(row["map"][f"[{i}]"]) for i in range(3)] == array
        assert row["second"] == row["map"]["[1]"]


def long(n):
    n, out = (n << 1) ^ (n >> 63), b""
    while n > 127:
        out, n = out + bytes([n & 127 | 128]), n >> 7
    return out + bytes([n])


def sized(data):
    return long(len(data)) + data


def pack(data, codec):
    if codec == b"deflate":
        return zlib.compress(data)[2:-4]
    # Snappy's form for one literal of up to 60 bytes.
    return bytes([len(data), len(data) - 1 << 2]) + data + zlib.crc32(data).to_bytes(4, "big")


def avro_file(fields, blocks, codec=b"deflate"):
    schema = json.dumps({"type": "record", "name": "R", "fields": fields}).encode()
    sync = b"sixteen bytes..."
    header = [b"avro.schema", schema, b"avro.codec", codec]
    out = b"Obj\1" + long(2) + b"".join(map(sized, header)) + long(0) + sync
    for records in blocks:
        out += long(len(records)) + sized(pack(b"".join(records), codec)) + sync
    return out


AVRO = """
@r = EXTRACT n long, added string FROM "/in/{*}.avro"
     USING new AvroExtractor("{'fields': [{'name': 'added', 'default': 'none'}]}");
OUTPUT @r TO "/out.json" USING new JsonOutputter();
"""
NUMBER = {"name": "n", "type": "int"}


def test_avro_reads_every_block_and_fills_in_defaults(lake):
    blocks = [[], [long(n) for n in range(3000)], [], [long(3000)]]
    lake.write("/in/a.avro", avro_file([NUMBER], blocks))
    lake.write("/in/empty.avro", b"")
    lake.write("/in/header.avro", avro_file([NUMBER], []))
    lake.usql(AVRO)
    found = json.loads(lake.file("/out.json").read_text())
    assert found == [{"n": n, "added": "none"} for n in range(3001)]


def test_avro_gives_maps_arrays_and_enums_from_snappy(lake):
    fields = [
        {"name": "tags", "type": {"type": "map", "values": ["long", "string", "null"]}},
        {"name": "list", "type": {"type": "array", "items": "int"}},
        {"name": "size", "type": {"type": "enum", "name": "Size", "symbols": ["S", "L"]}},
    ]
    tags = long(2) + sized(b"b") + long(0) + long(7) + sized(b"a") + long(2) + long(0)
    record = tags + long(2) + long(-1) + long(5) + long(0) + long(1)
    lake.write("/a.avro", avro_file(fields, [[record]], b"snappy"))
    lake.usql("""
        @r = EXTRACT tags SQL.MAP<string, string>, list SQL.ARRAY<long>, size string
             FROM "/a.avro" USING new AvroExtractor();
        OUTPUT @r TO "/out.json" USING new JsonOutputter();""")
    found = json.loads(lake.file("/out.json").read_text())
    assert found == [{"tags": {"a": None, "b": "7"}, "list": [-1, 5], "size": "L"}]


def test_bad_avro_is_refused(lake):
    recursive = {"name": "next", "type": ["null", "R"]}
    text = {"name": "s", "type": "string"}
    fixed = {"type": "fixed", "name": "F", "size": 1 << 30}
    bomb = long(1) + sized(b"\xff\xff\xff\x7f" + bytes(8)) + b"sixteen bytes..."
    for content, status, message in [
        (avro_file([NUMBER], [[long(1)]])[:-3], 1, "ends too early"),
        (avro_file([NUMBER], [[long(1) + long(2)]]), 1, "longer than its records"),
        (avro_file([{"name": "m", "type": "int"}], []), 1, "no field named 'n'"),
        (avro_file([{"name": "n", "type": "string"}], [[sized(b"x")]]), 1, "record 1, column n"),
        (avro_file([NUMBER, recursive], []), 3, "recursive"),
        (avro_file([text, NUMBER], [[long(-25)]]), 1, "does not match the schema"),
        (avro_file([text, NUMBER], [[long(1 << 40)]]), 1, "does not match the schema"),
        (avro_file([NUMBER, {"name": "f", "type": fixed}], []), 3, "very large"),
        (avro_file([NUMBER], [], b"snappy") + bomb, 1, "cannot be decompressed"),
    ]:
        lake.write("/in/a.avro", content)
        assert message in lake.usql_error(AVRO, status=status)
