"""nginx, serving generated or saved pages as hundreds of sites on loopback addresses."""

import gzip
import os
import random
import re
import shutil
import socket
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, cycle, pairwise
from pathlib import Path

import trustme

_SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe ri so tu va er in on al ing ion ed st".split()
_COMMON = "the and of to is that with for a in on it as by".split()

_CONFIGURATION = """
daemon off; worker_processes 1; pid nginx.pid; worker_rlimit_nofile 16384;
events {{ worker_connections 12288; }}
http {{
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
  uwsgi_temp_path tmp; scgi_temp_path tmp;
  types {{ text/html html; text/plain txt; text/css css; text/javascript js; }}
  log_format seen '$server_addr $msec $status $uri';
  access_log access.log seen;
  log_not_found off; charset utf-8; gzip_static on; keepalive_requests 100000;
  ssl_certificate server.pem; ssl_certificate_key server.pem;
  server {{ {listen} root sites/$server_addr; }}
}}
"""


@dataclass
class Farm:
    folder: Path
    seeds: list[str]

    @property
    def authority(self) -> str:
        return str(self.folder / "ca.pem")

    def seconds_asked(self) -> float:
        """From the first request in the log to the last."""
        lines = (self.folder / "access.log").read_text().splitlines()
        return float(lines[-1].split()[1]) - float(lines[0].split()[1])

    def take_log(self) -> tuple[int, float]:
        """Pages served since the last call, and the shortest gap that any site saw."""
        log, times, pages = self.folder / "access.log", defaultdict(list), 0
        for line in log.read_text().splitlines():
            site, at, status, path = line.split()
            times[site].append(float(at))
            pages += status == "200" and path != "/robots.txt"
        log.write_text("")
        gaps = (after - before for seen in times.values() for before, after in pairwise(seen))
        return pages, min(gaps, default=0)


@contextmanager
def farm(
    folder: Path, sites: int, pages: int, tls: bool = False, saved: Path | None = None
) -> Iterator[Farm]:
    ips = [f"127.1.{n // 250}.{n % 250 + 1}" for n in range(sites)]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folder.chmod(0o755)
    _write_pages(folder / "pages", pages)
    roots = _write_saved_pages(folder, pages, saved) if saved else [folder / "pages"]
    (folder / "sites").mkdir()
    for ip, root in zip(ips, cycle(roots)):
        (folder / "sites" / ip).symlink_to(root)
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert(*ips).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    listen = " ".join(f"listen {ip}:{port}{' ssl' * tls};" for ip in ips)
    (folder / "nginx.conf").write_text(_CONFIGURATION.format(listen=listen))
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
        try:
            while not (folder / "nginx.pid").exists():
                if server.poll() is not None:
                    raise SystemExit("nginx did not start")
                time.sleep(0.1)
            yield Farm(folder, [f"http{'s' * tls}://{ip}:{port}/0.html" for ip in ips])
        finally:
            server.terminate()


def _write_pages(folder: Path, count: int) -> None:
    """About 80 KB each: styles, scripts, a menu, an article of 1,500 words, cards and a footer."""
    chance = random.Random(1)
    made_up = ("".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(30_000))
    vocabulary = [*_COMMON, *made_up]
    zipf = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(number: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=zipf, k=number)).capitalize()

    def link(target: int) -> str:
        return f'<a class="link link--plain" href="/{target % count}.html">{words(3)}</a>'

    style = "".join(f".c{n}{{margin:{n}px;padding:0 1em;color:#333}}" for n in range(300))
    script = "".join(f'window.data.push({{id:{n},name:"{words(3)}"}});' for n in range(400))
    menu = "".join(f'<li class="menu__item"><span>{link(n % 8)}</span></li>' for n in range(100))
    folder.mkdir()
    (folder / "robots.txt").write_text("User-agent: *\nDisallow: /admin\nDisallow: /*?sort=\n")
    for number in range(count):
        article = "".join(f"<p>{words(25)}. <b>{words(5)}</b>, {words(20)}.</p>" for _ in range(30))
        cards = "".join(
            f'<div class="card c{n}"><div class="card__media"><img src="/i/{n}.jpg"'
            f' alt="{words(2)}" loading="lazy" width="320" height="240"></div><div class="card__body">'
            f"<h3>{link(number * 4 + n % 5)}</h3><span>{words(8)}</span></div></div>"
            for n in range(60)
        )
        html = (
            f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{words(6)}</title>'
            f"<style>{style}</style><script>{script}</script></head><body><header><nav><ul>{menu}"
            f"</ul></nav></header><main><article><h1>{words(6)}</h1>{article}</article></main>"
            f"<aside>{cards}</aside><footer><p>{words(40)}</p></footer></body></html>"
        ).encode()
        _write(folder, number, html)


def _write_saved_pages(folder: Path, count: int, saved: Path) -> list[Path]:
    """Deals real pages, each *.html.gz, into as many sites as they fill. Returns their folders.

    Every link is pointed at our own, so none of theirs is asked.
    """
    files = sorted(saved.glob("*.html.gz"))
    random.Random(1).shuffle(files)
    steering = re.compile(rb"<(?:base|link|meta[^>]*(?:robots|refresh))[^>]*>", re.IGNORECASE)
    roots = [folder / f"saved-{number}" for number in range(len(files) // count)]
    for root in roots:
        root.mkdir()
        shutil.copy(folder / "pages/robots.txt", root)
        for number in range(count):
            html = steering.sub(b"", gzip.decompress(files.pop().read_bytes()))
            own = (b'href="/%d.html" data-was=' % (n % count) for n in range(1_000_000))
            html = re.sub(rb"(?i)href\s*=", lambda _, own=own: next(own), html)
            _write(root, number, html + b'<a href="/%d.html">Next</a>' % ((number + 1) % count))
    return roots


def _write(folder: Path, number: int, html: bytes) -> None:
    (folder / f"{number}.html").write_bytes(html)
    (folder / f"{number}.html.gz").write_bytes(gzip.compress(html))
