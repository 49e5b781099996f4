"""Each kind of credential, through the program. The proxy plays Microsoft Entra ID."""

import base64
import json
import math
import ssl
import subprocess
from urllib.parse import parse_qsl, unquote

import pytest

from stores.proxy import Proxy, error_reply
from stores.servers import Reply, without_credentials
from stores.signing import container_sas

COPY = """@r = EXTRACT a int FROM "/in.csv" USING Extractors.Csv();
    OUTPUT @r TO "/out.csv" USING Outputters.Csv();"""
SECRET = "hush~hush+9/x"
azure = pytest.mark.parametrize("kind", ["azure"])
s3 = pytest.mark.parametrize("kind", ["s3"])


class User:
    """Has only the credentials that each call gives."""

    def __init__(self, lake, bucket):
        self.lake, self.bucket, self.url = lake, bucket, f"{bucket.url}/lake"
        bucket.put("lake/in.csv", "1\n")

    def run(self, variables, status, *options):
        given = {name: str(value) for name, value in variables.items()}
        self.lake.environment = without_credentials(self.lake.environment) | given
        script = self.lake.script(COPY)
        return self.lake.run("run", script, "--lake", self.url, *options, status=status).stderr

    def copies(self, *options, **variables):
        self.bucket.delete("lake/out.csv")
        self.run(variables, 0, *options)
        assert self.bucket.get("lake/out.csv").strip() == b"1"

    def fails(self, status=1, *options, **variables):
        message = self.run(variables, status, *options)
        assert "hush" not in message and self.bucket.server.secret not in message
        return message

    def file(self, name, text):
        (self.lake.folder / name).write_text(text)
        return self.lake.folder / name


@pytest.fixture
def user(lake, bucket):
    return User(lake, bucket)


def account(bucket, **more):
    endpoint = bucket.endpoint + bucket.server.root
    return {"AZURE_STORAGE_ACCOUNT": "tarntest", "AZURE_STORAGE_SERVICE_ENDPOINT": endpoint, **more}


def sas(bucket, permissions):
    return container_sas(bucket.server.user, bucket.server.secret, bucket.name, permissions)


@azure
def test_account_key(user, bucket):
    user.url = f"abfss://{bucket.name}@tarntest.dfs.core.windows.net/lake"
    user.copies(**account(bucket, AZURE_STORAGE_KEY=bucket.server.secret))
    wrong = base64.b64encode(b"another").decode()
    assert "HTTP 403" in user.fails(**account(bucket, AZURE_STORAGE_KEY=wrong))
    assert "not Base64" in user.fails(2, **account(bucket, AZURE_STORAGE_KEY=SECRET))


@azure
def test_shared_access_signature(user, bucket):
    place = f"BlobEndpoint={bucket.endpoint}/tarntest"
    string = f"{place};SharedAccessSignature={sas(bucket, 'rcwdl')}"
    user.copies(AZURE_STORAGE_CONNECTION_STRING=string)
    message = user.fails(**account(bucket, AZURE_STORAGE_SAS_TOKEN=f"?{sas(bucket, 'rl')}"))
    assert "HTTP 403" in message and "rcwdl" in message and "sig=" not in message


def play_entra(proxy, lifetime=3600):
    """Gives the forms that were posted. Azurite sees a Shared Key in place of the latest token."""
    forms = []

    def issue(request):
        forms.append(dict(parse_qsl(request.body.decode())))
        token = {"access_token": f"hush{len(forms)}", "expires_in": lifetime}
        return Reply(200, {}, json.dumps(token).encode())

    def admit(request):
        if request.headers.pop("authorization") != f"Bearer hush{len(forms)}":
            return error_reply(401, "InvalidAuthenticationInfo")
        request.headers.pop("x-ms-copy-source-authorization", None)
        return proxy.forward(request, sign=True)

    proxy.on("POST", "^/the-tenant/oauth2/v2.0/token$", issue, math.inf)
    proxy.on(".*", "^/tarntest/", admit, math.inf)
    return forms


def principal(bucket, **more):
    names = {"AZURE_TENANT_ID": "the-tenant", "AZURE_CLIENT_ID": "the-app"}
    return account(bucket, **names, AZURE_AUTHORITY_HOST=bucket.endpoint) | more


@azure
def test_service_principal(user, bucket, proxy):
    forms = play_entra(proxy)
    asked = {"grant_type": "client_credentials", "client_id": "the-app"}
    asked["scope"] = "https://storage.azure.com/.default"
    user.copies(**principal(bucket, AZURE_CLIENT_SECRET=SECRET))
    assert forms == [{**asked, "client_secret": SECRET}]
    user.copies(**principal(bucket, AZURE_FEDERATED_TOKEN_FILE=user.file("token", "a.b.c\n")))
    asked["client_assertion_type"] = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
    assert forms[1:] == [{**asked, "client_assertion": "a.b.c"}]


@azure
@pytest.mark.parametrize("lifetime, refusals, tokens", [(3600, 0, 1), (0, 0, 2), (3600, 1, 2)])
def test_a_token_is_renewed_when_it_ends_or_is_refused(
    tool, bucket, proxy, lifetime, refusals, tokens
):
    bucket.put("k", "x")
    proxy.on("GET", "/k", lambda _: error_reply(401, "InvalidAuthenticationInfo"), refusals)
    forms = play_entra(proxy, lifetime)
    tool.use(**principal(bucket, AZURE_CLIENT_SECRET=SECRET))
    assert tool("read", "k") == b"x" and len(forms) == tokens


@azure
def test_a_reply_that_repeats_a_secret(user, bucket, proxy):
    refusal = {"error": "invalid_client", "error_description": f"AADSTS7000215: {SECRET}\r\nTrace"}
    proxy.on("POST", "token", lambda _: Reply(401, {}, json.dumps(refusal).encode()), math.inf)
    message = user.fails(**principal(bucket, AZURE_CLIENT_SECRET=SECRET))
    assert "HTTP 401 invalid_client: AADSTS7000215: ***" in message
    proxy.on(
        ".*", "", lambda r: error_reply(400, "Bad", f"{r.target} {unquote(r.target)}"), math.inf
    )
    assert "sig=***" in user.fails(**account(bucket, AZURE_STORAGE_SAS_TOKEN="sp=r&sig=hush%2B"))


@azure
def test_credentials_stay_with_their_account(tool, bucket):
    """The operation `url` sends nothing."""
    tool.url = "abfss://box@other.dfs.core.windows.net"
    assert 'no credentials for the storage account "other"' in tool("url", status=2)
    tool.use(AZURE_STORAGE_SAS_TOKEN="sig=x")
    assert "no credentials" in tool("url", status=2)
    tool.use(AZURE_STORAGE_CONNECTION_STRING="AccountName=other;SharedAccessSignature=sig=x")
    assert tool("url").decode() == tool.url
    tool.url = "abfss://box@other.dfs.core.chinacloudapi.cn"
    assert "no credentials" in tool("url", status=2)
    settings = principal(bucket, AZURE_CLIENT_SECRET=SECRET)
    tool.use(**settings)
    tool.url = "abfss://box@tarntest.dfs.core.windows.net.invalid"
    assert "not a host of Azure Storage" in tool("url", status=2)
    tool.url = bucket.url
    for name in ("AZURE_AUTHORITY_HOST", "AZURE_STORAGE_SERVICE_ENDPOINT"):
        tool.use(**{**settings, name: "http://plain.invalid"})
        assert "must be an https:// URL" in tool("url", status=2)


def keys_of(server):
    return f"aws_access_key_id = {server.user}\naws_secret_access_key = {server.secret}\n"


@s3
def test_profiles(user, bucket):
    config = f"""# The region is wrong, and the server says so.
[default]
endpoint_url = {bucket.endpoint}
[profile etl]
region = us-west-2
services = ours
[services ours]
s3 =
  endpoint_url = {bucket.endpoint}
[profile browser]
sso_session = company
[profile loop]
role_arn = arn:aws:iam::1:role/r
source_profile = loop
"""
    credentials = "[default]\naws_access_key_id=nobody\naws_secret_access_key=hush\n[etl]\r\n"
    files = {
        "AWS_CONFIG_FILE": user.file("config", config),
        "AWS_SHARED_CREDENTIALS_FILE": user.file("keys", credentials + keys_of(bucket.server)),
    }
    user.copies(**files, AWS_PROFILE="etl")
    assert "HTTP 403 InvalidAccessKeyId" in user.fails(**files)
    files["AWS_ENDPOINT_URL"] = bucket.endpoint
    assert "Did you mean 'etl'?" in user.fails(2, **files, AWS_PROFILE="etll")
    assert "export-credentials" in user.fails(3, **files, AWS_PROFILE="browser")
    assert "no source_profile that leads" in user.fails(2, **files, AWS_PROFILE="loop")
    assert "no credentials for S3" in user.fails(2, AWS_ENDPOINT_URL=bucket.endpoint)


@s3
def test_credential_process(user, bucket, proxy):
    keys = {"AccessKeyId": bucket.server.user, "SecretAccessKey": bucket.server.secret}
    printed = user.file(
        "printed", json.dumps({"Version": 1, "Expiration": "2200-01-01T00:00:00Z", **keys})
    )
    runs = user.file("runs", "")
    config = user.file("config", f"[default]\ncredential_process = echo >>{runs} && cat {printed}")
    settings = {"AWS_CONFIG_FILE": config, "AWS_ENDPOINT_URL_S3": bucket.endpoint}
    proxy.on("PUT", "out.csv", lambda _: error_reply(400, "ExpiredToken"))
    user.copies(**settings)
    assert runs.read_text() == "\n\n"
    printed.write_text(SECRET)
    assert "did not print a JSON object" in user.fails(**settings)
    user.file("config", "[default]\ncredential_process = echo hush; exit 7")
    assert "ended with status 7" in user.fails(**settings)


@s3
def test_roles(user, bucket, proxy):
    """MinIO grants a role for keys. It lacks an identity provider, so its grant is given again."""
    grants, forms = [], []

    def grant(request):
        forms.append(dict(parse_qsl(request.body.decode())))
        grants.append(grants[0] if grants else proxy.forward(request))
        return grants[0]

    proxy.on("POST", "^/$", grant, math.inf)
    role = "arn:aws:iam::123456789012:role/etl"
    config = f"[default]\nrole_arn={role}\nsource_profile=me\nexternal_id=e\n[profile me]\n"
    settings = {"AWS_ENDPOINT_URL": bucket.endpoint, "AWS_REGION": bucket.server.region}
    user.copies(**settings, AWS_CONFIG_FILE=user.file("config", config + keys_of(bucket.server)))
    token = user.file("token", "a.b.c")
    user.copies(**settings, AWS_ROLE_ARN=role, AWS_WEB_IDENTITY_TOKEN_FILE=token)
    asked = {"Version": "2011-06-15", "RoleArn": role, "RoleSessionName": "tarn"}
    assert forms == [
        {**asked, "Action": "AssumeRole", "ExternalId": "e"},
        {**asked, "Action": "AssumeRoleWithWebIdentity", "WebIdentityToken": "a.b.c"},
    ]
    assert all("x-amz-security-token" in r.headers for r in proxy.seen(pattern=bucket.name))

    def granted(name):
        return grants[0].body.decode().split(f"<{name}>")[1].split("<")[0]

    settings["AWS_ACCESS_KEY_ID"] = granted("AccessKeyId")
    settings["AWS_SECRET_ACCESS_KEY"] = granted("SecretAccessKey")
    user.copies(**settings, AWS_SESSION_TOKEN=granted("SessionToken"))
    assert "control character" in user.fails(**settings, AWS_SESSION_TOKEN="hush\r\nx-more: 1")


@s3
def test_a_public_bucket(tool, bucket):
    rule = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
    rule["Resource"] = f"arn:aws:s3:::{bucket.name}/*"
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]}).encode()
    bucket.server.request("PUT", f"/{bucket.name}?policy=", policy)
    bucket.put("k", "x")
    tool.use(AWS_SKIP_SIGNATURE="true", AWS_ENDPOINT_URL=bucket.endpoint)
    assert tool("get", "k") == b"x"


def test_another_machine_gets_the_same_identity(user, tool, bucket, proxy, kind):
    def travel():
        lines = [line.split(" ", 1) for line in tool("variables").decode().splitlines()]
        plain = "".join(variable for mark, variable in lines if mark == "plain")
        assert "hush" not in plain and bucket.server.secret not in plain
        tool.url = tool("url").decode()
        tool.use(**dict(variable.split("=", 1) for _, variable in lines))
        file.unlink(missing_ok=True)
        assert tool("get", "lake/in.csv") == b"1\n"

    file = user.lake.folder / "file"
    travel()
    if kind == "s3":
        file.write_text(f"[default]\nendpoint_url={bucket.endpoint}\n{keys_of(bucket.server)}")
        tool.use(AWS_CONFIG_FILE=file)
    else:
        file.write_text("hush")
        play_entra(proxy)
        tool.use(**principal(bucket, AZURE_FEDERATED_TOKEN_FILE=file))
    travel()


def test_no_redirect_is_followed(user, bucket, proxy):
    with Proxy(bucket.server) as elsewhere:
        proxy.on(
            ".*", "", lambda r: Reply(307, {"location": elsewhere.endpoint + r.target}), math.inf
        )
        assert "follows no redirects" in user.fails(**bucket.variables)
        assert not elsewhere.requests


def test_certificates_are_verified(user, bucket, kind):
    key, certificate = user.lake.folder / "key", user.lake.folder / "certificate"
    command = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    trust = {"AWS_CA_BUNDLE" if kind == "s3" else "SSL_CERT_FILE": certificate}
    with Proxy(bucket.server, tls=context) as secure:
        variables = bucket.through(secure.endpoint).variables
        assert "certificate" in user.fails(**variables)
        misnamed = bucket.through(secure.endpoint.replace("127.0.0.1", "localhost")).variables
        assert "certificate" in user.fails(**misnamed, **trust)
        assert not secure.requests
        user.copies(**variables, **trust)


@pytest.mark.parametrize(
    "url, status",
    [
        ("s3://me:hush/hush@bucket/lake", 2),
        ("az://box/lake?sp=r&sig=hush", 2),
        ("https://tarntest.blob.core.windows.net/box?sig=hush", 3),
    ],
)
def test_a_secret_in_a_url_is_refused_unshown(lake, url, status):
    lake.environment = without_credentials(lake.environment)
    calls = [(["--lake", url], status), (["--mount", f"/in={url}"], status)]
    for arguments, expected in [*calls, (["--mount", url], 2), ([url], 2)]:
        assert "hush" not in lake.run("sql", "PRINT 1", *arguments, status=expected).stderr


def test_records_hold_no_secret(user, bucket, proxy, kind):
    variables, secrets = bucket.variables, [bucket.server.secret]
    if kind == "azure":
        token = sas(bucket, "rcwdl")
        variables = account(bucket, AZURE_STORAGE_SAS_TOKEN=token)
        secrets = [token.split("sig=")[1], unquote(token.split("sig=")[1])]
    record, report = user.lake.folder / "record.json", user.lake.folder / "report.html"
    user.copies("--stats", record, "--report", report, **variables)
    written = record.read_bytes() + report.read_bytes()
    proxy.on(".*", "in.csv", lambda r: error_reply(403, "No", r.target), math.inf)
    written += user.fails(1, "--stats", record, "--report", report, **variables).encode()
    written += record.read_bytes() + report.read_bytes() + b"".join(map(bucket.get, bucket.keys()))
    assert not [secret for secret in secrets if secret.encode() in written]


def test_a_store_that_ignores_conditions_gets_no_commit(user, bucket, proxy):
    proxy.strip = {"if-none-match"}
    assert "ignores the condition If-None-Match" in user.fails(**bucket.variables)
    assert bucket.keys() == ["lake/in.csv"]


def test_a_pattern_finds_every_page(user, bucket, proxy):
    for n in range(7):
        bucket.put(f"lake/in/{n} &+.csv", f"{n}\n")
    proxy.page_size = 2
    user.lake.environment = bucket.environment(user.lake.environment)
    user.lake.usql(COPY.replace("/in.csv", "/in/{*}.csv"), "--lake", user.url)
    assert sorted(bucket.get("lake/out.csv").split()) == [b"%d" % n for n in range(7)]
