"""Runs a command and measures what it cost."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx

from tests.support.postgres import postgres_server

ROOT = Path(__file__).parents[1]
SCRAPY = str(Path(sys.executable).with_name("scrapy"))
PEERS = ROOT / "benchmarks/peers"
# A child inherits its parent's peak memory, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
started = time.monotonic()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss)
sys.exit(code)
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def measure(command: list[str], folder: Path, **environment: str) -> Cost:
    """CPU time and peak memory, of the process and all that it waited for."""
    inherited = {name: value for name, value in os.environ.items() if "KODYBOT" not in name}
    # Otherwise our source, unlike the installed peers, could be compiled anew in every run.
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)
    done = subprocess.run(
        [sys.executable, "-S", "-c", _METER, *command],
        cwd=folder,
        env=inherited | environment,
        stdout=subprocess.PIPE,
    )
    if done.returncode:
        raise SystemExit(f"{command} exited with {done.returncode}")
    cpu, wall, kilobytes = map(float, done.stdout.split())
    return Cost(cpu, wall, kilobytes * 1024 / 1e6)


def kodybot(arguments: list[str], home: Path, **environment: str) -> Cost:
    networks = "127.0.0.0/8"
    return measure(
        [SCRAPY, *arguments],
        ROOT,
        KODYBOT_HOME=str(home),
        KODYBOT_ALLOW_NETWORKS=networks,
        **environment,
    )


@contextmanager
def database_url(postgres: bool) -> Iterator[str]:
    """That of a new PostgreSQL server, or nothing, which means SQLite."""
    if postgres:
        with postgres_server() as server:
            yield f"{server}/postgres"
    else:
        yield ""


@contextmanager
def served(settings: dict[str, str]) -> Iterator[tuple[httpx.Client, int]]:
    """A client of `scrapy serve`, with a key, and the server's process id."""
    own = {"KODYBOT_API_KEYS": "a-key", "KODYBOT_ALLOW_NETWORKS": "127.0.0.0/8"}
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    command, environment = [SCRAPY, "serve", "--port", "0"], os.environ | settings | own
    with subprocess.Popen(command, cwd=ROOT, env=environment, **pipes) as server:
        try:
            base = re.findall(r"http://\S+(?=/ )", server.stdout.readline())[0]
            options = dict(headers={"X-API-Key": "a-key"}, timeout=60, trust_env=False)
            with httpx.Client(base_url=base, **options) as http:
                yield http, server.pid
        finally:
            server.terminate()
