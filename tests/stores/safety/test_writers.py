"""The writers of tests/system/safety, on a lake in a bucket, and with requests that go wrong."""

import itertools

import pytest

import test_concurrency as races
from stores.bucket_lake import BucketLake
from stores.proxy import Proxy
from trial import FULL_SIZE

RACES = {
    "one table": lambda lake: races.test_one_table(lake, "OFF"),
    "deletion vectors": lambda lake: races.test_one_table(lake, "ON"),
    "server": races.test_one_table_through_a_server,
    "several tables": races.test_several_tables,
    "U-SQL": races.test_usql_jobs_run_again_by_themselves,
    "delta-rs": races.test_delta_rs_is_one_of_the_writers,
}
QUICK = [("s3", "several tables", 0.03), ("azure", "delta-rs", 0)]
CHOSEN = itertools.product(("s3", "azure"), RACES, (0, 0.05)) if FULL_SIZE else QUICK


@pytest.mark.parametrize(("kind", "name", "rate"), list(CHOSEN))
def test_writers_lose_nothing(tarn, tmp_path, bucket, monkeypatch, name, rate):
    monkeypatch.setattr(races, "ROUNDS", 8 if FULL_SIZE else 2)
    monkeypatch.setattr(races, "FULL_SIZE", False)
    with Proxy(bucket.server, seed=1, rate=rate) as proxy:
        RACES[name](BucketLake(tarn, tmp_path, bucket.through(proxy.endpoint) if rate else bucket))
        spoiled = sum(bool(request.fault) for request in proxy.requests)
    assert bool(spoiled) == bool(rate)
    print(f"{spoiled} of {len(proxy.requests)} requests were spoiled")
