"""tarn's own full outer join, where the input is far larger than its memory."""

import gzip
from pathlib import Path


def joined(columns, left, right):
    sides = (
        f'(EXTRACT k int, v string FROM "{path}" USING Extractors.Csv()) AS {name}'
        for name, path in (("l", left), ("r", right))
    )
    return f"SELECT {columns} FROM {' FULL OUTER JOIN '.join(sides)} ON l.k == r.k"


def output(query):
    return f'OUTPUT ({query}) TO "/out.csv" USING Outputters.Csv(quoting: false);'


def padded_rows(keys, width):
    return "".join(f"{k},{k:<{width}}\n" for k in keys).encode()


def bytes_read():
    """By this process, and by the children that it has waited for."""
    return int(Path("/proc/self/io").read_text().split()[1])


def test_large_partitions_are_not_read_over_and_over(lake):
    left, right, width = range(30_000), range(10_000, 40_000), 4000
    # Small files promise few rows, and so get few partitions.
    lake.write("/l.gz", gzip.compress(padded_rows(left, width), 1))
    lake.write("/r.gz", gzip.compress(padded_rows(right, width), 1))
    columns = (
        'l.k AS a, (l.v ?? "").Substring(0, l.k == null ? 0 : 5) AS b, r.k AS c, r.v == null AS d'
    )
    before = bytes_read()
    lake.usql(output(joined(columns, "/l.gz", "/r.gz")), "--memory", "100MB", "--threads", "16")
    assert bytes_read() - before < 3 * width * (len(left) + len(right))
    wanted = (
        (f"{k},{k:<5}" if k in left else ",") + (f",{k},False" if k in right else ",,True")
        for k in range(right.stop)
    )
    assert sorted(lake.file("/out.csv").read_text().splitlines()) == sorted(wanted)


def test_many_joins_share_the_memory(lake):
    rows, peaks = 10_000, []
    lake.write("/in.csv", padded_rows(range(rows), 300))
    arm = joined("l.v == r.v AS same", "/in.csv", "/in.csv")
    for count in (8, 32):
        script = output(" UNION ALL ".join([arm] * count))
        peaks.append(lake.peak_bytes(script, "--memory", "100MB", "--threads", "1"))
        assert lake.file("/out.csv").read_text().split() == ["True"] * count * rows
    assert peaks[1] - peaks[0] < 50e6
