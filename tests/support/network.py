"""Machines in network namespaces of their own, joined to one that the test moves into.

Every address is in 127.0.0.0/8, and nothing leads out.
"""

import ctypes
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

_NETWORK = 0x40000000
_ENV = {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}
# 127.0.1.0/24 is the test's: the sites and the database.
HUB = "127.0.1"


def _ip(*commands, prefix=()):
    script = "\n".join(commands)
    subprocess.run([*prefix, "ip", "-batch", "-"], input=script, text=True, check=True, env=_ENV)


def _call(function, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), "Network namespaces need Linux, and root")


def _set_up_loopback(address):
    """Only `address` is this namespace's own, and the rest of 127.0.0.0/8 may cross a link."""
    _ip("link set lo up", "address delete 127.0.0.1/8 dev lo", f"address add {address} dev lo")
    Path("/proc/sys/net/ipv4/conf/all/route_localnet").write_text("1")


@contextmanager
def _new_namespace():
    """This thread is in it, with all that it starts. Yields a path to the one that it left."""
    with Path("/proc/thread-self/ns/net").open() as left:
        _call("unshare", _NETWORK)
        try:
            yield f"/proc/{os.getpid()}/fd/{left.fileno()}"
        finally:
            _call("setns", left.fileno(), _NETWORK)


@contextmanager
def own_network():
    with _new_namespace():
        _set_up_loopback("127.0.0.1/16")
        # This makes room for a rule that comes before local delivery.
        _ip("rule add priority 2 table local", "rule delete priority 0")
        yield


class Machine:
    def __init__(self, number):
        self.ip, self._link, self._gateway = f"127.{number}.0.2", f"to{number}", f"127.{number}.0.1"

    @contextmanager
    def entered(self):
        """Makes it, inside `own_network`. It lasts as long as what is started meanwhile."""
        with _new_namespace() as hub:
            _set_up_loopback("127.0.0.1/32")
            _ip(
                f"link add own type veth peer name {self._link} netns {hub}",
                f"address add {self.ip}/24 dev own scope global",
                "link set own up",
            )
            _ip(
                f"address add {self._gateway}/24 dev {self._link} scope global",
                f"link set {self._link} up",
                prefix=("nsenter", f"--net={hub}"),
            )
            _ip(f"route add {HUB}.0/24 via {self._gateway} src {self.ip}")
            yield

    def cut_off(self):
        """Its packets are dropped on arrival, and it is not told."""
        _ip(f"rule add priority 1 iif {self._link} blackhole")

    def reconnect(self):
        _ip(f"rule delete priority 1 iif {self._link} blackhole")
