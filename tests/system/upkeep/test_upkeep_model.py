"""Random changes and upkeep on one table, against a list of its versions. delta-rs reads it too."""

import json
import os
import random
from collections import Counter

import pyarrow as pa
import pytest
from deltalake import DeltaTable, QueryBuilder

SEEDS = int(os.environ.get("TARN_UPKEEP_SEEDS", "3"))
STEPS = int(os.environ.get("TARN_UPKEEP_STEPS", "10"))
LAYOUTS = [
    "DISTRIBUTION = HASH(k), CLUSTERED INDEX (n)",
    "DELETION_VECTORS = ON, PARTITION (n RANGE RIGHT FOR VALUES (30, 60))",
    "HEAP, DISTRIBUTION = ROUND_ROBIN",
]


class Model:
    """Rows are (k, n), with a third value once the column `extra` has been added."""

    def __init__(self, lake, seed):
        self.lake, self.random = lake, random.Random(seed)
        layout = LAYOUTS[seed % len(LAYOUTS)]
        lake.run("sql", f"CREATE TABLE T (id int IDENTITY, k int, n int) WITH ({layout})")
        self.rows, self.wide = [], False
        self.versions = [([], False)]
        self.first_kept = 0
        self.keys = 0
        self.ids = {}  # The key that has had each IDENTITY value, since the last TRUNCATE.
        self.ids_by_version = [{}]

    def history(self):
        return json.loads(self.lake.run("history", "T", "--format", "json").stdout)

    def read(self, source="T"):
        return self.lake.rows(f"SELECT * FROM {source}")

    def insert(self):
        new = [(self.keys + i, self.random.randrange(90)) for i in range(self.random.randint(1, 9))]
        self.keys += len(new)
        self.lake.run("sql", f"INSERT INTO T (k, n) VALUES {', '.join(map(str, new))}")
        self.rows = self.rows + [row + (None,) * self.wide for row in new]

    def delete(self):
        rest = self.random.randrange(4)
        self.lake.run("sql", f"DELETE FROM T WHERE n % 4 = {rest}")
        self.rows = [row for row in self.rows if row[1] % 4 != rest]

    def update(self):
        self.lake.run("sql", "UPDATE T SET n = (n + 31) % 90 WHERE k % 3 = 0")
        self.rows = [(k, n if k % 3 else (n + 31) % 90, *rest) for k, n, *rest in self.rows]

    def truncate(self):
        self.lake.run("sql", "TRUNCATE TABLE T")
        self.rows, self.ids = [], {}

    def alter(self):
        change = "DROP COLUMN extra" if self.wide else "ADD extra int"
        self.lake.run("sql", f"ALTER TABLE T {change}")
        self.wide = not self.wide
        self.rows = [row[:2] + (None,) * self.wide for row in self.rows]

    def optimize(self):
        self.lake.run("optimize", "T")
        [again] = json.loads(self.lake.run("optimize", "T", "--format", "json").stdout)
        assert again["files_removed"] == 0

    def vacuum(self):
        if self.random.random() < 0.5:
            self.lake.run("vacuum")
            return
        self.lake.run("vacuum", "--retain-hours", "0")
        self.first_kept = len(self.versions) - 1
        [latest, *_] = self.history()
        assert len(list(self.lake.table("T").glob("*.parquet"))) == latest["files"]

    def restore(self):
        version = self.random.randrange(self.first_kept, len(self.versions))
        [time] = [row["time"] for row in self.history() if row["version"] == version]
        way = self.random.choice([["--version", str(version)], ["--time", time]])
        self.lake.run("restore", "T", *way)
        self.rows, self.wide = self.versions[version]
        self.ids = {**self.ids, **self.ids_by_version[version]}

    def step(self):
        steps = [self.insert, self.delete, self.update, self.truncate, self.alter]
        steps += [self.optimize, self.vacuum, self.restore]
        self.random.choices(steps, [8, 3, 3, 1, 1, 2, 2, 4])[0]()
        history, found = self.history(), self.read()
        assert Counter(row[1:] for row in found) == Counter(self.rows)
        assert all(self.ids.setdefault(id, k) == k for id, k, *_ in found)
        while len(self.versions) <= history[0]["version"]:
            self.versions.append((self.rows, self.wide))
            self.ids_by_version.append(dict(self.ids))
        for row in history:
            assert row["rows"] == len(self.versions[row["version"]][0])
        self.check_version(self.random.choice(history))

    def check_version(self, row):
        if row["version"] < self.first_kept:
            return
        expected = Counter(self.versions[row["version"]][0])
        clause = self.random.choice(
            [f"FOR VERSION AS OF {row['version']}", f"FOR SYSTEM_TIME AS OF '{row['time']}'"]
        )
        assert Counter(found[1:] for found in self.read(f"T {clause}")) == expected
        table = DeltaTable(self.lake.table("T"), version=row["version"])
        theirs = pa.table(QueryBuilder().register("t", table).execute("SELECT * FROM t").read_all())
        assert Counter(tuple(found.values())[1:] for found in theirs.to_pylist()) == expected


@pytest.mark.parametrize("seed", range(SEEDS))
def test_versions_match_the_model(lake, seed):
    model = Model(lake, seed)
    for _ in range(STEPS):
        model.step()
    lake.run("verify")
