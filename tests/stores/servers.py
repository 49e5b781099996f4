"""Azurite and MinIO on loopback, and the containers that tests keep lakes in.

with Azurite() as server:
    bucket = server.bucket()
    run(["tarn", "sql", ..., "--lake", f"{bucket.url}/lake"], env=bucket.environment())
    DeltaTable(f"{bucket.url}/lake/catalog/...", storage_options=bucket.storage_options)
"""

import base64
import http.client
import os
import shutil
import subprocess
import tempfile
import time
import uuid
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote, unquote_plus, urlencode
from xml.etree import ElementTree

from postgres import free_port
from stores.signing import Headers, sign_for_azure, sign_for_s3

PROGRAMS = Path(__file__).absolute().parents[2] / "build/clients"


def without_credentials(environment: dict[str, str]) -> dict[str, str]:
    """Whoever runs the tests may have real accounts."""
    kept = {
        name: value
        for name, value in environment.items()
        if not name.startswith(("AWS_", "AZURE_")) and not name.lower().endswith("_proxy")
    }
    return {**kept, "AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull}


@dataclass
class Reply:
    status: int
    headers: Headers
    body: bytes = b""


def exchange(port: int, method: str, target: str, headers: Headers, body: bytes = b"") -> Reply:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request(method, target, body or None, headers)
        reply = connection.getresponse()
        return Reply(reply.status, {k.lower(): v for k, v in reply.getheaders()}, reply.read())
    finally:
        connection.close()


class Server(ABC):
    kind: str  # "azure" or "s3"
    scheme: str
    root: str  # What comes before a container's name in a request's path.
    user: str
    secret: str

    def __init__(self) -> None:
        self.folder, self.port = Path(tempfile.mkdtemp(prefix=f"tarn-{self.kind}-")), free_port()
        command, settings = self.command()
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                command,
                env={"PATH": os.environ["PATH"], "HOME": str(self.folder), **settings},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @abstractmethod
    def command(self) -> tuple[list[str], dict[str, str]]: ...

    @abstractmethod
    def sign(self, method: str, target: str, headers: Headers) -> None: ...

    @abstractmethod
    def variables(self, endpoint: str) -> dict[str, str]: ...

    @abstractmethod
    def storage_options(self, endpoint: str) -> dict[str, str]: ...

    @abstractmethod
    def list_page(self, name: str, prefix: str, marker: str) -> tuple[list[str], str]: ...

    def request(
        self, method: str, target: str, body: bytes = b"", headers: Headers | None = None
    ) -> Reply:
        sent = {"host": f"127.0.0.1:{self.port}", "content-length": str(len(body))}
        sent |= headers or {}
        self.sign(method, target, sent)
        return exchange(self.port, method, target, sent, body)

    def bucket(self) -> "Bucket":
        """A new, empty one. The first call waits for the server to start."""
        name = f"b{uuid.uuid4().hex[:12]}"
        target = f"{self.root}/{name}" + ("?restype=container" if self.kind == "azure" else "")
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                if self.request("PUT", target).status < 300:
                    return Bucket(self, name, f"http://127.0.0.1:{self.port}")
            except ConnectionError:
                pass
            time.sleep(0.05)
        raise RuntimeError(f"{self.kind} does not serve:\n{(self.folder / 'log').read_text()}")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Azurite(Server):
    kind, scheme, user, root = "azure", "az", "tarntest", "/tarntest"
    secret = base64.b64encode(b"the account key of the tests, which is no secret").decode()

    def command(self) -> tuple[list[str], dict[str, str]]:
        program = PROGRAMS / "azurite/node_modules/.bin/azurite-blob"
        options = ["--silent", "--disableTelemetry", "--inMemoryPersistence"]
        options += ["--skipApiVersionCheck", "--blobHost", "127.0.0.1", "--blobPort"]
        accounts = {"AZURITE_ACCOUNTS": f"{self.user}:{self.secret}"}
        return [str(program), *options, str(self.port)], accounts

    def sign(self, method: str, target: str, headers: Headers) -> None:
        sign_for_azure(self.user, self.secret, method, target, headers)

    def variables(self, endpoint: str) -> dict[str, str]:
        account = f"AccountName={self.user};AccountKey={self.secret}"
        return {"AZURE_STORAGE_CONNECTION_STRING": f"{account};BlobEndpoint={endpoint}{self.root}"}

    def storage_options(self, endpoint: str) -> dict[str, str]:
        return {
            "azure_storage_account_name": self.user,
            "azure_storage_account_key": self.secret,
            "azure_storage_endpoint": endpoint + self.root,
            "allow_http": "true",
        }

    def list_page(self, name: str, prefix: str, marker: str) -> tuple[list[str], str]:
        query = {"restype": "container", "comp": "list", "prefix": prefix, "marker": marker}
        spelled = urlencode({k: v for k, v in query.items() if v}, quote_via=quote)
        page = ElementTree.fromstring(self.request("GET", f"{self.root}/{name}?{spelled}").body)
        names = page.findall("Blobs/Blob/Name")
        keys = [unquote(n.text or "") if n.get("Encoded") else n.text or "" for n in names]
        return keys, page.findtext("NextMarker") or ""


class Minio(Server):
    kind, scheme, root = "s3", "s3", ""
    user, secret, region = "tarntest", "the/secret+key0of0the0tests", "eu-north-1"

    def command(self) -> tuple[list[str], dict[str, str]]:
        settings = {
            "MINIO_ROOT_USER": self.user,
            "MINIO_ROOT_PASSWORD": self.secret,
            "MINIO_SITE_REGION": self.region,
            "MINIO_UPDATE": "off",
            "MINIO_CALLHOME_ENABLE": "off",
            "MINIO_BROWSER": "off",
            "MINIO_CI_CD": "on",  # Takes less memory.
        }
        options = ["--quiet", "--address", f"127.0.0.1:{self.port}"]
        return [str(PROGRAMS / "minio/bin/minio"), "server", *options, "data"], settings

    def sign(self, method: str, target: str, headers: Headers) -> None:
        sign_for_s3(self.user, self.secret, self.region, method, target, headers)

    def variables(self, endpoint: str) -> dict[str, str]:
        return {
            "AWS_ACCESS_KEY_ID": self.user,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_REGION": self.region,
            "AWS_ENDPOINT_URL": endpoint,
        }

    def storage_options(self, endpoint: str) -> dict[str, str]:
        return {**self.variables(endpoint), "AWS_ALLOW_HTTP": "true"}

    def list_page(self, name: str, prefix: str, marker: str) -> tuple[list[str], str]:
        query = {"list-type": "2", "encoding-type": "url", "prefix": prefix}
        query |= {"continuation-token": marker} if marker else {}
        reply = self.request("GET", f"/{name}?{urlencode(query, quote_via=quote)}")
        page = ElementTree.fromstring(reply.body)
        keys = [unquote_plus(key.text or "") for key in page.findall("{*}Contents/{*}Key")]
        return keys, page.findtext("{*}NextContinuationToken") or ""


SERVERS: dict[str, type[Azurite | Minio]] = {"azure": Azurite, "s3": Minio}


@dataclass(frozen=True)
class Bucket:
    """A bucket or container. Its own methods and delta-rs go straight to the server."""

    server: Server
    name: str
    endpoint: str  # Where tarn is sent.

    @property
    def url(self) -> str:
        return f"{self.server.scheme}://{self.name}"

    @property
    def variables(self) -> dict[str, str]:
        return self.server.variables(self.endpoint)

    @property
    def storage_options(self) -> dict[str, str]:
        return self.server.storage_options(f"http://127.0.0.1:{self.server.port}")

    def environment(self, base: dict[str, str] | None = None) -> dict[str, str]:
        """All of tarn's: `base` or this process's, with no credentials but this server's."""
        return {**without_credentials(base or dict(os.environ)), **self.variables}

    def through(self, endpoint: str) -> "Bucket":
        return replace(self, endpoint=endpoint)

    def target(self, key: str) -> str:
        return f"{self.server.root}/{self.name}/{quote(key)}"

    def put(self, key: str, content: str | bytes, headers: Headers | None = None) -> None:
        body = content.encode() if isinstance(content, str) else content
        kind = {"x-ms-blob-type": "BlockBlob"} if self.server.kind == "azure" else {}
        reply = self.server.request("PUT", self.target(key), body, kind | (headers or {}))
        assert reply.status < 300, reply

    def get(self, key: str) -> bytes | None:
        reply = self.server.request("GET", self.target(key))
        assert reply.status in (200, 404), reply
        return reply.body if reply.status == 200 else None

    def delete(self, key: str) -> None:
        reply = self.server.request("DELETE", self.target(key))
        assert reply.status in (202, 204, 404), reply

    def keys(self, prefix: str = "") -> list[str]:
        found, marker = self.server.list_page(self.name, prefix, "")
        while marker:
            more, marker = self.server.list_page(self.name, prefix, marker)
            found += more
        return sorted(found)
