"""A proxy on loopback, between tarn and a test server, that records requests and spoils some.

with Proxy(bucket.server, seed=1, rate=0.1) as proxy:
    environment = bucket.through(proxy.endpoint).environment()
    proxy.on("PUT", "_tarn/log/", "lose")            # The next such reply is lost.
    gate = proxy.hold("PUT", "_delta_log/")          # gate.wait(); ...; gate.release()
"""

import contextlib
import random
import re
import socket
import ssl
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, quote, unquote, urlencode
from xml.sax.saxutils import escape

from stores.servers import Reply, Server, exchange
from stores.signing import Headers

# busy         503, and the server sees nothing.
# cut_request  The connection is cut halfway through the request, and the server sees nothing.
# lose         The server acts, and the connection is cut with no reply.
# fail_after   The server acts, and the reply is 500.
# cut_reply    The server acts, and the connection is cut halfway through the reply.
FAULTS = ("busy", "cut_request", "lose", "fail_after", "cut_reply")


@dataclass
class Request:
    method: str
    target: str  # As it was sent, with its query.
    headers: Headers
    body: bytes = b""  # Dropped once it is answered.
    fault: str = ""
    status: int = 0  # The server's, if it saw the request.
    bytes_up: int = 0
    bytes_down: int = 0
    connection: int = 0

    @property
    def path(self) -> str:
        return unquote(self.target.partition("?")[0])

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2], True))

    @property
    def is_listing(self) -> bool:
        return "list-type" in self.query or self.query.get("comp") == "list"


# One of FAULTS, or a function that may wait or change the request. That gives a fault, a reply of
# its own, or None to let the request pass.
Action = str | Callable[[Request], str | Reply | None]


@dataclass
class Rule:
    method: str  # Regular expressions: for all of the method,
    pattern: str  # and for any part of the decoded path and query.
    action: Action
    times: float
    skip: int
    fired: int = 0

    def takes(self, request: Request) -> bool:
        if self.fired >= self.times or not re.fullmatch(self.method, request.method):
            return False
        if not re.search(self.pattern, unquote(request.target)):
            return False
        self.skip -= 1
        self.fired += self.skip < 0
        return self.skip < 0


@dataclass
class Gate:
    """Where a request waits."""

    reached: threading.Event = field(default_factory=threading.Event)
    opened: threading.Event = field(default_factory=threading.Event)
    fault: str | None = None

    def wait(self, seconds: float = 60) -> None:
        assert self.reached.wait(seconds), "no such request came"

    def release(self, fault: str | None = None) -> None:
        self.fault = fault
        self.opened.set()

    def stop(self) -> str | None:
        self.reached.set()
        self.opened.wait()
        return self.fault


class Proxy:
    def __init__(
        self, server: Server, seed: int = 0, rate: float = 0, tls: ssl.SSLContext | None = None
    ) -> None:
        self.server, self.random = server, random.Random(seed)
        self.rate = rate  # The share of requests that meet one of `faults`.
        self.faults: tuple[str, ...] = FAULTS
        self.strip: set[str] = set()  # Headers that the server is not shown, such as "if-match".
        self.page_size = 0  # The most names in a page of a listing.
        self.hierarchical = False  # Whether Azurite is made to keep directories, as ADLS does.
        self.requests: list[Request] = []
        self.rules: list[Rule] = []
        self.gates: list[Gate] = []
        self.lock = threading.Lock()
        self.listener = Listener(self, tls)
        self.endpoint = f"http{'s' if tls else ''}://127.0.0.1:{self.listener.server_port}"
        threading.Thread(target=self.listener.serve_forever, args=(0.01,), daemon=True).start()

    def on(
        self, method: str, pattern: str, action: Action, times: float = 1, skip: int = 0
    ) -> Rule:
        """Acts on `times` matching requests, which may be math.inf, after `skip` have passed."""
        self.rules.append(rule := Rule(method, pattern, action, times, skip))
        return rule

    def hold(self, method: str, pattern: str, skip: int = 0, after: bool = False) -> Gate:
        """Stops one request before the server sees it, or `after`. Released, it goes on even if
        its sender is gone."""
        self.gates.append(gate := Gate())

        def hold_reply(request: Request) -> str | Reply:
            reply = self.forward(request)
            return "cut_request" if gate.stop() else reply

        self.on(method, pattern, hold_reply if after else lambda _: gate.stop(), skip=skip)
        return gate

    def delay(self, method: str, pattern: str, seconds: float, times: float = 1) -> Rule:
        def wait(_: Request) -> None:
            threading.Event().wait(seconds)

        return self.on(method, pattern, wait, times)

    def seen(self, method: str = ".*", pattern: str = "") -> list[Request]:
        return [
            request
            for request in self.requests
            if re.fullmatch(method, request.method) and re.search(pattern, unquote(request.target))
        ]

    def choose(self, request: Request) -> Action:
        with self.lock:
            self.requests.append(request)
            for rule in self.rules:
                if rule.takes(request):
                    return rule.action
            return self.random.choice(self.faults) if self.random.random() < self.rate else ""

    def forward(self, request: Request, sign: bool = False) -> Reply:
        """A request that is changed is signed anew. Any other keeps tarn's signature."""
        headers = {k: v for k, v in request.headers.items() if k not in self.strip}
        target = request.target
        if self.page_size and request.is_listing:
            name = "maxresults" if self.server.kind == "azure" else "max-keys"
            query = urlencode({**request.query, name: self.page_size}, quote_via=quote)
            target = f"{target.partition('?')[0]}?{query}"
        changed = (target, headers) != (request.target, request.headers)
        if sign or (changed and "authorization" in headers):
            self.server.sign(request.method, target, headers)
        refusal = self.keep_directories(request) if self.hierarchical else None
        reply = refusal or exchange(self.server.port, request.method, target, headers, request.body)
        request.status, request.bytes_down = reply.status, len(reply.body)
        return reply

    def keep_directories(self, request: Request) -> Reply | None:
        """A write makes its parents, which stay until they are empty and are deleted."""
        _, account, container, *steps = request.target.partition("?")[0].split("/")
        if steps and not steps[-1]:
            return error_reply(400, "InvalidUri")
        if request.method not in ("PUT", "DELETE"):
            return None
        if self.server.list_page(container, unquote("/".join(steps)) + "/", "")[0]:
            return error_reply(409, "DirectoryIsNotEmpty")
        marker = {"x-ms-blob-type": "BlockBlob", "x-ms-meta-hdi_isfolder": "true"}
        for depth in range(1, len(steps) if request.method == "PUT" else 0):
            parent = "/".join(["", account, container, *steps[:depth]])
            self.server.request("PUT", parent, b"", {**marker, "if-none-match": "*"})
        return None

    def close(self) -> None:
        for gate in self.gates:
            if not gate.opened.is_set():
                gate.release("cut_request")
        self.listener.shutdown()
        self.listener.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def error_reply(status: int, code: str, message: str = "", headers: Headers | None = None) -> Reply:
    body = f"<Error><Code>{code}</Code><Message>{escape(message)}</Message></Error>"
    return Reply(status, headers or {}, body.encode())


class Listener(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, proxy: Proxy, tls: ssl.SSLContext | None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.proxy = proxy
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)


class Handler(BaseHTTPRequestHandler):
    server: Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError, ssl.SSLError):  # tarn was killed, or gave up.
            super().handle()

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def relay(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, connection=self.client_address[1])
        action = self.server.proxy.choose(request)
        size = int(headers.get("content-length", 0))
        request.body = self.rfile.read(size // 2 if action == "cut_request" else size)
        request.bytes_up = len(request.body)
        if request.bytes_up < size:
            action = "cut_request"
        outcome = action(request) if callable(action) else action
        if isinstance(outcome, Reply):
            self.answer(outcome)
        else:
            request.fault = outcome or ""
            self.spoil(request)
        request.body = b""

    def spoil(self, request: Request) -> None:
        assert request.fault in ("", *FAULTS), request.fault
        if request.fault == "busy":
            return self.answer(error_reply(503, "SlowDown"))
        if request.fault == "cut_request":
            return self.cut()
        reply = self.server.proxy.forward(request)
        if request.fault == "lose":
            return self.cut()
        if request.fault == "fail_after":
            return self.answer(error_reply(500, "InternalError"))
        return self.answer(reply, whole=request.fault != "cut_reply")

    def answer(self, reply: Reply, whole: bool = True) -> None:
        dropped = ("connection", "keep-alive", "transfer-encoding")
        headers = {k: v for k, v in reply.headers.items() if k not in dropped}
        body = b"" if self.command == "HEAD" else reply.body
        if self.command != "HEAD":
            headers["content-length"] = str(len(body))
        lines = [f"HTTP/1.1 {reply.status} -", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        head = "\r\n".join(lines).encode("latin-1")
        if whole:
            self.wfile.write(head + body)
        else:
            self.wfile.write(head + body[: len(body) // 2] if body else head[: len(head) // 2])
            self.close_connection = True

    def cut(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay
