"""T-SQL's numbers, dates, zones, JSON and collation against Python's, on random values."""

import datetime
import decimal
import json
import random
import unicodedata
import zoneinfo
from decimal import Decimal

import pytest

ROWS = 200


def select(lake, expressions, rows, columns):
    values = ", ".join(f"({i}, {', '.join(row)})" for i, row in enumerate(rows))
    return lake.rows(f"SELECT {expressions} FROM (VALUES {values}) t (i, {columns}) ORDER BY i")


# The operands' (precision, scale), then the scales of their sum, product and quotient.
@pytest.mark.parametrize(
    ("left", "right", "scales"),
    [
        ((9, 2), (5, 3), (3, 5, 8)),
        ((19, 4), (18, 0), (4, 4, 23)),
        ((30, 20), (30, 20), (20, 17, 8)),
        ((20, 10), (38, 30), (28, 19, 6)),
    ],
)
def test_decimal_arithmetic(lake, left, right, scales):
    chance = random.Random(2)

    def number(precision, scale):
        digits = chance.randint(max(scale - 2, 1), min(precision, scale + 6))
        unscaled = chance.randrange(10 ** (digits - 1), 10**digits)
        return Decimal(f"{chance.choice('+-')}{unscaled}e-{scale}")

    def fit(exact, scale, rounding=decimal.ROUND_HALF_UP):
        return exact.quantize(Decimal(f"1e-{scale}"), rounding)

    pairs = [(number(*left), number(*right)) for _ in range(ROWS)]
    rows = [(f"CAST({a:f} AS decimal{left})", f"CAST({b:f} AS decimal{right})") for a, b in pairs]
    with decimal.localcontext(prec=120):
        expected = [
            (
                fit(a + b, scales[0]),
                fit(a * b, scales[1]),
                fit(a / b, scales[2], decimal.ROUND_DOWN),
                a % b,
                int(a < b),
            )
            for a, b in pairs
        ]
    assert select(lake, "a + b, a * b, a / b, a % b, IIF(a < b, 1, 0)", rows, "a, b") == expected


def test_date_parts_and_differences(lake):
    chance = random.Random(3)
    # Weeks are hardest around the new year.
    days = [
        datetime.date(chance.randint(2, 9998), 1, 1) + datetime.timedelta(chance.randint(-9, 70))
        for _ in range(ROWS)
    ]
    pairs = list(zip(days, reversed(days), strict=True))
    expected = [
        (
            a.isocalendar().week,
            int(a.strftime("%U")) + (a.replace(month=1, day=1).isoweekday() != 7),
            a.isoweekday() % 7 + 1,
            (b - a).days,
            b.toordinal() // 7 - a.toordinal() // 7,
            (b.year - a.year) * 12 + b.month - a.month,
        )
        for a, b in pairs
    ]
    expressions = """DATEPART(iso_week, a), DATEPART(week, a), DATEPART(weekday, a),
        DATEDIFF(day, a, b), DATEDIFF(week, a, b), DATEDIFF(month, a, b)"""
    assert select(lake, expressions, [(f"'{a}'", f"'{b}'") for a, b in pairs], "a, b") == expected


def test_strings_compare_as_in_a_dictionary(lake):
    chance = random.Random(4)

    def word():
        return "".join(chance.choices("eEéÉfF1 ", k=chance.randint(0, 3)))

    def key(text):
        folded = text.rstrip(" ").lower()
        letters = unicodedata.normalize("NFD", folded)
        return [c for c in letters if not unicodedata.combining(c)], folded

    pairs = [(word(), word()) for _ in range(5 * ROWS)]
    expected = [(int(key(a) == key(b)), int(key(a) < key(b))) for a, b in pairs]
    rows = [(f"N'{a}'", f"N'{b}'") for a, b in pairs]
    assert select(lake, "IIF(a = b, 1, 0), IIF(a < b, 1, 0)", rows, "a, b") == expected


@pytest.mark.parametrize(
    ("windows", "city"),
    [
        ("Pacific Standard Time", "America/Los_Angeles"),
        ("Lord Howe Standard Time", "Australia/Lord_Howe"),
        ("Greenland Standard Time", "America/Nuuk"),
        ("Nepal Standard Time", "Asia/Kathmandu"),
    ],
)
def test_time_zones(lake, windows, city):
    chance, zone = random.Random(5), zoneinfo.ZoneInfo(city)
    start = datetime.datetime(1975, 1, 1, tzinfo=datetime.UTC)
    times = [start + datetime.timedelta(hours=chance.randrange(10**6)) for _ in range(ROWS)]
    at = f"AT TIME ZONE '{windows}'"
    rows = [[f"CAST('{time:%Y%m%d %H:%M}' AS datetime2)"] for time in times]
    assert select(lake, f"d AT TIME ZONE 'UTC' {at}, d {at}", rows, "d") == [
        (
            time.astimezone(zone).isoformat(),
            time.replace(tzinfo=zone).astimezone(datetime.UTC).astimezone(zone).isoformat(),
        )
        for time in times
    ]


def test_json_is_told_from_damaged_json(lake):
    chance = random.Random(6)
    whole = json.dumps({"a": [1, -2.5e30, {"b": None}], 'é"': [True, [], {}, "x\n"]})

    def is_json(text):
        try:
            return int(isinstance(json.loads(text), dict | list))
        except ValueError:
            return 0

    places = [chance.randrange(len(whole)) for _ in range(ROWS)]
    texts = [whole[:at] + chance.choice(["", *'{}[],:"\\0e- ']) + whole[at + 1 :] for at in places]
    rows = [[f"N'{text}'"] for text in texts]
    assert select(lake, "ISJSON(j)", rows, "j") == [(is_json(text),) for text in texts]


@pytest.mark.parametrize("distinct", [3, 250, 5000])
def test_whole_vectors_with_repeats_and_nulls(lake, distinct):
    chance = random.Random(7)
    pool = [None, "none at all here"]
    pool += [
        f"{chance.randint(-(10**14), 10**14) >> chance.randrange(48)}" for _ in range(distinct)
    ]
    texts = [chance.choice(pool) for _ in range(6000)]
    lake.file("in.csv").write_text("".join(f"{i},{text or ''}\n" for i, text in enumerate(texts)))
    lake.run("sql", "CREATE TABLE t (i int, s varchar(20)); COPY INTO t FROM '/in.csv'")

    def expected(text):
        if text is None or text.startswith("none"):
            return (text and text.upper(), None, None, None)
        n = Decimal(text)
        return (text, n // 7 + n % 5, n * n, (n / 1000).quantize(Decimal("0.1"), "ROUND_HALF_UP"))

    with decimal.localcontext(prec=50):
        assert lake.rows("""
            SELECT UPPER(s), n / 7 + n % 5, CAST(n AS decimal(16)) * n,
                CAST(n * 0.001 AS decimal(18, 1))
            FROM (SELECT i, s, TRY_CAST(s AS bigint) AS n FROM t) AS x ORDER BY i
        """) == [expected(text) for text in texts]
