"""Random loads against load_model.py. LOAD_SEEDS=FIRST:END tries other seeds than the usual few."""

import copy
import json
import os
import random
import re
from collections import Counter
from datetime import datetime, timedelta

import pytest

from load_model import Lookup, Target, fold

START = datetime(2024, 1, 1)
VALUES = [None, "", "x", "x", "X", "x ", "y"]
TWELVE = ", ".join(["(0)"] * 12)
MANY_ROWS = ", ".join(f"(VALUES {TWELVE}) {name} (n)" for name in "abcd")


def seeds(*usual):
    span = os.environ.get("LOAD_SEEDS")
    return pytest.mark.parametrize("seed", range(*map(int, span.split(":"))) if span else usual)


def literal(value):
    return "NULL" if value is None else str(value) if isinstance(value, int) else f"'{value}'"


def canonical(rows):
    """Leaves out nulls, so that a column which only one side has must be null."""
    return Counter(
        tuple(
            (name, value.isoformat() if isinstance(value, datetime) else value)
            for name, value in sorted(row.items())
            if value is not None
        )
        for row in rows
    )


def statement(target, query, now, snapshot, deletes):
    clauses = [f"LOAD INTO {target.name} FROM {'SNAPSHOT' if snapshot else 'CHANGES'} ({query})"]
    clauses.append(f"AS OF '{now}' ON DELETE {target.on_delete}")
    if target.keyed:
        usual = 2 if target.scd == 4 else target.scd
        listed = ", ".join(f"{n} TYPE {t}" for n, t in target.types.items() if t != usual)
        clauses.append(f"KEY (k) SCD TYPE {target.scd}" + (f" ({listed})" if listed else ""))
    if target.lookback is not None:
        clauses.append(f"WATERMARK s LOOKBACK {target.lookback}")
        clauses += ["DAYS"] * (target.sequence == "time")
    elif target.sequence:
        clauses.append("SEQUENCE BY s")
    clauses += ["DELETE LIMIT 100 PERCENT"] * snapshot + ["DELETE WHEN op = 'D'"] * deletes
    clauses += ["SURROGATE KEY sk"] * target.surrogate
    for x in target.lookups:
        clauses.append(f"LOOKUP {x.column} FROM {x.dimension.name} USING ({x.using})")
        clauses.append(f"{f'AS OF {x.as_of}' if x.as_of else ''} ON MISSING {x.on_missing}")
    return " ".join(clauses)


class Trial:
    """Builds one script, and what each of its result sets must be."""

    def __init__(self, pads):
        self.pads = pads  # With rows that no load selects, so that plans expect a large batch.
        self.script, self.expected, self.sources = [], [], {}
        self.now = START + timedelta(3)
        self.versions, self.last = Counter(), {}

    def expect(self, text, rows):
        self.script.append(text)
        self.expected.append((text, canonical(rows)))

    def query(self, target, batch, columns):
        rows = self.sources.setdefault(target.name, (target, []))[1]
        rows += [{"batch": len(self.script)} | row for row in batch]
        return f"SELECT {', '.join(columns)} FROM {target.name}_in WHERE batch = {len(self.script)}"

    def load(self, target, batch, snapshot=False, again=False):
        deletes = target.keyed and not snapshot
        columns = ["k", *["s"] * bool(target.sequence), *target.types, *["op"] * deletes]
        batch = [{name: row.get(name) for name in columns} for row in batch]
        text = statement(target, self.query(target, batch, columns), self.now, snapshot, deletes)
        try:
            copy.deepcopy(target).load(batch, self.now, snapshot)
        except LookupError:
            caught = f"BEGIN TRY {text} END TRY BEGIN CATCH SELECT 1 AS failed END CATCH"
            return self.expect(caught, [{"failed": 1}])
        before = canonical(target.rows()), canonical(target.history()), canonical(target.parked)
        counts = target.load(batch, self.now, snapshot)
        names = "inserted", "updated", "deleted", "unchanged", "parked", "dropped"
        self.expect(text, [dict(zip(names, counts, strict=True))])
        after = canonical(target.rows()), canonical(target.history()), canonical(target.parked)
        assert not again or before == after, "the model's own rerun changed something"
        self.check(target, columns=(*target.types, deletes and target.on_delete == "MARK"))
        for x in target.lookups:
            if x.on_missing == "INFER":
                self.check(x.dimension)

    def check(self, target, columns=None):
        self.expect(f"SELECT * FROM {target.name}", target.rows())
        if target.scd == 4:
            self.expect(f"SELECT * FROM {target.name}_history", target.history())
        if any(x.on_missing == "PARK" for x in target.lookups):
            self.expect(f"SELECT * FROM {target.name}_parked", target.parked)
        rows, known = self.last.get(target.name, (None, set()))
        now = canonical(target.rows()), known | set(columns or ())
        self.versions[target.name] += now != (rows, known)
        self.last[target.name] = now

    def truncate(self, target):
        self.script.append(f"TRUNCATE TABLE {target.name}")
        target.truncate()
        self.check(target)
        self.versions[target.name] += 1

    def source_tables(self):
        for name, (target, rows) in self.sources.items():
            types = {"batch": "int", "k": "varchar(5)", "op": "char(1)"}
            types["s"] = "datetime2" if target.sequence == "time" else "int"
            types |= {c: "datetime2" if c == "t" else "varchar(5)" for c in target.types}
            yield f"CREATE TABLE {name}_in ({', '.join(f'{c} {t}' for c, t in types.items())})"
            if self.pads:
                yield f"INSERT INTO {name}_in (batch) SELECT -1 FROM {MANY_ROWS}"
            for at in range(0, len(rows), 1000):
                values = (", ".join(literal(r.get(c)) for c in types) for r in rows[at : at + 1000])
                yield f"INSERT INTO {name}_in VALUES ({'), ('.join(values)})"

    def run(self, lake):
        path = lake.write("/trial.sql", ";\n".join([*self.source_tables(), *self.script]))
        printed = lake.run("run", path, "--format", "json").stdout
        results = [json.loads(text) for text in re.findall(r"\[[^\]]*\]", printed)]
        for rows, (text, expected) in zip(results, self.expected, strict=True):
            for row in rows:
                for name, value in row.items():
                    if isinstance(value, str) and value[:2].isdigit():
                        row[name] = datetime.fromisoformat(value)
            found = canonical(rows)
            extra, missing = sorted(found - expected, key=str), sorted(expected - found, key=str)
            assert not extra and not missing, f"{path}: {text}\ntarn:  {extra}\nmodel: {missing}"
        for name, most in self.versions.items():
            assert len(list(lake.table(name).glob("_delta_log/*0*.json"))) <= most, name


def random_target(rng, name, scd, sequence):
    choices = [0, 1, 3] + [2, 6] * (scd in (2, 6))
    usual = 2 if scd == 4 else scd
    mixes = rng.random() < 0.5
    types = {"a": usual, "b": rng.choice(choices) if mixes else usual}
    if mixes:
        types["c"] = rng.choice(choices)
    on_delete = rng.choice(["MARK", "MARK", "REMOVE", "REMOVE", "IGNORE"])
    return Target(
        name, types, scd, sequence=sequence, on_delete=on_delete, surrogate=rng.random() < 0.6
    )


def spelled(rng, number):
    return rng.choice(["k%02d"] * 6 + ["K%02d", "k%02d "]) % number


def random_row(rng, target, number, place=0):
    row = {"k": spelled(rng, number), "op": rng.choice("UUUD")}
    row["s"] = START + timedelta(place) if target.sequence == "time" else place
    # Few values, so that many changes repeat the one before.
    palette = random.Random(number).sample(VALUES, 2)
    return row | {name: rng.choice(palette + palette[:1]) for name in "abcd"}


def distinct(rows, sequence):
    """One row and one delete, at most, for each key and sequence."""
    return list({(fold(r["k"]), sequence and r["s"], r["op"]): r for r in rows}.values())


def random_changes(rng, target, count, places=range(8), keys=25):
    rows = [random_row(rng, target, rng.randrange(keys), rng.choice(places)) for _ in range(count)]
    return distinct(rows, target.sequence)


def with_repeats(rng, rows):
    rows = rows + [r | {"k": spelled(rng, int(r["k"][1:]))} for r in rows if rng.random() < 0.15]
    return rng.sample(rows, len(rows))


def pick(seed):
    rng = random.Random(seed)
    return rng, Trial(pads=rng.random() < 0.5), [2, 1, 4, 6, 3, 0][seed % 6]


@seeds(0, 1, 4)
def test_any_order_batching_and_repetition_gives_one_table(lake, seed):
    rng, trial, scd = pick(seed)
    whole = random_target(rng, "whole", scd, "time")
    parts = copy.deepcopy(whole)
    parts.name = "parts"
    changes = with_repeats(rng, random_changes(rng, whole, 150))
    trial.load(whole, changes)
    for i in range(4):
        trial.load(parts, changes[i::4] + rng.sample(changes, 15))
    trial.load(parts, changes, again=True)
    for rows in Target.rows, Target.history:
        a, b = (canonical(r | {"sk": None} for r in rows(t)) for t in (whole, parts))
        assert a == b
    trial.run(lake)


@seeds(3, 2, 5)
def test_late_changes_corrections_and_truncation(lake, seed):
    rng, trial, scd = pick(seed)
    target = random_target(rng, "t", scd, rng.choice(["time", "number", "number"]))
    target.lookback = rng.choice([None, None, 0, 3])
    for run in range(6):
        trial.now += timedelta(rng.choice([0, 1, 2]))
        if run == 4 and rng.random() < 0.5:
            trial.truncate(target)
        batch = with_repeats(rng, random_changes(rng, target, 50, range(run + 4)))
        trial.load(target, batch)
    trial.now += timedelta(1)
    trial.load(target, batch, again=True)
    trial.run(lake)


@seeds(0, 1, 2)
def test_snapshots_and_changes_with_no_sequence(lake, seed):
    rng, trial, scd = pick(seed)
    target = random_target(rng, "t", scd, None)
    for run in range(6):
        trial.now += timedelta(rng.choice([0, 1, 2]))
        if run == 2 and rng.random() < 0.5:
            target.types["d"] = rng.choice([2 if scd == 4 else scd, 1 if scd == 1 else 0])
        if run == 4 and rng.random() < 0.3:
            trial.truncate(target)
        snapshot = rng.random() < 0.5
        batch = random_changes(rng, target, 45 if snapshot else 25)
        batch = with_repeats(rng, [row for row in batch if not snapshot or row["op"] != "D"])
        trial.load(target, batch, snapshot)
    trial.now += timedelta(1)
    trial.load(target, batch, snapshot, again=True)
    trial.run(lake)


@seeds(0)
def test_a_column_is_added_to_a_feed(lake, seed):
    rng, trial, scd = pick(seed)
    target = random_target(rng, "t", scd, rng.choice(["time", "number"]))
    for run in range(4):
        trial.now += timedelta(1)
        if run == 2:
            target.types["d"] = rng.choice([2 if scd == 4 else scd, 1 if scd == 1 else 3])
        batch = random_changes(rng, target, 35, range(2 * run, 2 * run + 3))
        trial.load(target, batch)
    trial.load(target, batch, again=True)
    trial.run(lake)


def random_facts(rng, fact, run):
    rows = random_changes(rng, fact, 30, range(run, run + 4), keys=40)
    for row in rows:
        row |= {name: rng.choice([None, *[spelled(rng, rng.randrange(12))] * 9]) for name in "uvw"}
        row["t"] = rng.choice([None, *[START + timedelta(rng.randrange(12))] * 5])
    if not fact.sequence:
        rows = list({fold(row["k"]): row for row in rows}.values())
    return rows


@seeds(0, 1, 2)
def test_facts_find_their_members(lake, seed):
    rng, trial, scd = pick(seed)
    first = random_target(rng, "d1", scd, rng.choice(["time", None]))
    second = random_target(rng, "d2", rng.choice([1, 2]), "time")
    first.surrogate = second.surrogate = True
    keyed, fact_scd = seed % 3 > 0, rng.choice([1, 1, 2, 4])
    sequence = rng.choice(["time", "number", None])
    fact = Target("f", dict.fromkeys("uvwt", min(fact_scd, 2)), fact_scd if keyed else 1, keyed)
    fact.sequence, fact.lookback = sequence, rng.choice([0, 2]) if sequence else None
    fact.on_delete = rng.choice(["MARK", "REMOVE"])
    ways = ["UNKNOWN", "PARK", "PARK", "DROP"]
    way = rng.choice([*ways, "INFER", "INFER"])
    fact.lookups = [
        Lookup("u_sk", first, "u", "t", way),
        Lookup("v_sk", first, "v", None, way if way == "INFER" else rng.choice(ways)),
        Lookup("w_sk", second, "w", "t", rng.choice([*ways, *ways, "INFER", "INFER", "FAIL"])),
    ]
    batch = []
    for run in range(4):
        trial.now += timedelta(2)
        for dimension in first, second:
            trial.load(dimension, random_changes(rng, dimension, 12, keys=12))
        snapshot = keyed and not sequence and rng.random() < 0.5
        batch = random_facts(rng, fact, run) + rng.sample(batch, len(batch) // 2)
        if keyed:
            batch = distinct([r | {"op": "U"} if not sequence else r for r in batch], sequence)
        trial.load(fact, batch, snapshot)
    trial.load(fact, batch, snapshot, again=bool(keyed or sequence))
    trial.run(lake)
