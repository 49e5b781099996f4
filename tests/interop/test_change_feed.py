"""delta-rs reads a tracked table's changes from Delta's change data feed."""

import random

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

CREATE = """
CREATE TABLE t (id int NOT NULL PRIMARY KEY NONCLUSTERED NOT ENFORCED, n int)
WITH (DISTRIBUTION = HASH(id));
ALTER TABLE t ENABLE CHANGE_TRACKING;
"""


def difference(before, after):
    for key in before.keys() | after.keys():
        if key not in before:
            yield key, after[key], "insert"
        elif key not in after:
            yield key, before[key], "delete"
        elif before[key] != after[key]:
            yield key, before[key], "update_preimage"
            yield key, after[key], "update_postimage"


def feed(lake, since):
    changes = pa.table(DeltaTable(lake.table("t")).load_cdf(starting_version=since).read_all())
    return [(row["id"], row["n"], row["_change_type"]) for row in changes.to_pylist()]


@pytest.mark.parametrize("seed", range(2))
def test_feed_has_each_commits_net_change(lake, seed):
    chance = random.Random(seed)
    script, rows, expected = [CREATE], {}, []
    for _ in range(12):
        before = dict(rows)
        batch = {key: chance.choice([None, 0, 1, 2]) for key in chance.sample(range(12), 5)}
        rows = {key: n for key, n in (rows | batch).items() if n is not None}
        values = ", ".join(f"({key}, {'NULL' if n is None else n})" for key, n in batch.items())
        script.append(
            f"MERGE t USING (VALUES {values}) s (id, n) ON s.id = t.id "
            "WHEN MATCHED AND s.n IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET n = s.n "
            "WHEN NOT MATCHED AND s.n IS NOT NULL THEN INSERT VALUES (s.id, s.n);"
        )
        expected += difference(before, rows)
    script.append("UPDATE t SET n = n;")
    lake.run("sql", "\n".join(script))
    assert sorted(feed(lake, 1)) == sorted(expected)


def test_another_engines_commit_is_tracked(lake):
    lake.run("sql", CREATE + "INSERT INTO t VALUES (1, 1), (2, 2);")
    version = lake.run("sql", "SELECT CHANGE_TRACKING_CURRENT_VERSION() AS v").stdout.split()[-1]
    schema = pa.schema([pa.field("id", pa.int32(), False), pa.field("n", pa.int32())])
    write_deltalake(lake.table("t"), pa.table([[3], [3]], schema=schema), mode="append")
    DeltaTable(lake.table("t")).delete("id = 1")
    query = f"SELECT id, SYS_CHANGE_OPERATION FROM CHANGETABLE(CHANGES t, {version}) c ORDER BY id"
    assert lake.run("sql", query).stdout.split()[1:] == ["1,D", "3,I"]
