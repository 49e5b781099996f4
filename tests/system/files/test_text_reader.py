"""EXTRACT against Python's csv, decimal and datetime, on files of many chunks."""

import csv
import gzip
import io
import random
import uuid
from datetime import datetime, timedelta
from decimal import ROUND_HALF_EVEN, Context, Decimal

import pytest

COLUMNS = "id long, note string, amount decimal?, ratio double, seen DateTime, tag Guid"
WORDS = ["crate", "Zürich", "港", "🚚", ",", '"', "\n", "\r\n", " ", "long enough to leave a cell"]
EXACT = Context(prec=60, rounding=ROUND_HALF_EVEN)


def copy_script(columns, paths, arguments=""):
    sources = ", ".join(f'"{path}"' for path in paths)
    return f"""@rows = EXTRACT {columns} FROM {sources} USING Extractors.Csv({arguments});
               OUTPUT @rows TO "/out.csv" USING Outputters.Csv();"""


def read_output(lake):
    with lake.file("/out.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def random_amount(rng):
    if rng.random() < 0.1:
        return "", None
    places = rng.choice([0, 2, 4, 18, 22])
    limit = 10 ** (places + rng.choice([1, 5, 19]))
    amount = Decimal(rng.randrange(-limit, limit)).scaleb(-places, EXACT)
    return f"{amount:f}", amount.quantize(Decimal("1e-18"), context=EXACT)


def random_time(rng):
    time = datetime(1000, 1, 1) + timedelta(microseconds=rng.randrange(28 * 10**16))
    spelling = rng.choice(["%Y-%m-%dT%H:%M:%S.%f", "%Y-%m-%d", "%m/%d/%Y %I:%M:%S %p", "%d %B %Y"])
    text = time.strftime(spelling)
    return text, datetime.strptime(text, spelling)


def random_row(rng):
    """A row's fields, and the values that they stand for."""
    number = rng.randrange(-(2**63), 2**63) >> rng.randrange(64)
    note = "".join(rng.choices(WORDS, k=rng.randrange(12)))
    ratio = rng.choice([round(rng.uniform(-99, 99), 3), rng.random(), rng.lognormvariate(0, 90)])
    tag = uuid.UUID(int=rng.getrandbits(128))
    (amount_text, amount), (time_text, time) = random_amount(rng), random_time(rng)
    fields = [number, note, amount_text, repr(ratio), time_text, rng.choice([tag, tag.hex])]
    return fields, (number, note, amount, ratio, time, tag)


def values_of(fields):
    number, note, amount, ratio, time, tag = fields
    return (
        int(number),
        note,
        Decimal(amount) if amount else None,
        float(ratio),
        datetime.fromisoformat(time[:26]),
        uuid.UUID(tag),
    )


@pytest.mark.parametrize(
    ("name", "quoting", "line_end", "encode"),
    [
        ("/in.csv", csv.QUOTE_MINIMAL, "\r\n", str.encode),
        ("/in.csv", csv.QUOTE_ALL, "\r", lambda text: text.encode("utf-16")),
        ("/in.csv.gz", csv.QUOTE_NONNUMERIC, "\n", lambda text: gzip.compress(text.encode(), 1)),
    ],
)
def test_values_and_order_match_python(lake, name, quoting, line_end, encode):
    rng = random.Random(quoting)
    rows = [random_row(rng) for _ in range(20_000)]
    text = io.StringIO()
    csv.writer(text, quoting=quoting, lineterminator=line_end).writerows(row for row, _ in rows)
    lake.write(name, encode(text.getvalue()))
    totals = lake.usql(copy_script(COLUMNS, [name]), "--threads", "4")
    assert [values_of(row) for row in read_output(lake)] == [values for _, values in rows]
    assert totals["rows_read"] == len(rows)


@pytest.mark.parametrize("threads", ["1", "4"])
def test_error_names_the_first_of_many_bad_rows(lake, threads):
    good = '1,"two\nlines"\n'
    lake.write("/in.csv", good * 300_000 + "first,x\n" + (good + "later,x\n") * 100_000)
    script = copy_script("id int, note string", ["/in.csv"])
    message = lake.usql_error(script, "--threads", threads)
    assert '/in.csv, line 600001, column id: "first" is not an int' in message


def test_many_small_files_keep_their_order(lake):
    paths = [f"/in/{i}.csv.gz" for i in range(200)]
    for i, path in enumerate(paths):
        lake.write(path, gzip.compress(("id\n" + f"{i}\n" * (i % 5)).encode()))
    totals = lake.usql(copy_script("id int", paths, "skipFirstNRows: 1"), "--threads", "4")
    assert read_output(lake) == [[str(i)] for i in range(200) for _ in range(i % 5)]
    assert totals["files_read"] == len(paths)


def test_field_of_many_megabytes(lake):
    row = '1,"' + 'a "" and, a\nline ' * 1_000_000 + '"\r\n'
    lake.write("/in.csv", row + '2,"b"\r\n')
    lake.usql(copy_script("id int, note string", ["/in.csv"]))
    assert lake.file("/out.csv").read_bytes() == lake.file("/in.csv").read_bytes()


def test_silent_drops_one_line_for_a_quote_that_never_closes(lake):
    rest = "2,a line of plain text\n" * 1_000_000
    lake.write("/in.csv", '1,"open\n' + rest)
    totals = lake.usql(copy_script("id int, note string", ["/in.csv"], "silent: true"))
    assert (totals["rows_read"], totals["rows_rejected"]) == (1_000_000, 1)
