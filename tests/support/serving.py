"""Runs `scrapy serve` for a test."""

import re
import signal
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

KEY = "a-key-for-tests"
WITH_KEY = {"Authorization": f"Bearer {KEY}"}


@dataclass
class Served:
    url: str
    http: httpx.Client
    log: str = ""
    """Known once it has stopped."""


@contextmanager
def serving(cli, *options):
    cli.env["KODYBOT_API_KEYS"] = f"another,{KEY}"
    running = cli.start("serve", "--port", 0, *options)
    found = re.search(r"http://\S+(?=/ )", running.process.stdout.readline())
    assert found, running.process.stderr.read()
    try:
        with httpx.Client(base_url=found[0], timeout=90, trust_env=False) as http:
            yield (served := Served(found[0], http))
    finally:
        running.process.send_signal(signal.SIGTERM)
        log = running.wait().err
    assert "Traceback" not in log, log
    served.log = log
