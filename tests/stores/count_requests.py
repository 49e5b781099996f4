"""Counts the requests of some jobs, and how many of them wait for one another.

python -m stores.count_requests TARN azure|s3 [-v]
"""

import math
import random
import sys
import tempfile
import time
from pathlib import Path

from stores.bucket_lake import BucketLake
from stores.proxy import Proxy
from stores.servers import SERVERS

LATENCY_SECONDS = 0.2  # Long enough that requests which are sent together overlap.
COPY = """@r = EXTRACT id int, day int, text string FROM "{}" USING Extractors.Csv();
    OUTPUT @r TO "/out/a.csv" USING Outputters.Csv();"""
TABLES = """CREATE TABLE small (id int, day int, text varchar(200));
    CREATE TABLE big (id int, day int, text varchar(200)) WITH (DISTRIBUTION = HASH(id),
        PARTITION (day RANGE RIGHT FOR VALUES (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)));
    CREATE TABLE many (id int, day int, text varchar(200))"""
JOBS = {
    "U-SQL: a small file to a small file": COPY.format("/small.csv"),
    "The same, replacing its output": COPY.format("/small.csv"),
    "INSERT of one row": "INSERT small VALUES (1, 1, 'a')",
    "SELECT of that row": "SELECT * FROM small WHERE id = 1",
    "COPY INTO of 64 MB, 12 partitions": "COPY INTO big FROM '/big.csv'",
    "SUM of one of its columns": "SELECT SUM(day) FROM big WHERE id > 5",
    "UPDATE of 1% of its rows": "UPDATE big SET text = 'x' WHERE id % 100 = 1",
    "COPY INTO of 200 files in 20 folders": "COPY INTO many FROM '/many/'",
    "U-SQL: those files to one": COPY.format("/many/{*}/{*}.csv"),
    "U-SQL: 64 MB to 64 MB": COPY.format("/big.csv"),
}


def put_inputs(lake):
    chance = random.Random(1)
    rows = (f"{i},{i % 12},{chance.randbytes(95).hex()}\n" for i in range(320_000))
    small = {f"/many/{i % 20}/{i}.csv": f"{i},1,a\n" for i in range(200)}
    lake.put_image({"/big.csv": "".join(rows), "/small.csv": "1,1,a\n", **small})


def longest_chain(spans):
    """The most requests of which each began after the one before had ended."""
    count, last_end = 0, 0.0
    for start, end in sorted(spans, key=lambda span: span[1]):
        if start >= last_end:
            count, last_end = count + 1, end
    return count


def measure(lake, script):
    """Leaves out the probe, which Azure and AWS themselves are spared."""
    spans = []

    def answer_late(request):
        if ".tarn-probe-" in request.path:
            return None
        start = time.monotonic()
        time.sleep(LATENCY_SECONDS)
        reply = proxy.forward(request)
        spans.append((start, time.monotonic(), request))
        return reply

    with Proxy(lake.bucket.server) as proxy:
        proxy.on(".*", "", answer_late, math.inf)
        command = ["run", lake.script(script)] if script.startswith("@") else ["sql", script]
        job = lake.start(*command, endpoint=proxy.endpoint)
        messages = job.communicate()[1]
        assert not job.returncode, messages
    return sorted(spans, key=lambda span: span[0])


def main(tarn, kind, *options):
    with SERVERS[kind]() as server, tempfile.TemporaryDirectory() as folder:
        lake = BucketLake(Path(tarn).absolute(), Path(folder), server.bucket())
        lake.environment["TMPDIR"] = folder
        put_inputs(lake)
        lake.run("sql", TABLES)
        print("| job | requests | in sequence |\n| --- | --- | --- |")
        for name, script in JOBS.items():
            spans = measure(lake, script)
            print(f"| {name} | {len(spans)} | {longest_chain([span[:2] for span in spans])} |")
            for start, _, request in spans if "-v" in options else []:
                target = request.target.replace(lake.prefix, "").split(lake.bucket.name)[-1]
                print(f"  {start - spans[0][0]:6.2f} {request.status} {request.method} {target}")


if __name__ == "__main__":
    main(*sys.argv[1:])
