"""What LOAD INTO must do, in the plainest terms: keep every change, and rebuild a key from them.

A source row is a dict. Its key is "k", its sequence "s", and it is a delete if "op" is "D".
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

Row = dict[str, Any]
COUNTS = ("inserted", "updated", "deleted", "unchanged", "parked", "dropped")


def fold(key: Any) -> Any:
    return key.rstrip().lower() if isinstance(key, str) else key


@dataclass
class Lookup:
    column: str
    dimension: "Target"
    using: str
    as_of: str | None
    on_missing: str

    def inputs(self, row: Row) -> tuple[Any, Any]:
        return row[self.using], row[self.as_of] if self.as_of else None

    def find(self, row: Row) -> int | None:
        key, time = self.inputs(row)
        if key is None:
            return -9
        versions = self.dimension.keys[fold(key)].rows
        if time is not None:
            started = [v for v in versions if (v.get("valid_from") or time) <= time]
            versions = started or versions[:1]
        return versions[-1]["sk"] if versions else None


@dataclass
class Change:
    order: Any
    deletes: bool
    time: datetime
    values: Row
    version: Row | None = None  # The row that it opened.


@dataclass
class Key:
    changes: list[Change] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    history: list[Row] = field(default_factory=list)
    freed: list[int] = field(default_factory=list)

    def is_inferred(self) -> bool:
        return any(row.get("is_inferred") for row in self.rows)

    def is_live(self) -> bool:
        last = self.rows[-1] if self.rows else {"is_inferred": True}
        return not (last.get("is_inferred") or last.get("valid_to") or last.get("deleted_at"))

    def shown(self) -> list[Row]:
        return [
            {name: value for name, value in row.items() if name != "s" and value is not None}
            for row in [*self.rows, {}, *self.history]
        ]


@dataclass
class Target:
    name: str
    types: dict[str, int]  # Of the columns that are neither key nor sequence.
    scd: int = 1
    keyed: bool = True
    sequence: str | None = None  # "time" or "number".
    lookback: int | None = None  # In days or units. None is no watermark.
    on_delete: str = "MARK"
    surrogate: bool = False
    lookups: list[Lookup] = field(default_factory=list)

    keys: defaultdict[Any, Key] = field(default_factory=lambda: defaultdict(Key))
    appended: list[Row] = field(default_factory=list)
    parked: list[Row] = field(default_factory=list)
    watermark: Any = None
    last_number: int = 0
    runs: int = 0

    def rows(self) -> list[Row]:
        fixed = [
            {"sk": number, "is_inferred": False} | self.current_flag()
            for number in (-1, -9)
            if self.surrogate and self.runs
        ]
        return fixed + self.appended + [row for key in self.keys.values() for row in key.rows]

    def history(self) -> list[Row]:
        return [row for key in self.keys.values() for row in key.history]

    def current_flag(self) -> Row:
        return {"is_current": True} if self.scd in (2, 6) else {}

    def truncate(self) -> None:
        for key in self.keys.values():
            self.free(key, key.rows or key.history[:1])
            key.changes, key.rows, key.history = [], [], []
        self.appended, self.parked, self.watermark, self.runs = [], [], None, 0

    def free(self, key: Key, rows: list[Row]) -> None:
        key.freed[:0] = [row["sk"] for row in rows if self.surrogate]

    def take_number(self, key: Key) -> int:
        if key.freed:
            return key.freed.pop(0)
        self.last_number += 1
        return self.last_number

    def load(self, source: list[Row], now: datetime, snapshot: bool = False) -> tuple[int, ...]:
        self.runs += 1
        counts: Counter[str] = Counter()
        batch = self.read(source, now)
        if self.on_delete == "IGNORE":
            batch = [row for row in batch if row.get("op") != "D"]
        if self.keyed:
            self.load_keys(self.collapse(batch), now, snapshot, counts)
        else:
            self.append(batch, counts)
        counts["parked"] = len(self.parked)
        return tuple(counts[name] for name in COUNTS)

    def read(self, source: list[Row], now: datetime) -> list[Row]:
        if self.lookback is None:
            return source
        is_time = self.sequence == "time"
        seen = []
        if self.watermark is not None:
            start = self.watermark - (timedelta(self.lookback) if is_time else self.lookback)
            source, seen = [row for row in source if row["s"] >= start], [self.watermark]
        seen += [row["s"] for row in source if not is_time or row["s"] <= now]
        self.watermark = max(seen, default=None)
        return source

    def stored(self, row: Row) -> Row:
        return {name: value for name, value in row.items() if name in ("k", "s", *self.types)}

    def admit(self, rows: list[Row], counts: Counter[str]) -> list[Row]:
        """Parks and drops the rows that miss a member, and infers members for the others."""
        loaded, self.parked = [], []
        for row in rows:
            misses = {
                lookup.on_missing
                for lookup in self.lookups
                if row.get("op") != "D" and lookup.find(row) is None
            }
            if "FAIL" in misses:
                raise LookupError
            if "DROP" in misses:
                counts["dropped"] += 1
            elif "PARK" in misses:
                self.parked.append(self.stored(row))
            else:
                loaded.append(row)
        missing = {
            (fold(row[lookup.using]), row[lookup.using], lookup.dimension.name): lookup.dimension
            for lookup in self.lookups
            for row in loaded
            if lookup.on_missing == "INFER" and row.get("op") != "D" and lookup.find(row) is None
        }
        for (_, spelling, _), dimension in sorted(missing.items()):
            dimension.infer(spelling)
        return loaded

    def infer(self, spelling: Any) -> None:
        key = self.keys[fold(spelling)]
        if not key.rows:
            number = key.history[0]["sk"] if key.history else self.take_number(key)
            key.rows = [{"k": spelling, "sk": number, "is_inferred": True} | self.current_flag()]

    def append(self, batch: list[Row], counts: Counter[str]) -> None:
        seen = [self.stored(row) for row in self.appended + self.parked if self.sequence]
        unseen = []
        for row in map(self.stored, batch):
            if row in seen:
                seen.remove(row)
                counts["unchanged"] += 1
            else:
                unseen.append(row)
        for row in self.admit(self.parked + unseen, counts):
            self.appended.append(row | {x.column: x.find(row) or -1 for x in self.lookups})
            counts["inserted"] += 1

    @staticmethod
    def collapse(batch: list[Row]) -> dict[Any, Row]:
        rows = sorted(batch, key=lambda row: row["k"], reverse=True)
        return {(fold(row["k"]), row.get("s"), row.get("op") == "D"): row for row in rows}

    def load_keys(
        self, batch: dict[Any, Row], now: datetime, snapshot: bool, counts: Counter[str]
    ) -> None:
        waiting = {} if snapshot else self.collapse(self.parked)
        if not self.sequence:
            waiting = {at: row for at, row in waiting.items() if (*at[:2], True) not in batch}
        incoming = defaultdict(list)
        for row in self.admit(list((waiting | batch).values()), counts):
            incoming[fold(row["k"])].append(row)
        if snapshot and self.on_delete != "IGNORE":
            for name, key in self.keys.items():
                if key.is_live() and (name, None, False) not in batch:
                    incoming[name].append({"k": name, "op": "D"})
        for name, rows in sorted(incoming.items()):
            key = self.keys[name]
            was_live, before = key.is_live(), key.shown()
            self.learn(key, rows, now)
            self.rebuild(key)
            if was_live != key.is_live():
                counts["deleted" if was_live else "inserted"] += 1
            else:
                counts["unchanged" if key.shown() == before else "updated"] += 1

    def learn(self, key: Key, rows: list[Row], now: datetime) -> None:
        old = list(key.changes)
        if not self.sequence and len(rows) == 2 and not key.is_live():
            # A row with its delete, read again.
            [values] = [self.stored(row) for row in rows if row.get("op") != "D"]
            last = next((change.values for change in reversed(old) if not change.deletes), {})
            scd = {"k": self.scd, **self.types}
            if all(
                name in last and (last[name] == v or not scd[name]) for name, v in values.items()
            ):
                rows = [row for row in rows if row.get("op") == "D"]
        for row in rows:
            at = row["s"] if self.sequence else self.runs, row.get("op") == "D"
            values = self.stored(row)
            later = [change for change in old if (change.order, change.deletes) >= at]
            if later and (later[0].order, later[0].deletes) == at:
                later[0].values = values | {"k": min(values["k"], later[0].values["k"])}
            else:
                time = row["s"] if self.sequence == "time" else later[0].time if later else now
                key.changes.append(Change(*at, time, values))
        key.changes.sort(key=lambda change: (change.order, change.deletes))

    def versions(self, changes: list[Change]) -> list[tuple[list[Change], Change | None]]:
        """Each version's changes, and the one that closed it."""
        tracked = [name for name, scd in self.types.items() if scd in (2, 6)]
        found: list[tuple[list[Change], Change | None]] = []
        for change in changes:
            held = found[-1][0] if found and not found[-1][1] else []
            opens = (
                change.deletes
                or not held
                or (change.version and any(other.version for other in held))
                or any(
                    name in change.values and value != change.values[name]
                    for name in tracked
                    for value in values_of(held, name)
                )
            )
            if not opens:
                held.append(change)
                continue
            if held:
                found[-1] = held, change
            if not change.deletes:
                found.append(([change], None))
        return found

    def common(self, changes: list[Change]) -> Row:
        """What every row of the key shows."""
        row = {}
        for name, scd in {"k": min(self.scd, 1), "s": 1, **self.types}.items():
            values = values_of(changes, name) or [None]
            row[name] = values[-1 if scd else 0]
            if scd == 3:
                others = [value for value in values if value != values[-1]]
                row["previous_" + name] = others[-1] if others else None
            if scd == 6:
                row["current_" + name] = values[-1]
        return row

    def version_rows(self, changes: list[Change]) -> list[tuple[Row, Row | None]]:
        """Each version as a row, with the row that it was before."""
        rows: list[tuple[Row, Row | None]] = []
        for held, end in self.versions(changes):
            row = self.common(changes) | {"s": held[0].values.get("s")}
            row |= {"valid_from": held[0].time, "valid_to": end and end.time, "is_current": not end}
            for name, scd in self.types.items():
                if scd in (2, 6):
                    row[name] = (values_of(held, name) or [None])[0]
                if scd == 6:
                    row["previous_" + name] = rows[-1][0][name] if rows else None
            rows.append((row, next((c.version for c in held if c.version), None)))
            for change in held:
                change.version = row if change is held[0] else None
        return rows

    def rebuild(self, key: Key) -> None:
        changes = key.changes
        removes = [i for i, c in enumerate(changes) if c.deletes and self.on_delete == "REMOVE"]
        if removes and self.scd != 4:
            changes = changes[removes[-1] + 1 :]
        versions = self.version_rows(changes) if self.scd in (2, 4, 6) else []
        rows = versions if self.scd in (2, 6) else self.single_row(key, changes)
        if key.is_inferred():
            if rows:
                rows[0] = rows[0][0], key.rows[0]
            else:
                rows = [(key.rows[0], key.rows[0])]
        if self.scd != 4:
            self.free(key, [old for old in key.rows if not any(old is was for _, was in rows)])
        number = None
        if self.scd == 4 and self.surrogate and (versions or rows):
            known = key.rows + key.history
            number = known[0]["sk"] if known else self.take_number(key)
        for row, was in rows:
            if self.surrogate and row is not was:
                row["sk"] = number or (was["sk"] if was else self.take_number(key))
                row["is_inferred"] = False
        key.rows = [self.look_up(*pair) for pair in rows]
        if self.scd == 4:
            key.history = [self.look_up(*pair) | {"sk": number} for pair in versions]

    def single_row(self, key: Key, changes: list[Change]) -> list[tuple[Row, Row | None]]:
        places = [i for i, change in enumerate(changes) if not change.deletes]
        if not places:
            return []
        after = changes[places[-1] + 1 :]
        if after and self.on_delete == "REMOVE":
            return []
        row = self.common(changes) | {"deleted_at": after[0].time if after else None}
        return [(row, key.rows[0] if key.rows else None)]

    def look_up(self, row: Row, was: Row | None) -> Row:
        for lookup in self.lookups:
            keeps = was and was[lookup.column] != -1 and lookup.inputs(was) == lookup.inputs(row)
            row[lookup.column] = was[lookup.column] if was and keeps else lookup.find(row) or -1
        return row


def values_of(changes: list[Change], name: str) -> list[Any]:
    return [c.values[name] for c in changes if not c.deletes and name in c.values]
