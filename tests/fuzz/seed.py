"""Fills each fuzz target's corpus from the cases: python seed.py TARN CORPORA."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

CASES = Path(__file__).parents[1] / "cases"
TABLES = """
CREATE TABLE a (k int NOT NULL IDENTITY, s varchar(9) DEFAULT 'x', m money, t datetime2(3), z time,
    UNIQUE (k) NOT ENFORCED)
WITH (DISTRIBUTION = HASH(s), DELETION_VECTORS = ON, PARTITION (m RANGE RIGHT FOR VALUES (5)));
INSERT INTO a (m, t) VALUES (1, '2031-01-01'), (2, NULL), (3, NULL), (7, NULL);
DELETE FROM a WHERE m = 2;
"""
PARTITIONED = """
CREATE TABLE b (k long, d DateTime, x decimal?, INDEX i CLUSTERED (k DESC)
    PARTITIONED BY (d) DISTRIBUTED BY RANGE (k) INTO 2);
ALTER TABLE b ADD PARTITION (new DateTime(2031, 1, 1));
INSERT INTO b (k, x) PARTITION (new DateTime(2031, 1, 1)) VALUES (1, 1.5m), (2, null);
"""


def sections():
    for case in CASES.rglob("*.case"):
        for kind, body in re.findall(r"^--- (\w+).*\n((?:(?!--- ).*\n)*)", case.read_text(), re.M):
            if kind in ("usql", "tsql"):
                yield kind, body.encode()
            elif kind == "file":
                yield "text", bytes(8) + body.encode()


def logs(tarn):
    with tempfile.TemporaryDirectory() as lake:
        for dialect, script in ("tsql", TABLES), ("usql", PARTITIONED):
            command = [tarn, "run", "-", "--lake", lake, "--dialect", dialect]
            subprocess.run(command, input=script, text=True, check=True)
        for log in Path(lake).glob("catalog/*/*/*/_delta_log"):
            yield "delta", b"".join(commit.read_bytes() for commit in sorted(log.glob("*.json")))


if __name__ == "__main__":
    tarn, corpora = sys.argv[1:]
    for number, (target, content) in enumerate([*sections(), *logs(tarn)]):
        (Path(corpora) / target).mkdir(parents=True, exist_ok=True)
        (Path(corpora) / target / f"seed-{number}").write_bytes(content)
