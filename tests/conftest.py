import os
from pathlib import Path

import pytest

from lake import Lake
from postgres import PASSWORD, USER, Postgres


@pytest.fixture(scope="session")
def tarn():
    """The program under test."""
    path = Path(os.environ.get("TARN", "build/tarn")).absolute()
    if not path.is_file():
        pytest.fail(f"{path} is not built", pytrace=False)
    return path


@pytest.fixture
def lake(tarn, tmp_path):
    """An empty lake."""
    return Lake(tarn, tmp_path)


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.close()


@pytest.fixture(scope="session")
def shared_database(postgres):
    return postgres.database()


@pytest.fixture
def database(shared_database):
    """An empty PostgreSQL database."""
    shared_database.run("""DROP SCHEMA IF EXISTS mart CASCADE; DROP SCHEMA public CASCADE;
        CREATE SCHEMA public""")
    return shared_database


@pytest.fixture
def connect(lake):
    """Gives the lake a data source `db`, through "libpq" or an ODBC driver, and returns its URL."""

    def define(database, driver="libpq"):
        url = database.url
        if driver != "libpq":
            settings, url = lake.folder / "odbc.ini", "odbc://shop"
            settings.write_text(database.dsn("shop", f"PostgreSQL {driver}"))
            lake.environment["ODBCINI"] = str(settings)
        secret = PASSWORD.replace("'", "''")
        lake.run(
            "sql",
            f"""CREATE DATABASE SCOPED CREDENTIAL login
                WITH IDENTITY = '{USER}', SECRET = N'{secret}';
            CREATE EXTERNAL DATA SOURCE db WITH (LOCATION = '{url}', CREDENTIAL = login)""",
        )
        return url

    return define
