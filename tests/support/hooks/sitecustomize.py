"""Loaded by every process that a test starts: a made-up DNS, a movable clock, and no way out."""

import atexit
import ipaddress
import json
import os
import socket
import sys
import time
from pathlib import Path

_HOSTS = json.loads(os.environ.get("TEST_HOSTS", "{}")) | {"localhost": "127.0.0.1"}
_real_getaddrinfo, _real_time = socket.getaddrinfo, time.time


def _getaddrinfo(host, port, *args, **kwargs):
    try:
        ips = [str(ipaddress.ip_address(host))]
    except ValueError:
        if host.startswith("hang"):
            time.sleep(60)
        if "fails" in (_HOSTS.get(host), _HOSTS.get("*")):
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure") from None
        if host not in _HOSTS:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known") from None
        ips = _HOSTS[host].split()
    return [found for ip in ips for found in _real_getaddrinfo(ip, port, *args, **kwargs)]


def _stay_on_loopback(event, arguments):
    if event == "socket.connect" and isinstance(address := arguments[1], tuple):
        ip = ipaddress.ip_address(address[0])
        if not (getattr(ip, "ipv4_mapped", None) or ip).is_loopback:
            os.write(2, f"A test tried to connect to {address[0]}\n".encode())
            os._exit(70)


socket.getaddrinfo = _getaddrinfo
sys.addaudithook(_stay_on_loopback)
if shift := float(os.environ.get("TEST_CLOCK_SHIFT", 0)):
    time.time = lambda: _real_time() + shift
if peak_file := os.environ.get("TEST_PEAK_FILE"):

    @atexit.register
    def _note_peak_memory():
        # getrusage would count the peak of the test process that started this one.
        status = Path("/proc/self/status").read_text()
        Path(peak_file).write_text(status.partition("VmHWM:")[2].split()[0])
