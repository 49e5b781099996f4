"""A process that stands still at any request, past the end of its lease, does no harm when it goes
on. Meanwhile others commit, drop, create again and vacuum away all that it has seen."""

import itertools
import time

import pytest
from bucket_trial import BucketTrial, await_next_second, is_probe, is_write

from stores.proxy import Gate, Proxy
from trial import FULL_SIZE, some
from trial_jobs import Job, sql, usql_table

VACUUM = ["vacuum", "--retain-hours", "0"]


def view_of(name, number):
    query = f"SELECT * FROM (VALUES ({number})) AS T(n)"
    return f"DROP VIEW IF EXISTS {name}; CREATE VIEW {name} AS {query};"


def output(text):
    return (
        f'OUTPUT (SELECT * FROM (VALUES ("{text}")) AS T(s)) TO "/out.csv" USING Outputters.Csv();'
    )


# A gets its checkpoint from the others, so that the vacuum frees the job's version of its log.
SETUP = [
    usql_table("A") + usql_table("B") + view_of("V", 1) + output("first"),
    sql(
        "INSERT INTO B VALUES (1, 1);"
        + "".join(f"INSERT INTO A VALUES ({n}, 0);" for n in range(6))
        + "DELETE FROM A WHERE n < 5"
    ),
]
OTHERS = [
    sql("""DROP TABLE IF EXISTS B; DROP TABLE IF EXISTS C; INSERT INTO A VALUES (20, 0);
    INSERT INTO A VALUES (21, 0); INSERT INTO A VALUES (22, 0)"""),
    VACUUM,
    usql_table("B") + "INSERT INTO B VALUES (23, 0);" + view_of("V", 3) + output("others"),
]
WRITE = (
    "INSERT INTO A VALUES (10, 0); INSERT INTO B VALUES (11, 0);" + view_of("V", 2) + output("job")
)
COMMANDS = {
    "write": WRITE,
    "drop": "DROP TABLE B; DROP VIEW V;",
    "create": usql_table("C") + "INSERT INTO C VALUES (12, 0);",
    "restore": ["restore", "A", "--version", "2"],
    "vacuum": VACUUM,
    "finish another's": sql("SELECT 1 AS n FROM sys.schemas"),
}
CHOSEN = itertools.product(("s3", "azure"), COMMANDS) if FULL_SIZE else [("s3", "write")]


def run_others(copy):
    for command in OTHERS:
        copy.succeed(command)


def view(copy):
    definition = copy.lake.get("/catalog/master/dbo/V@view.json").partition(b'"text"')[2]
    return copy.view(), definition.partition(b'"job"')[0]


def hold_from(proxy, place):
    """All later requests wait too, as the heartbeat of a process that stands still does."""
    gate, requests = Gate(), itertools.count()
    proxy.gates.append(gate)
    stop = lambda request: None if is_probe(request) or next(requests) < place else gate.stop()  # noqa: E731
    proxy.on(".*", "", stop, float("inf"))
    return gate


def outcomes(trial):
    """The lake after the others alone, after the job and then them, and the other way round."""
    first, requests = trial.rehearse()
    run_others(first)
    last = trial.copy()
    run_others(last)
    without = view(last)
    with Proxy(trial.bucket.server) as proxy:
        last.start(trial.job.command, proxy).communicate()
    return without, view(first), view(last), requests


@pytest.mark.parametrize(("kind", "name"), list(CHOSEN))
def test_a_pause_at_each_request(tarn, tmp_path, bucket, kind, name):
    trial = BucketTrial(tarn, tmp_path, bucket, Job(name, SETUP, COMMANDS[name], ["A", "B", "C"]))
    if name == "finish another's":
        crashed = trial.copy()
        assert crashed.crash(
            WRITE, lambda request: is_write(request) and "_delta_log" in request.path
        )
        trial.keep(crashed)
    without, job_first, job_last, requests = outcomes(trial)
    places = [place for place, request in enumerate(requests) if is_write(request)]
    if FULL_SIZE:  # Each request from the first that writes more than a lease or a lock.
        lasting = (
            place
            for place in places
            if "/_tarn/l" not in requests[place].path or "/log/" in requests[place].path
        )
        places = range(next(lasting), len(requests))
    else:
        places = [place for place in places if "/A/_delta_log/" in requests[place].path]
    doubts = 0
    for place in some(places, 1):
        copy = trial.copy()
        with Proxy(bucket.server) as proxy:
            gate = hold_from(proxy, place)
            copy.lake.environment["TARN_STORE_TIMEOUT"] = "600"
            job = copy.start(trial.job.command, proxy)
            while not gate.reached.wait(0.02) and job.poll() is None:
                pass
            await_next_second()
            for lapsed in copy.lake.names("/_tarn/leases/") + copy.lake.names("/_tarn/locks/"):
                copy.lake.delete(lapsed)
            run_others(copy)
            meanwhile = view(copy)
            gate.release()
            messages = job.communicate(timeout=300)[1]
        where = f"{place}: {requests[place].method} {requests[place].path}: {messages}"
        assert meanwhile in (without, job_first), where
        assert job.returncode in (0, 1), where
        if meanwhile != without:
            allowed = [job_first, job_last] if job_first == job_last else [job_first]
            assert not job.returncode or "may have committed" in messages, where
        else:
            allowed = [without] if job.returncode else [job_first, job_last]
        assert view(copy) in allowed, where
        doubts += "may have committed" in messages
        copy.succeed(["verify"])
        copy.succeed(VACUUM)
    print(f"\n{kind}, {name}: {len(some(places, 1))} pauses, {doubts} that could not tell")


@pytest.mark.parametrize("kind", ["s3"])
def test_a_lease_holds_a_vacuum_back_until_it_lapses(tarn, tmp_path, bucket):
    job = Job("insert", [sql("CREATE TABLE A (n int)")], sql("INSERT INTO A VALUES (1)"), ["A"])
    copy = BucketTrial(tarn, tmp_path, bucket, job).copy()
    copy.lake.environment["TARN_LEASE_SECONDS"] = "30"
    with Proxy(bucket.server) as proxy:
        written = proxy.hold("PUT", "/part-", after=True)
        insert = copy.start(job.command, proxy)
        written.wait()
        await_next_second()
        assert "running job" in copy.succeed(VACUUM).stderr
        [staged] = copy.data_files()
        # The lease says how long it lasts.
        [lease] = copy.lake.names("/_tarn/leases/")
        proxy.on("PUT", "/leases/", "busy", float("inf"))
        copy.lake.put(lease, copy.lake.get(lease).replace(b" 30 ", b" 1 "))
        while "orphan" not in copy.succeed(VACUUM).stdout:
            time.sleep(0.3)
        proxy.rules.clear()
        written.release()
        assert (insert.communicate(timeout=300)[1], insert.returncode)[1] == 0
    assert copy.lake.rows("SELECT n FROM A") == [(1,)]
    assert staged not in copy.data_files()
