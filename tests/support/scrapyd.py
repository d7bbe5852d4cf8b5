"""A real scrapyd server."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from urllib.request import urlopen

from tests.support.postgres import free_port
from tests.support.wire import wait_until

BIN = Path(sys.executable).parent


class Scrapyd:
    def __init__(self, process, url):
        self.process, self.url = process, url

    def ask(self, service, data=None):
        with suppress(OSError), urlopen(f"{self.url}/{service}", data and data.encode()) as answer:
            return json.load(answer)
        return {}

    def schedule(self, spider, arguments=""):
        return self.ask("schedule.json", f"project=kodybot&spider={spider}&{arguments}")["jobid"]

    def is_idle(self):
        jobs = self.ask("listjobs.json")
        return jobs["finished"] and not jobs["pending"] and not jobs["running"]

    def kill(self, how=signal.SIGKILL):
        """With its jobs."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, how)


@contextmanager
def scrapyd(cli, folder, machine=None):
    """With a data folder of its own. It has the project only once that is deployed."""
    folder.mkdir(exist_ok=True)
    ip, port = machine.ip if machine else "127.0.0.1", free_port()
    settings = f"[scrapyd]\nbind_address = {ip}\nhttp_port = {port}\npoll_interval = 0.2\n"
    (folder / "scrapyd.conf").write_text(settings)
    options = {
        "env": cli.environment() | {"KODYBOT_HOME": str(folder)},
        "stdout": subprocess.DEVNULL,
    }
    with machine.entered() if machine else nullcontext():
        process = subprocess.Popen([BIN / "scrapyd"], cwd=folder, start_new_session=True, **options)
    with process:
        server = Scrapyd(process, f"http://{ip}:{port}")
        try:
            wait_until(lambda: server.ask("daemonstatus.json"))
            yield server
        finally:
            server.kill()
