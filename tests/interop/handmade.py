"""Writes a Delta log by hand, for the features that delta-rs does not write."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder

Json = dict[str, Any]
WRITER_ONLY = {"inCommitTimestamp", "domainMetadata", "clustering", "rowTracking"}


def field(name: str, kind: str | Json, notes: Json | None = None) -> Json:
    return {"name": name, "type": kind, "nullable": True, "metadata": notes or {}}


def struct(*fields: Json) -> Json:
    return {"type": "struct", "fields": list(fields)}


def array(element: str | Json) -> Json:
    return {"type": "array", "elementType": element, "containsNull": True}


def protocol(*features: str) -> Json:
    for_readers = [feature for feature in features if feature not in WRITER_ONLY]
    versions = {"minReaderVersion": 3, "minWriterVersion": 7}
    return {"protocol": {**versions, "readerFeatures": for_readers, "writerFeatures": features}}


def metadata(*fields: Json, by: tuple[str, ...] = (), properties: Json | None = None) -> Json:
    body = {
        "id": "5fba94ed-9794-4965-ba6e-6ee3c0d22af9",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps(struct(*fields)),
        "partitionColumns": by,
        "configuration": properties or {},
    }
    return {"metaData": body}


def add(table: Path, name: str, rows: pa.Table, body: Json | None = None, **options: Any) -> Json:
    """Writes a data file, and gives its action. `options` are pyarrow's."""
    (table / name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(rows, table / name, **options)
    facts = {"path": name, "size": (table / name).stat().st_size, "modificationTime": 1}
    stats = json.dumps({"numRecords": len(rows)})
    return {
        "add": facts | {"partitionValues": {}, "dataChange": True, "stats": stats} | (body or {})
    }


def write_lines(table: Path, name: str, *actions: Json) -> None:
    (table / "_delta_log").mkdir(parents=True, exist_ok=True)
    (table / "_delta_log" / name).write_text("".join(json.dumps(a) + "\n" for a in actions))


def commit(table: Path, version: int, *actions: Json) -> None:
    write_lines(table, f"{version:020}.json", *actions)


def actions_of(table: Path, kind: str) -> list[Json]:
    """The bodies of one kind in all commits, oldest first."""
    commits = sorted((table / "_delta_log").glob("[0-9]" * 20 + ".json"))
    actions = [json.loads(line) for file in commits for line in file.read_text().splitlines()]
    return [action[kind] for action in actions if kind in action]


def query(table: Path, text: str = "SELECT * FROM t") -> pa.Table:
    """As delta-rs answers it, with the one of its readers that knows most features."""
    return pa.table(QueryBuilder().register("t", DeltaTable(table)).execute(text).read_all())
