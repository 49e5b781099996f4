"""SPLIT, MERGE RANGE, SWITCH and pruning agree with a model, also over another engine's files."""

import operator
import random
from bisect import bisect_left, bisect_right
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from deltalake import write_deltalake

START = datetime(2031, 1, 1, tzinfo=UTC)
LETTERS = "abcdefghijkl"

# A key is a rank below 12. These give its type, its type in Arrow, and one of its values. Strings
# differ in case and padding, and times by less than a log's statistics keep.
KINDS = {
    "int": (pa.int32(), lambda rank, _: rank - 6),
    "varchar(3)": (pa.string(), lambda rank, r: r.choice(["{}", "{} "]).format(case(rank, r))),
    "datetime2": (pa.timestamp("us", "UTC"), lambda rank, _: START + timedelta(0, 0, 400 * rank)),
}
TESTS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def case(rank, r):
    return r.choice([str.upper, str.lower])(LETTERS[rank])


class Table:
    def __init__(self, name, side, boundaries):
        self.name, self.side, self.boundaries = name, side, boundaries
        self.rows = {}  # Each row's rank, by its id.

    def partition(self, rank):
        search = bisect_right if self.side == "RIGHT" else bisect_left
        return 1 if rank is None else 1 + search(self.boundaries, rank)

    def ids(self, partition):
        return [id for id, rank in self.rows.items() if self.partition(rank) == partition]


class Model:
    """Each step changes the model, and gives the statement with the error that it must have."""

    def __init__(self, lake, kind, sides, seed):
        self.lake, self.kind, self.random = lake, kind, random.Random(seed)
        self.tables = [Table("a", sides[0], [3, 7]), Table("b", sides[1], [3, 7, 9])]
        self.last_id = 0
        for t in self.tables:
            lake.run(
                "sql",
                f"CREATE TABLE {t.name} (id int, k {kind}) WITH (DISTRIBUTION = HASH(k), PARTITION "
                f"(k RANGE {t.side} FOR VALUES ({', '.join(map(self.literal, t.boundaries))})))",
            )

    def value(self, rank):
        return None if rank is None else KINDS[self.kind][1](rank, self.random)

    def literal(self, rank):
        value = self.value(rank)
        return "NULL" if value is None else f"'{str(value).removesuffix('+00:00')}'"

    def new_rows(self, table):
        ranks = self.random.choices([None, *range(12)], k=6)
        rows = dict(enumerate(ranks, self.last_id + 1))
        self.last_id += len(rows)
        table.rows |= rows
        return rows

    def insert(self, table):
        rows = [f"({id}, {self.literal(rank)})" for id, rank in self.new_rows(table).items()]
        return f"INSERT {table.name} VALUES {', '.join(rows)}", 0

    def append_with_delta_rs(self, table):
        rows = self.new_rows(table)
        keys = pa.array(map(self.value, rows.values()), KINDS[self.kind][0])
        data = pa.table({"id": pa.array(rows, pa.int32()), "k": keys})
        write_deltalake(self.lake.table(table.name), data, mode="append")
        return "SET NOCOUNT ON", 0

    def split_or_merge(self, table):
        rank = self.random.choice([*table.boundaries, *self.random.sample(range(12), 4)])
        verb = "MERGE" if rank in table.boundaries else "SPLIT"
        table.boundaries = sorted(set(table.boundaries) ^ {rank})
        return f"ALTER TABLE {table.name} {verb} RANGE ({self.literal(rank)})", 0

    def switch(self, source):
        (target,) = (t for t in self.tables if t is not source)
        rank = self.random.choice([*source.rows.values(), 0])
        out, into = source.partition(rank), target.partition(rank)
        truncates = self.random.random() < 0.8
        statement = (
            f"ALTER TABLE {source.name} SWITCH PARTITION {out} TO {target.name} PARTITION {into} "
            f"WITH (TRUNCATE_TARGET = {'ON' if truncates else 'OFF'})"
        )
        if target.ids(into) and not truncates:
            return statement, 4904
        if any(target.partition(source.rows[id]) != into for id in source.ids(out)):
            return statement, 4973
        for id in target.ids(into):
            del target.rows[id]
        for id in source.ids(out):
            target.rows[id] = source.rows.pop(id)
        return statement, 0

    def questions(self):
        """Queries of one number, each with its answers."""
        for t in self.tables:
            yield f"id FROM {t.name}", list(t.rows)
            yield f"id FROM {t.name} WHERE k IS NULL", [i for i in t.rows if t.rows[i] is None]
            yield (
                "1000 * partition_number + rows FROM sys.partitions "
                f"WHERE object_id = OBJECT_ID('{t.name}')",
                [1000 * n + len(t.ids(n)) for n in range(1, len(t.boundaries) + 2)],
            )
            for sign, test in self.random.sample(list(TESTS.items()), 3):
                rank = self.random.choice([*t.boundaries, self.random.randrange(12)])
                kept = [i for i, own in t.rows.items() if own is not None and test(own, rank)]
                yield f"id FROM {t.name} WHERE k {sign} {self.literal(rank)}", kept

    def check(self, statement, error):
        questions = [("@error", [error]), *self.questions()]
        script = (
            f"DECLARE @error int = 0; BEGIN TRY {statement}; END TRY "
            "BEGIN CATCH SET @error = ERROR_NUMBER(); END CATCH; SELECT * FROM ("
            + " UNION ALL ".join(f"SELECT {n}, {q}" for n, (q, _) in enumerate(questions))
            + ") AS answers (question, answer)"
        )
        rows = self.lake.rows(script)
        for n, (question, answers) in enumerate(questions):
            found = sorted(answer for number, answer in rows if number == n)
            assert found == sorted(answers), f"{question}, after {statement}"


@pytest.mark.parametrize(
    ("kind", "sides"),
    [
        ("int", ("LEFT", "RIGHT")),
        ("varchar(3)", ("RIGHT", "LEFT")),
        ("datetime2", ("RIGHT", "RIGHT")),
    ],
)
def test_random_changes_keep_every_row_in_its_partition(lake, kind, sides, seed=3):
    model = Model(lake, kind, sides, seed)
    changes = [model.insert, model.append_with_delta_rs, *[model.split_or_merge, model.switch] * 2]
    for table in model.tables:
        model.check(*model.insert(table))
    for change in changes * 2:
        model.check(*change(model.random.choice(model.tables)))
