"""The manual's examples, run as they are written, with sample sites in place of the example hosts."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY

import pytest

from kodybot.demo.server import Answer
from kodybot.demo.shopify import Store
from tests.support.cli import ROOT
from tests.support.mail import mail_server
from tests.support.postgres import free_port
from tests.support.wire import page
from tests.support.woocommerce import KEY, SECRET, WooCommerce, product

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
HOST = re.compile(r"(?<![\w@./-])(?:https://)?((?!crawl\.)[a-z-]+\.example|example\.com)\b(?!\.\w)")
# tests/test_install.py runs the tours, and these tests are what `make test` runs.
RUN_ELSEWHERE = ("make ", ". .venv/")


def blocks(path, language):
    return re.findall(rf"```{language}\n(.*?)```", path.read_text("utf-8"), re.DOTALL)


def environment(cli):
    return cli.environment() | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "SCRAPY_SETTINGS_MODULE": "kodybot.settings",
        "PYTHONPATH": f"{cli.env['PYTHONPATH']}:{ROOT}",
    }


@pytest.fixture
def mailbox():
    with mail_server() as server:
        yield server


@pytest.mark.parametrize("name", [name for name, path in PAGES.items() if blocks(path, "sh")])
def test_every_command_works(cli, serve, name, request):
    text, hosts = "".join(blocks(PAGES[name], "sh")), {}
    for host in {*HOST.findall(text), "shop.example"}:
        routes = {"*": page("The bridge opens at nine. Opening hours vary. Weight: 1200 g")}
        if host == "shop.example":
            faults = ["cart-error"] * (name == "agency.md")
            routes = Store(*faults, products=1, scheme="https").routes
        elif host == "old-shop.example":
            routes = {"*": WooCommerce([product(1)])}
        hosts[host] = serve(routes, name=host, tls=True).url
    if name in ("agency.md", "alerts.md"):
        cli.env["KODYBOT_WEBHOOK_URL"] = serve({"*": Answer("ok")}).url
        cli.env["KODYBOT_SMTP_URL"] = f"smtp://{request.getfixturevalue('mailbox').address}"
        cli.env["KODYBOT_MAIL_FROM"] = "watch@agency.example"
    (cli.folder / "docs").mkdir()
    (cli.folder / "pall.md").write_text("Vikt: 1,2 kg")
    for file in ("sites.csv", "stores.csv"):
        (cli.folder / file).write_text(f"url\n{hosts['shop.example']}")

    text = HOST.sub(lambda found: hosts[found[1]], text).replace("8000", str(free_port()))
    lines = text.replace("ck_...", KEY).replace("cs_...", SECRET).splitlines()
    script = ["set -ex", "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT"]
    for number, line in enumerate(line for line in lines if not line.startswith(RUN_ELSEWHERE)):
        if line.startswith("scrapy serve"):
            port = "" if "--port" in line else " --port 0"
            wait = f"until grep -q Serving {number}.log; do kill -0 $!; sleep 0.2; done"
            line = f"{line}{port} > {number}.log & {wait}"
        script.append(line.replace("curl ", "curl --fail --noproxy '*' "))
    with subprocess.Popen(
        ["bash", "-c", "\n".join(script)],
        cwd=cli.folder,
        env=environment(cli),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as shell:
        try:
            errors = shell.communicate(timeout=400)[1]
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            raise
    assert shell.returncode == 0 and "Traceback" not in errors and "ERROR" not in errors, errors


def test_the_example_adds_a_task_in_under_30_lines(cli, serve, tmp_path):
    [source] = blocks(PAGES["adding-a-task.md"], "python")
    assert len(source.splitlines()) < 30
    shutil.copytree(ROOT / "spiders", tmp_path / "spiders")
    (tmp_path / "spiders/kody/title.py").write_text(source)
    cli.env["PYTHONPATH"] += f":{tmp_path}"
    site = serve({"/": page(title="Mugs")})
    assert cli.crawl("kody_title", site.url).item == {
        "kind": "title",
        "url": f"{site.url}/",
        "title": "Mugs",
        "run": ANY,
    }
    assert [seen.agent for seen in site.seen] == [
        "KodyBot/1.0 (+https://trykody.ai/bot; titeltjek)"
    ] * 2
    assert "### kody_title" in cli.run("policy", "kodybot").out


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("path", [*PAGES.values(), ROOT / "CHANGELOG.md"], ids=lambda p: p.name)
def test_every_link_leads_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", path.read_text("utf-8")):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
