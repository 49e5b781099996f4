"""SQL.ARRAY and SQL.MAP are Delta's own array and map."""

import json
from datetime import date
from decimal import Decimal

import pyarrow as pa

ROWS = 5000


def test_others_read_tarns(lake, reader):
    lake.usql(
        f"""CREATE TABLE T (id int, words SQL.ARRAY<string>,
                m SQL.MAP<ushort, SQL.ARRAY<decimal?>>,
                INDEX ix CLUSTERED (id) DISTRIBUTED BY HASH (id) INTO 3);
        INSERT INTO T SELECT id,
            id % 5 == 4 ? null : new SQL.ARRAY<string>(
                Enumerable.Range(0, id % 5).Select(i => i == 1 ? null : "w" + i)) AS words,
            SqlMap.Create(Enumerable.Range(0, id % 3).ToDictionary(
                i => (ushort) i,
                i => i == 1 ? null : new SQL.ARRAY<decimal?> {{ id / -2m, null }})) AS m
        FROM (VALUES (0)) AS V(x) CROSS APPLY EXPLODE(Enumerable.Range(0, {ROWS})) AS E(id);"""
    )
    assert reader.read(lake.table("T")).sort_by("id")["words"].to_pylist() == [
        None if id % 5 == 4 else ["w0", None, "w2"][: id % 5] for id in range(ROWS)
    ]
    for row in reader.read(lake.table("T")).to_pylist():
        pairs = [tuple(pair.values()) if isinstance(pair, dict) else pair for pair in row["m"]]
        assert pairs == [(0, [Decimal(row["id"]) / -2, None]), (1, None)][: row["id"] % 3]


def test_tarn_reads_and_extends_theirs(lake, writer):
    days = [[date(2020, 2, 29), None], [], None]
    prices = [[("b", Decimal("1.50")), ("a", None)], None, []]
    rows = {
        "id": pa.array([1, 2, 3], pa.int32()),
        "days": pa.array(days, pa.list_(pa.date32())),
        "prices": pa.array(prices, pa.map_(pa.string(), pa.decimal128(5, 2))),
    }
    writer.append(lake.table("T"), pa.table(rows))
    lake.usql(
        """INSERT INTO T SELECT id + 3 AS id,
            new SQL.ARRAY<DateTime> { days[0].Value.AddDays(1) } AS days,
            new SQL.MAP<string, decimal?>(prices) { { "c", prices["b"] * 2 } } AS prices
        FROM T WHERE id == 1;"""
    )
    found = lake.rows("SELECT days, prices FROM T ORDER BY id")
    assert [[cell and json.loads(cell) for cell in row] for row in found] == [
        [["2020-02-29", None], {"a": None, "b": 1.5}],
        [[], None],
        [None, {}],
        [["2020-03-01"], {"a": None, "b": 1.5, "c": 3}],
    ]
    assert writer.read(lake.table("T")).sort_by("id")["days"][3].as_py() == [date(2020, 3, 1)]
