"""A job that is killed at any request leaves the lake wholly before or wholly after it."""

import itertools

import pytest
from bucket_trial import BucketTrial, is_write

from trial import FULL_SIZE, some
from trial_jobs import JOBS, Job, sql

AGAIN = [
    sql("""CREATE TABLE A (n int); CREATE TABLE B (n int); INSERT INTO A VALUES (1);
    INSERT INTO B VALUES (2)"""),
    sql("CREATE VIEW V AS SELECT n FROM A"),
]
OF_BUCKETS = [
    Job(
        "DROP",
        AGAIN,
        sql("BEGIN TRAN; DROP VIEW V; DROP TABLE A; INSERT B VALUES (3); COMMIT"),
        ["A", "B", "V"],
    ),
    Job(
        "CREATE again",
        [*AGAIN, sql("DROP VIEW V; DROP TABLE A"), ["vacuum", "--retain-hours", "0"]],
        """CREATE TABLE A (m string, INDEX i CLUSTERED (m) DISTRIBUTED BY HASH (m));
        INSERT INTO A VALUES ("new"); CREATE VIEW V AS SELECT m FROM A;""",
        ["A", "B"],
    ),
    Job("RENAME", AGAIN, sql("RENAME OBJECT B TO C"), ["A", "B", "C"]),
]
ALL = {job.name: job for job in JOBS + OF_BUCKETS}
QUICK = [("s3", "U-SQL job"), ("azure", "DROP")]
CHOSEN = itertools.product(("s3", "azure"), ALL) if FULL_SIZE else QUICK


def at_write(place):
    writes = itertools.count()
    return lambda request: is_write(request) and next(writes) == place


@pytest.mark.parametrize(("kind", "name"), list(CHOSEN))
def test_a_crash_before_each_write(tarn, tmp_path, bucket, kind, name):
    """One at a request that only reads leaves what one at the next write does."""
    job = ALL[name]
    trial = BucketTrial(tarn, tmp_path, bucket, job)
    done, requests = trial.rehearse()
    before, after = trial.copy().view(), done.view()
    writes = [request.path for request in requests if is_write(request)]
    records = [place for place, path in enumerate(writes) if "/_tarn/log/0" in path]
    # A sample begins just after the commit point, where most is at stake.
    places = range(0 if FULL_SIZE else records[0] + 1, len(writes) - (0 if FULL_SIZE else 3))
    verdicts = []
    for place in some(places, 2):
        copy = trial.copy()
        copy.crash(job.command, at_write(place))
        view = copy.view()
        assert view in (before, after), writes[place]
        assert view == (after if place > records[0] else before), writes[place]
        if copy.lake.names("/catalog/"):
            copy.succeed(["verify"])
        if view == before or job.repeatable:
            copy.succeed(job.command)
            assert copy.view() == after, writes[place]
        assert not job.frees_files or copy.data_files() == done.data_files()
        verdicts.append(view == after)
    print(f"\n{kind}, {name}: {len(verdicts)} crashes, {sum(verdicts)} after the commit point")
