"""Credentials that reach only some of a bucket, and outputs that their store refuses."""

import math
import re
import threading

import pytest

from stores.bucket_lake import BucketLake
from stores.proxy import error_reply
from trial_jobs import usql_table

on_s3 = pytest.mark.parametrize("kind", ["s3"])
on_azure = pytest.mark.parametrize("kind", ["azure"])

JOB = """INSERT INTO T VALUES (1, 1);
    OUTPUT (SELECT * FROM (VALUES (7)) AS V(n)) TO "/out/in/a.csv" USING Outputters.Csv();"""
INSERT = "INSERT T VALUES (2, 2)"


def deny(_):
    return error_reply(403, "AccessDenied")


@pytest.fixture
def lake(tarn, tmp_path, bucket, proxy):
    made = BucketLake(tarn, tmp_path, bucket)
    made.usql(usql_table("T"))
    return made


def assert_refused_and_not_held_up(lake, words, *options):
    message = lake.usql_error(JOB, *options)
    assert words in message and "may have committed" not in message, message
    assert lake.rows(f"{INSERT}; SELECT n FROM T") == [(2,)]


def test_rights_below_a_prefix_are_enough(tarn, tmp_path, bucket, proxy):
    lake = BucketLake(tarn, tmp_path, bucket)
    allowed = re.compile(f"{lake.prefix}/|team/exports/")

    def judge(request):
        key = request.query.get("prefix", request.path.partition(f"/{bucket.name}/")[2])
        return None if allowed.match(key) or "delete" in request.query else deny(request)

    proxy.on(".*", "", judge, math.inf)
    lake.usql(usql_table("T") + JOB, "--mount", f"/out={bucket.url}/team/exports")
    assert bucket.get("team/exports/in/a.csv") == b"7\r\n"
    for command in (["history", "T"], ["vacuum"], ["verify"]):
        lake.run(*command)


def test_an_output_that_may_not_be_written_fails_before_the_commit(lake, proxy):
    proxy.on("PUT|POST", "/out/", deny, math.inf)
    assert_refused_and_not_held_up(lake, "AccessDenied")
    assert lake.names("/out/") == lake.names("/_tarn/staging/") == []


@on_azure
def test_so_does_one_over_a_leased_blob_or_an_append_blob(lake, bucket):
    target = bucket.target(f"{lake.prefix}/out/in/a.csv")
    lake.put("/out/in/a.csv", "old")
    lease = {"x-ms-lease-action": "acquire", "x-ms-lease-duration": "-1"}
    assert bucket.server.request("PUT", f"{target}?comp=lease", b"", lease).status == 201
    assert_refused_and_not_held_up(lake, "it is leased")
    bucket.put("logs/in/a.csv", "", {"x-ms-blob-type": "AppendBlob"})
    assert "not a block blob" in lake.usql_error(JOB, "--mount", f"/out={bucket.url}/logs")


@on_azure
def test_an_empty_directory_is_in_an_outputs_way(lake, bucket, proxy):
    key, directory = f"{lake.prefix}/out/in/a.csv", {"x-ms-meta-hdi_isfolder": "true"}
    bucket.put(key, "", directory)
    assert_refused_and_not_held_up(lake, "it is a folder")
    # One that is made after the commit point stays, as a file would.
    bucket.delete(key)
    proxy.on("PUT", "/T/_delta_log/", lambda _: bucket.put(key, "", directory))
    assert "is left as it is" in lake.run("run", lake.script(JOB)).stderr
    assert sorted(lake.rows("SELECT n FROM T")) == [(1,), (2,)]


@on_s3
def test_so_does_one_in_a_store_that_ignores_conditions(lake, bucket, proxy):
    lake.environment["TARN_LAKE"] = str(lake.path)
    lake.usql(usql_table("T"))
    proxy.strip = {"if-none-match"}
    assert_refused_and_not_held_up(lake, "ignores the condition", "--mount", f"/out={bucket.url}")


@on_s3
def test_an_output_that_is_refused_too_late_can_be_given_up(lake, proxy):
    lake.environment["TARN_LEASE_SECONDS"] = "1"
    proxy.on("PUT", "/out/", deny, math.inf)
    assert "may have committed" in lake.usql_error(JOB)
    message = lake.run("sql", INSERT, status=1).stderr
    lake.delete(re.findall('by removing "(.+)"', message)[0])
    assert sorted(lake.rows(f"{INSERT}; SELECT n FROM T")) == [(1,), (2,)]


@on_s3
def test_an_output_is_not_taken_for_delivered_where_its_bucket_is_missing(lake, bucket, proxy):
    lake.environment["TARN_LAKE"] = str(lake.path)
    lake.usql(usql_table("T"))
    proxy.on("PUT", "/in/a.csv", deny)
    assert "may have committed" in lake.usql_error(JOB, "--mount", f"/out={bucket.url}")
    proxy.on(".*", "", lambda _: error_reply(404, "NoSuchBucket"), math.inf)
    assert lake.rows("SELECT n FROM T") == []
    proxy.rules.clear()
    assert (lake.rows("SELECT n FROM T"), bucket.get("in/a.csv")) == ([(1,)], b"7\r\n")


@on_s3
def test_a_writer_waits_for_a_job_whose_output_it_may_not_write(lake, proxy):
    gate, refusals = proxy.hold("PUT", "/out/in/a.csv"), threading.Semaphore(0)
    job = lake.start("run", lake.script(JOB), endpoint=proxy.endpoint)
    gate.wait()
    proxy.on("PUT", "/out/", lambda request: refusals.release() or deny(request), math.inf)
    writer = lake.start("sql", INSERT, endpoint=proxy.endpoint)
    # Once for its snapshot, and once for its commit. Then it only looks at the head.
    assert refusals.acquire(timeout=30) and refusals.acquire(timeout=30)
    looking = proxy.hold("GET", "/_tarn/log/head", skip=2)
    looking.wait(10)
    gate.release()
    looking.release()
    for process in (job, writer):
        messages = process.communicate(timeout=60)[1]
        assert not process.returncode, messages
    assert sorted(lake.rows("SELECT n FROM T")) == [(1,), (2,)]
    assert lake.get("/out/in/a.csv") == b"7\r\n"
