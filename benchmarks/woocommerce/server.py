"""A real WordPress with WooCommerce on loopback: MariaDB, PHP's own server and TLS in front."""

import getpass
import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import trustme

from kodybot.demo.server import Answer, Site
from tests.support.postgres import free_port

_OURS = Path(__file__).with_name("php")
_PHP = ["php", "-d", "memory_limit=512M", "-d", "allow_url_fopen=0", "-d", "opcache.enable_cli=1"]
_FRAMING = ("connection", "content-length", "content-type", "date", "host")


class Store:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder, self.authority = folder, folder / "ca.pem"
        self._port = free_port()
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.cert_pem.write_to_path(self.authority)
        front = Site({"*": lambda s: self.ask(s.path, s.method, dict(s.headers), s.body)}, tls=tls)
        self.url = stack.enter_context(front).url
        database = folder / "mariadb.sock"
        self._environment = os.environ | {"STORE_URL": self.url, "STORE_DATABASE": str(database)}

        (folder / "data/shop").mkdir(parents=True)
        mariadb = [
            shutil.which("mariadbd") or "/usr/sbin/mariadbd",
            *("--no-defaults", "--skip-networking", "--skip-grant-tables"),
            *(f"--user={getpass.getuser()}", f"--datadir={folder}/data", f"--socket={database}"),
            "--innodb-flush-log-at-trx-commit=0",
        ]
        stack.enter_context(self._running(mariadb, socket.AF_UNIX, str(database)))
        php = [*_PHP, "-S", f"127.0.0.1:{self._port}", "index.php"]
        stack.enter_context(self._running(php, socket.AF_INET, ("127.0.0.1", self._port)))

    def run(self, script: str, data: Any = None) -> Any:
        """Runs one of our PHP scripts inside WordPress, with JSON in and out."""
        done = subprocess.run(
            [*_PHP, _OURS / script],
            input=json.dumps(data).encode(),
            cwd=self.folder / "site",
            env=self._environment,
            stdout=subprocess.PIPE,
            check=True,
        )
        return json.loads(done.stdout or "null")

    def ask(
        self, path: str, method: str = "GET", headers: Mapping[str, str] = {}, body: bytes = b""
    ) -> Answer:
        with closing(HTTPConnection("127.0.0.1", self._port)) as connection:
            headers = {**headers, "Host": self.url.removeprefix("https://")}
            connection.request(method, path, body or None, headers)
            answer = connection.getresponse()
            kept = {k: v for k, v in answer.getheaders() if k.lower() not in _FRAMING}
            return Answer(answer.read(), answer.status, kept, answer.getheader("Content-Type"))

    @contextmanager
    def _running(self, command: list[str], family: int, address: Any) -> Iterator[None]:
        log = self.folder / f"{Path(command[0]).name}.log"
        with (
            log.open("w") as file,
            subprocess.Popen(
                command, cwd=self.folder / "site", env=self._environment, stdout=file, stderr=file
            ) as process,
        ):
            try:
                while not _listens(family, address):
                    if process.poll() is not None:
                        raise SystemExit(log.read_text())
                    time.sleep(0.1)
                yield
            finally:
                process.send_signal(signal.SIGTERM)


def _listens(family: int, address: Any) -> bool:
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0


@contextmanager
def real_store(wordpress: Path, woocommerce: Path) -> Iterator[Store]:
    """An empty store. The two folders are copied, and left as they are."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        site = shutil.copytree(wordpress, Path(name, "site"))
        content = site / "wp-content"
        shutil.copytree(woocommerce, content / "plugins/woocommerce")
        for ours, there in {
            "config.php": site / "wp-config.php",
            "plugin.php": content / "mu-plugins/benchmark.php",
            "theme.php": content / "themes/bare/index.php",
        }.items():
            there.parent.mkdir(exist_ok=True)
            shutil.copy(_OURS / ours, there)
        (content / "themes/bare/style.css").write_text("/* Theme Name: Bare */")
        store = Store(Path(name), stack)
        store.run("install.php")
        yield store
