"""A lake in a bucket or a container, driven through the tarn program as a user would."""

import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lake import Lake
from stores.servers import Bucket


class BucketLake(Lake):
    """Each has a prefix of its own in the bucket."""

    def __init__(self, tarn: Path, folder: Path, bucket: Bucket) -> None:
        self.prefix = f"lake-{uuid.uuid4().hex[:8]}"
        (folder / self.prefix).mkdir()
        super().__init__(tarn, folder / self.prefix)
        self.bucket, self.url = bucket, f"{bucket.url}/{self.prefix}"
        self.storage_options = bucket.storage_options
        self.environment = {**bucket.environment(self.environment), "TARN_LAKE": self.url}

    def location(self, name: str, database: str = "master", schema: str = "dbo") -> str:
        return f"{self.url}/catalog/{database}/{schema}/{name}"

    def put(self, name: str, content: str | bytes) -> None:
        self.bucket.put(self.prefix + name, content)

    def get(self, name: str) -> bytes | None:
        return self.bucket.get(self.prefix + name)

    def delete(self, name: str) -> None:
        self.bucket.delete(self.prefix + name)

    def names(self, start: str = "/") -> list[str]:
        """Paths in the lake, such as "/in/a.csv". A killed process may leave a probe."""
        keys = self.bucket.keys(self.prefix + start)
        return [key.removeprefix(self.prefix) for key in keys if ".tarn-probe-" not in key]

    def image(self) -> dict[str, bytes]:
        return {name: self.get(name) or b"" for name in self.names()}

    def put_image(self, image: dict[str, bytes]) -> None:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.put, image, image.values()))

    def start(self, *arguments: str | Path, endpoint: str) -> subprocess.Popen[str]:
        """Starts a command that goes through a proxy."""
        return subprocess.Popen(
            [self.tarn, *arguments],
            env=self.environment | self.bucket.through(endpoint).variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
