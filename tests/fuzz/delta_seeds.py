"""Logs with the features that only other engines write."""

import json

TYPES = [
    "timestamp_ntz",
    "binary",
    "variant",
    "void",
    {"type": "udt", "sqlType": "string"},
    {"type": "array", "elementType": {"type": "struct", "fields": [{"name": "n", "type": "long"}]}},
    {"type": "map", "keyType": {"type": "struct", "fields": []}, "valueType": "decimal(9,2)"},
]
NOTES = {
    "delta.columnMapping.id": 1,
    "delta.columnMapping.physicalName": "c",
    "delta.typeChanges": [{"fromType": "integer", "toType": "decimal(12,2)"}],
    "__CHAR_VARCHAR_TYPE_STRING": "char(3)",
}
PATHS = ["a%20b", "../t/a", "file:///a", "/a", "abfss://c@a.dfs.core.windows.net/a"]


def foreign_logs():
    for number, kind in enumerate(TYPES):
        path = PATHS[number % len(PATHS)]
        fields = [{"name": "c", "type": kind, "metadata": NOTES}]
        properties = {"delta.enableInCommitTimestamps": "true", "delta.columnMapping.mode": "name"}
        vector = {"storageType": "pu"[number % 2], "pathOrInlineDv": path + "0" * 20}
        actions = {
            "commitInfo": {"inCommitTimestamp": 5},
            "protocol": {"minReaderVersion": 2, "minWriterVersion": 5},
            "metaData": {
                "schemaString": json.dumps({"fields": fields}),
                "partitionColumns": ["c"] * (number < 2),
                "configuration": properties,
            },
            "add": {
                "path": path,
                "partitionValues": {"c": "\\u0061" if number else "2024-01-02 03:04:05"},
                "stats_parsed": {"numRecords": 1, "minValues": {"c": 1.5}},
                "deletionVector": vector,
            },
            "domainMetadata": {"domain": "d", "removed": False},
            "sidecar": {"path": path} if number == 3 else None,
        }
        log = "".join(json.dumps({kind: body}) + "\n" for kind, body in actions.items())
        yield from (("delta", log.encode() + b"\n" * padding) for padding in range(3))
