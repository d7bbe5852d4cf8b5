"""Runs a command and measures what it cost."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
SCRAPY = str(Path(sys.executable).with_name("scrapy"))
PEERS = ROOT / "benchmarks/peers"


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def measure(command: list[str], folder: Path, **environment: str) -> Cost:
    """CPU time and peak memory, of the process and all that it waited for."""
    inherited = {name: value for name, value in os.environ.items() if "KODYBOT" not in name}
    started = time.monotonic()
    process = subprocess.Popen(
        command, cwd=folder, env=inherited | environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} exited with {process.returncode}")
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / unit)


def kodybot(arguments: list[str], home: Path, **environment: str) -> Cost:
    networks = "127.0.0.0/8"
    return measure(
        [SCRAPY, *arguments],
        ROOT,
        KODYBOT_HOME=str(home),
        KODYBOT_ALLOW_NETWORKS=networks,
        **environment,
    )
