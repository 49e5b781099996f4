import pytest

from engines import DeltaRs, Polars, Spark

SPARK = pytest.param("spark", marks=pytest.mark.spark)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        engine = Spark(tmp_path_factory.mktemp("spark"))
    yield engine
    engine.session.stop()


@pytest.fixture
def delta_rs():
    return DeltaRs()


@pytest.fixture
def polars():
    return Polars()


@pytest.fixture(params=["delta_rs", "polars", SPARK])
def reader(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["delta_rs", SPARK])
def writer(request):
    return request.getfixturevalue(request.param)
