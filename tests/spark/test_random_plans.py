"""Random queries over random layouts give on vertices what they give on one machine."""

import json
import os
import random

import pytest

from lake import Lake
from spark.random_plans import Query, fill

ROUNDS = int(os.environ.get("PLAN_ROUNDS", "1"))
QUERIES = 9
# Tiny tables get several vertices, and are then broadcast or else shuffled.
SIZINGS = {
    "broadcast": {"TARN_VERTEX_BYTES": "1"},
    "shuffle": {"TARN_VERTEX_BYTES": "1", "TARN_BROADCAST_BYTES": "0"},
    "mixed": {"TARN_VERTEX_BYTES": "1500", "TARN_BROADCAST_BYTES": "1500"},
}


@pytest.fixture(scope="module")
def tables(tarn, tmp_path_factory):
    lake = Lake(tarn, tmp_path_factory.mktemp("tables"))
    fill(lake, 1)
    return lake


def tsql_answers(lake, queries, *options):
    script = "".join(f"{query.text('')}SELECT 'end' AS marker;\n" for query in queries)
    stats = lake.folder / "stats.json"
    printed = lake.run("sql", script, "--format", "csv", "--stats", stats, *options).stdout
    answers = [sorted(text.split("\n")) for text in printed.split("marker\nend\n")[:-1]]
    return answers, json.loads(stats.read_text())


def usql_answers(lake, queries, *options):
    script = "".join(query.text(f"/out/{n}.csv") for n, query in enumerate(queries))
    lake.usql(script, *options)
    files = [lake.file(f"/out/{n}.csv") for n in range(len(queries))]
    record = json.loads((lake.folder / "stats.json").read_text())
    return [sorted(file.read_text().splitlines()) for file in files], record


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("sizing", SIZINGS)
@pytest.mark.parametrize("answers", [tsql_answers, usql_answers], ids=["tsql", "usql"])
def test_the_same_rows_and_totals(tables, stand_in, answers, sizing, seed):
    rng = random.Random(f"{answers.__name__} {sizing} {seed}")
    queries = [Query(rng, answers is tsql_answers) for _ in range(QUERIES)]
    options = f"--slots {2 + seed % 3} --threads {1 + seed % 2} --seed {seed}"
    tables.environment.update(stand_in, TARN_BROADCAST_BYTES="", TARN_SPARK_ARGS=options)
    tables.environment.update(SIZINGS[sizing])
    wanted, here = answers(tables, queries)
    found, there = answers(tables, queries, "--on", "spark")
    for query, expected, rows in zip(queries, wanted, found, strict=True):
        assert rows == expected, query.text("/out.csv")
    assert there["totals"] == here["totals"]
    assert any(wave["vertices"] > 1 for job in there["jobs"] for wave in job.get("waves", []))
