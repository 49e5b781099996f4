"""What only a large table shows of `tarn optimize`."""

import json
import random

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import write_deltalake


def test_rows_beyond_the_memory_limit_are_sorted_on_disk(lake):
    rows = 600_000
    lake.run(
        "sql",
        """CREATE TABLE T (k bigint, note varchar(200))
        WITH (DISTRIBUTION = HASH(k), CLUSTERED INDEX (k))""",
    )
    keys = random.Random(1).sample(range(rows), rows)
    notes = pc.utf8_lpad(pa.array(keys).cast(pa.string()), 150, "x")
    write_deltalake(lake.table("T"), pa.table({"k": keys, "note": notes}), mode="append")
    printed = lake.run("optimize", "T", "--memory", "100MB", "--threads", "2", "--format", "json")
    assert json.loads(printed.stdout)[0]["rows_rewritten"] == rows
    assert lake.rows("SELECT COUNT(DISTINCT k), SUM(k) FROM T") == [(rows, sum(range(rows)))]
    lake.run("verify")
