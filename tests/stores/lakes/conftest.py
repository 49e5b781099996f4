import pytest

from stores.bucket_lake import BucketLake


@pytest.fixture
def lake(tarn, tmp_path, bucket):
    made = BucketLake(tarn, tmp_path, bucket)
    made.environment["TMPDIR"] = str(tmp_path)  # For the cache.
    return made
