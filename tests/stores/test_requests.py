"""What src/objects promises, on both servers, with and without faults."""

import base64
import math
import random
import signal
import time
from email.utils import formatdate
from functools import partial
from urllib.parse import urlsplit

import pytest

from stores.proxy import FAULTS, error_reply
from stores.servers import Reply, exchange

MIB = 1 << 20
BIG = random.Random(1).randbytes(5 * MIB + 17)
azure = pytest.mark.parametrize("kind", ["azure"])
s3 = pytest.mark.parametrize("kind", ["s3"])


def open_uploads(bucket):
    return bucket.server.request("GET", f"/{bucket.name}?uploads=").body.count(b"<UploadId>")


def test_keys_stay_text_through_small_pages(tool, bucket, proxy):
    names = ["a b+c", "%41%", "<&>\"'", "é日本😀", "q?x=1#y", "[*];=,@:", "tab\there", "~$!()"]
    keys = sorted(f"in &/{name}" for name in [*names, "sub/x", "sub/y", "sub-z"])
    for key in keys:
        tool("put", key, "-", input=key.encode())
    bucket.put("in &x", "")
    assert bucket.keys("in &/") == keys
    proxy.page_size = 2
    listed = tool.blobs("walk", "in &/")
    assert list(listed) == keys and len(proxy.seen("GET")) >= 6
    assert list(tool.blobs("list", "in &/s")) == ["in &/sub-z", "in &/sub/"]
    assert tool.blobs("stat", keys[0]) == {keys[0]: listed[keys[0]]}
    tool("copy", "in &/q?x=1#y", "é +", "-")
    assert bucket.get("é +") == b"in &/q?x=1#y"
    assert (tool("any", "in &/"), tool("any", "out/")) == (b"1", b"0")
    tool("delete-all", *keys, "never there")
    assert bucket.keys() == ["in &x", "é +"]
    assert "such a name" in tool("put", "a/../b", "-", status=1)


def test_folder_markers_are_folders(tool, bucket, kind):
    for folder in ("t", "t/empty", "t/full"):
        if kind == "azure":
            bucket.put(folder, "", {"x-ms-meta-hdi_isfolder": "true"})
        else:
            bucket.put(f"{folder}/", "")
    bucket.put("t/full/x", "x", {"x-ms-meta-etag": "m", "x-ms-meta-name": "b"})
    assert list(tool.blobs("list", "t/")) == ["t/empty/", "t/full/"]
    assert tool.blobs("stat", "t/full") == {}
    tool("delete-all", *tool.blobs("walk", "t/"), "t/")
    assert bucket.keys() == []


@azure
def test_directories_of_a_hierarchical_namespace(tool, bucket, proxy):
    proxy.hierarchical = True
    for key in ("t/a/b/x", "t/a.txt", "t/c/y"):
        tool("put", key, "absent")
    listed = list(tool.blobs("walk", "t/"))
    assert listed == ["t/a.txt", "t/a/", "t/a/b/", "t/a/b/x", "t/c/", "t/c/y"]
    tool("delete-all", *listed[:-1], "t/", "none/")
    assert bucket.keys() == ["t", "t/c", "t/c/y"]


def test_ranges(tool, bucket):
    bucket.put("ten", "0123456789")
    bucket.put("empty", "")
    assert tool("range", "ten", 2, 3) == b"10 234"
    assert tool("range", "ten", 8, 100) == b"10 89"
    assert tool("range", "ten", 10, 5) == b"10 "
    assert tool("range", "empty", 0, 5) == tool("range", "none", 0, 5) == b"0 "


def test_conditions(tool, bucket):
    first = tool("put", "k", "absent", input=b"1").decode()
    assert first and not tool("put", "k", "absent", input=b"2")
    second = tool("put", "k", first, input=b"3").decode()
    assert second and not tool("put", "k", first, input=b"4")
    tool("delete", "k", first)
    assert bucket.get("k") == b"3"
    tool("delete", "k", second)
    assert not tool("put", "k", second, input=b"5")
    assert bucket.keys() == []


@pytest.mark.parametrize("header", ["If-None-Match", "If-Match"])
def test_an_ignored_condition_is_found_out(tool, bucket, proxy, header):
    bucket.put("k", "theirs")
    proxy.strip = {header.lower()}
    assert f"ignores the condition {header}" in tool("put", "k", "absent", input=b"x", status=1)
    assert bucket.keys() == ["k"] and bucket.get("k") == b"theirs"


def test_a_store_that_drops_metadata_is_found_out(tool, proxy):
    proxy.strip = {"x-ms-meta-tarnwrite", "x-amz-meta-tarnwrite"}
    assert "does not give back an object's metadata" in tool("put", "k", "absent", status=1)


def test_a_condition_that_only_uploads_ignore(tool, bucket, proxy):
    bucket.put("from", BIG[: 2 * MIB])

    def strip(request):
        request.headers.pop("if-none-match", None)
        return proxy.forward(request, sign=True)

    proxy.on("PUT|POST", r"comp=blocklist|\?uploadId=", strip, math.inf)
    assert "on an upload in parts" in tool("copy", "from", "to", "absent", status=1)
    assert bucket.keys() == ["from"]


@pytest.mark.parametrize("fault", ["lose", "fail_after"])
def test_a_lost_reply_is_resolved_by_reading_back(tool, bucket, proxy, fault):
    proxy.on("PUT", "/k$", fault)
    etag = tool("put", "k", "absent", input=b"1").decode()
    assert etag == tool.blobs("stat", "k")["k"][2]
    proxy.on("PUT", "/k$", fault)
    tool.environment["TARN_STORE_ATTEMPTS"] = "1"
    assert tool("put", "k", etag, input=b"2")
    assert bucket.get("k") == b"2"


def test_a_rivals_equal_bytes_are_not_ours(tool, bucket, proxy):
    proxy.on("PUT", "/k$", lambda _: bucket.put("k", "same") or "cut_request")
    assert not tool("put", "k", "absent", input=b"same")


def test_every_fault_of_every_request(tool, bucket, proxy):
    """Each distinct request fails once, in turn with each kind of fault."""
    met = set()

    def spoil(request):
        name = request.method, request.target, request.headers.get("range")
        if name in met or "uploads" in request.query:
            return None
        met.add(name)
        return FAULTS[len(met) % len(FAULTS)]

    proxy.on(".*", "", spoil, math.inf)
    tool("upload", "big", input=BIG)
    assert tool("read", "big") == BIG
    assert tool("copy", "big", "new", "-") and tool("copy", "big", "guarded", "absent")
    assert bucket.get("new") == bucket.get("guarded") == BIG
    assert list(tool.blobs("walk", "")) == ["big", "guarded", "new"]
    assert {request.fault for request in proxy.requests} == {"", *FAULTS}


@pytest.mark.parametrize("strip", [set(), {"if-match"}])
def test_a_read_is_pinned(tool, bucket, proxy, strip):
    bucket.put("k", "old")
    proxy.strip = strip
    proxy.on("GET", "/k", lambda _: bucket.put("k", "new"))
    assert "replaced while it was being read" in tool("read", "k", status=1)
    proxy.on("GET", "/k", lambda _: bucket.delete("k"))
    assert "removed while it was being read" in tool("read", "k", status=1)


@pytest.mark.parametrize("size", [0, MIB + 1])
def test_a_copy_honours_its_condition(tool, bucket, proxy, size):
    bucket.put("from", BIG[:size])
    proxy.on("PUT|POST", r"/to($|\?comp=blocklist|\?uploadId=)", lambda _: bucket.put("to", "x"))
    assert not tool("copy", "from", "to", "absent")
    assert bucket.get("to") == b"x"
    etag = tool("copy", "from", "to", tool.blobs("stat", "to")["to"][2]).decode()
    assert bucket.get("to") == BIG[:size] and etag == tool.blobs("stat", "to")["to"][2]
    bucket.put("to", "y")
    assert tool("copy", "from", "to", "-") and bucket.get("to") == BIG[:size]
    assert 'no "none"' in tool("copy", "none", "to", "-", status=1)


def copy_from_url(bucket, request):
    """Azurite lacks it. As in the service, only the source's URL authorizes its reading."""
    headers = dict(request.headers)
    source = urlsplit(headers.pop("x-ms-copy-source"))
    wanted = {"if-match": headers.pop("x-ms-source-if-match")}
    if "blockid" in request.query:
        wanted["range"] = headers.pop("x-ms-source-range")
        assert len(base64.b64decode(request.query["blockid"])) <= 64
    read = exchange(bucket.server.port, "GET", f"{source.path}?{source.query}", wanted)
    if read.status > 299:
        return read
    kept = {k: v for k, v in headers.items() if k.startswith(("x-ms-", "if-"))}
    return bucket.server.request("PUT", request.target, read.body, kept)


def test_a_large_copy_stays_in_the_service(tool, bucket, proxy, kind):
    content = BIG * 7
    bucket.put("from", content)
    proxy.on("PUT", r"/to\?.*comp=block$", partial(copy_from_url, bucket), math.inf)
    assert tool("copy", "from", "to", "absent")
    assert bucket.get("to") == content
    assert sum(request.bytes_up + request.bytes_down for request in proxy.requests) < 20000


@azure
def test_a_file_of_the_data_lake_api_is_replaced_whole(tool, bucket, proxy):
    bucket.put("from", content := BIG[: MIB + 1])
    bucket.put("to", "old")
    etag = tool.blobs("stat", "to")["to"][2]
    refusal = error_reply(409, "BlobOperationNotSupported")
    proxy.on("PUT", r"/to\?.*comp=block", lambda _: refusal, math.inf)
    proxy.on("PUT", "/to$", partial(copy_from_url, bucket), math.inf)
    assert tool("copy", "from", "to", etag) and bucket.get("to") == content
    assert proxy.seen("PUT", "/to$")[0].headers["if-match"] == etag


@pytest.mark.parametrize(
    ("kind", "status", "code"),
    [("azure", 500, "CannotVerifyCopySource"), ("s3", 400, "InvalidRequest")],
)
def test_a_copy_that_the_service_refuses_passes_through_this_machine(
    tool, bucket, proxy, status, code
):
    def refuse(request):
        if "/whole?" in request.target and bucket.server.kind == "azure":
            return error_reply(409, "BlobArchived")
        copies = any(name.endswith("-copy-source") for name in request.headers)
        return error_reply(status, code) if copies else None

    bucket.put("from", content := BIG[: MIB + 1])
    proxy.on("PUT", "", refuse, math.inf)
    for key, condition in [("plain", "-"), ("parts", "absent"), ("whole", "absent")]:
        assert tool("copy", "from", key, condition) and bucket.get(key) == content


@s3
def test_late_errors_and_conflicts(tool, bucket, proxy):
    bucket.put("from", BIG[: 2 * MIB])
    conflict = error_reply(409, "ConditionalRequestConflict")
    rules = [
        proxy.on("PUT", "/whole$", lambda _: error_reply(200, "InternalError")),
        proxy.on("PUT", "/whole$", lambda _: Reply(200, {}, b"  ")),
        proxy.on("POST", r"/parts\?uploadId", lambda _: error_reply(200, "InternalError")),
        proxy.on("POST", r"/parts\?uploadId", lambda _: conflict),
        proxy.on("PUT", "/small$", lambda _: conflict),
    ]
    assert tool("copy", "from", "whole", "-") and tool("copy", "from", "parts", "absent")
    assert tool("put", "small", "absent")
    assert all(rule.fired for rule in rules) and len(proxy.seen("POST", r"/parts\?uploads")) == 2
    assert bucket.get("whole") == bucket.get("parts") == BIG[: 2 * MIB]
    tool("abandon", "left", input=b"x")
    assert open_uploads(bucket) == 0 and bucket.get("left") is None


@s3
def test_a_batch_that_partly_fails(tool, proxy):
    body = b"<DeleteResult><Error><Key>b</Key><Code>AccessDenied</Code></Error></DeleteResult>"
    proxy.on("POST", "delete", lambda _: Reply(200, {}, body))
    proxy.on("DELETE", "/b$", lambda _: error_reply(403, "AccessDenied"))
    assert '/b": HTTP 403 AccessDenied' in tool("delete-all", "a", "b", status=1)


@azure
@pytest.mark.parametrize("end", ["success", "failed"])
def test_a_copy_that_goes_on_after_its_reply(tool, bucket, proxy, end):
    def saying(status):
        def answer(request):
            reply = proxy.forward(request)
            reply.headers["x-ms-copy-status"] = status
            return reply

        return answer

    bucket.put("from", "x")
    proxy.on("PUT|HEAD", "/to", saying("pending"), 2)
    last = proxy.on("HEAD", "/to", saying(end))
    tool("copy", "from", "to", "-", status=int(end == "failed"))
    assert last.fired and bucket.get("to") == (b"x" if end == "success" else None)


@s3
def test_retries_wait_and_end(tool, bucket, proxy):
    times = []

    def busy(_):
        times.append(time.monotonic())
        return error_reply(
            503, "SlowDown", "Reduce it.", {"retry-after": str(int(len(times) == 1))}
        )

    proxy.on("GET", "", busy, math.inf)
    tool.environment["TARN_STORE_ATTEMPTS"] = "3"
    message = tool("get", "k", status=1)
    assert f'cannot read "{bucket.url}/k": HTTP 503 SlowDown: Reduce it (3 attempts)' in message
    assert len(times) == 3 and times[1] - times[0] >= 1
    assert len({request.connection for request in proxy.requests}) == 1


@s3
def test_a_stalled_request_is_sent_again(tool, bucket, proxy):
    bucket.put("k", "x")
    proxy.hold("GET", "/k")
    tool.environment["TARN_STORE_TIMEOUT"] = "1"
    assert tool("get", "k") == b"x"


@s3
def test_an_interrupt_ends_a_wait_and_the_upload_is_abandoned(tool, bucket, proxy):
    tool.environment["TARN_STORE_TIMEOUT"] = "1000"
    gate = proxy.hold("PUT", "partNumber")
    process = tool.start("upload", "k")
    process.stdin.write(b"x")
    process.stdin.close()
    gate.wait()
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 1 and b"interrupted" in process.stderr.read()
    assert open_uploads(bucket) == 0


@s3
def test_a_wrong_clock_is_corrected(tool, proxy):
    tomorrow = time.time() + 86400
    date = {"date": formatdate(tomorrow, usegmt=True)}
    proxy.on("GET", "", lambda _: error_reply(403, "RequestTimeTooSkewed", "", date))
    tool("get", "k")
    assert proxy.requests[1].headers["x-amz-date"][:8] == time.strftime(
        "%Y%m%d", time.gmtime(tomorrow)
    )


def test_a_missing_container_is_no_empty_one(tool):
    tool.url += "x"
    for operation in ("get", "walk"):
        assert "does not create buckets or containers" in tool(operation, "k", status=1)
