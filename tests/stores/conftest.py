import pytest

from stores.proxy import Proxy
from stores.servers import SERVERS
from stores.tool import Tool


@pytest.fixture(scope="session")
def servers():
    """Gives the server of a kind, which it starts when first asked."""
    started = {}
    yield lambda kind: started.get(kind) or started.setdefault(kind, SERVERS[kind]())
    for server in started.values():
        server.close()


@pytest.fixture(params=SERVERS)
def kind(request):
    """Each service in turn. A test of one has `@pytest.mark.parametrize("kind", ["s3"])`."""
    return request.param


@pytest.fixture
def proxy(servers, kind):
    """It spoils nothing until it is told to."""
    with Proxy(servers(kind)) as started:
        yield started


@pytest.fixture
def bucket(request, servers, kind):
    """An empty one. If the test has a `proxy`, tarn goes through that."""
    made = servers(kind).bucket()
    if "proxy" in request.fixturenames:
        return made.through(request.getfixturevalue("proxy").endpoint)
    return made


@pytest.fixture
def tool(tarn, bucket):
    return Tool(tarn.with_name("objects-tool"), bucket)
