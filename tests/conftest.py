import itertools
import secrets
import ssl
from contextlib import ExitStack

import psycopg
import pytest
import trustme
from hypothesis import settings

from kodybot.config import Config
from kodybot.demo.server import Site
from tests.support.cli import Cli
from tests.support.postgres import postgres_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def cli(tmp_path, authority):
    (tmp_path / "runs").mkdir()
    cli = Cli(tmp_path / "runs")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    cli.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    return cli


@pytest.fixture
def serve(cli, authority):
    """Starts a site on a loopback address of its own. A `name` resolves to it for `cli`."""
    numbers = itertools.count(2)
    with ExitStack() as stack:

        def serve(routes, name=None, tls=False, ip=None, certificate=None):
            ip = ip or f"127.0.0.{next(numbers)}"
            context = None
            if tls or certificate:
                context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
                (certificate or authority.issue_cert(name or ip)).configure_cert(context)
            site = stack.enter_context(Site(routes, ip, context))
            if name:
                cli.hosts[name] = ip
                site.url = site.url.replace(ip, name)
            return site

        yield serve


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, cli):
    """Runs the test on each kind of database, through `cli` or through the returned config."""
    if request.param == "postgresql":
        server, name = request.getfixturevalue("postgres"), f"test_{secrets.token_hex(6)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        cli.env["KODYBOT_DATABASE_URL"] = f"{server}/{name}"
    return Config.load(cli.env)


def pytest_collection_modifyitems(items):
    """`make check` leaves out the tests that start a process or a server."""
    for item in items:
        if {"cli", "postgres"} & {*item.fixturenames}:
            item.add_marker(pytest.mark.integration)
