"""Signs requests to the test servers, apart from tarn's own code."""

import base64
import hashlib
import hmac
import time
from email.utils import formatdate
from urllib.parse import parse_qsl, quote, urlencode

Headers = dict[str, str]  # With names in lower case.
AZURE_VERSION = "2021-12-02"


def mac(key: bytes, text: str) -> bytes:
    return hmac.digest(key, text.encode(), "sha256")


def azure_mac(key: str, lines: list[str]) -> str:
    return base64.b64encode(mac(base64.b64decode(key), "\n".join(lines))).decode()


def sign_for_azure(account: str, key: str, method: str, target: str, headers: Headers) -> None:
    headers.setdefault("x-ms-version", AZURE_VERSION)
    headers["x-ms-date"] = formatdate(usegmt=True)
    path, _, query = target.partition("?")
    standard = """content-encoding content-language content-length content-md5 content-type date
        if-modified-since if-match if-none-match if-unmodified-since range"""
    values = [headers.get(name, "") for name in standard.split()]
    lines = [method, *("" if value == "0" else value for value in values)]
    lines += [f"{name}:{headers[name]}" for name in sorted(headers) if name.startswith("x-ms-")]
    lines += [f"/{account}{path}"]
    lines += [f"{name}:{value}" for name, value in sorted(parse_qsl(query, True))]
    headers["authorization"] = f"SharedKey {account}:{azure_mac(key, lines)}"


def container_sas(account: str, key: str, container: str, permissions: str) -> str:
    expiry = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 86400))
    lines = [permissions, "", expiry, f"/blob/{account}/{container}", "", "", "", AZURE_VERSION]
    signature = azure_mac(key, [*lines, "c", *[""] * 7])
    fields = {"sv": AZURE_VERSION, "sr": "c", "sp": permissions, "se": expiry, "sig": signature}
    return urlencode(fields)


def sign_for_s3(
    user: str, secret: str, region: str, method: str, target: str, headers: Headers
) -> None:
    now = headers["x-amz-date"] = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    payload = headers.setdefault("x-amz-content-sha256", "UNSIGNED-PAYLOAD")
    path, _, query = target.partition("?")
    names = sorted(name for name in headers if name == "host" or name.startswith("x-amz-"))
    lines = [method, path, urlencode(sorted(parse_qsl(query, True)), quote_via=quote)]
    lines += [*(f"{name}:{headers[name]}" for name in names), "", ";".join(names), payload]
    scope = f"{now[:8]}/{region}/s3/aws4_request"
    key = f"AWS4{secret}".encode()
    for step in scope.split("/"):
        key = mac(key, step)
    digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()
    signature = mac(key, f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{digest}").hex()
    headers["authorization"] = (
        f"AWS4-HMAC-SHA256 Credential={user}/{scope},"
        f"SignedHeaders={';'.join(names)},Signature={signature}"
    )
