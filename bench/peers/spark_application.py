"""For spark-submit. Runs each list of statements in a JSON file, and writes their times over it.

A list may start by copying a table's folder, which is not timed.
"""

import json
import os
import shutil
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession


def main(path: Path) -> None:
    session = SparkSession.builder.getOrCreate()
    times = []
    for run in json.loads(path.read_text()):
        if run["copy"]:
            shutil.copytree(*run["copy"])
        os.sync()
        start = time.perf_counter()
        for statement in run["statements"]:
            session.sql(statement)
        times.append(time.perf_counter() - start)
    path.write_text(json.dumps(times))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
