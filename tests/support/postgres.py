"""A real PostgreSQL server for the tests."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server(str):
    """Its address, without a database name. It has `stop(mode)`, `start()` and `pid()`."""


@contextmanager
def postgres_server(ip="127.0.0.1"):
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    initdb = next(filter(None, found), None)
    assert initdb, "PostgreSQL is missing. `make test` installs it."
    programs, port = Path(initdb).resolve().parent, free_port()
    # It refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "kodybot", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        Path(folder, "data/pg_hba.conf").write_text("host all all 127.0.0.0/8 trust\n")
        options = f"-p {port} -h {ip} -k {folder} -c fsync=off"
        server = Server(f"postgresql://kodybot@{ip}:{port}")
        server.start = lambda: run("pg_ctl", "-o", options, "-l", f"{folder}/log", "-w", "start")
        server.stop = lambda mode="immediate": run("pg_ctl", "-m", mode, "stop")
        server.pid = lambda: int(Path(folder, "data/postmaster.pid").read_text().split()[0])
        server.start()
        try:
            yield server
        finally:
            server.stop()
