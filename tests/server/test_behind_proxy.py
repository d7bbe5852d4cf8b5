"""The server as the public meets it: behind nginx, set up as the manual says, with TLS and names."""

import os
import re
import shutil
import ssl
import subprocess
from contextlib import contextmanager

import httpx

from kodybot.demo.server import text_file
from tests.support.cli import ROOT
from tests.support.phone import fits, phone, tab_to
from tests.support.postgres import free_port
from tests.support.serving import serving
from tests.support.signatures import DIRECTORY, vouched_for
from tests.support.wire import page, pages_of, wait_until

NAME, KEY_HOST = "search.example.com", "portal.todas.se"
AROUND = """
daemon off; master_process off; pid nginx.pid; events {}
http {
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
  uwsgi_temp_path tmp; scgi_temp_path tmp; access_log off;
  %s
}
"""


@contextmanager
def nginx(folder, authority, upstream):
    port, manual = free_port(), (ROOT / "docs/server.md").read_text("utf-8")
    block = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    block = block.replace("443", f"127.0.0.1:{port}").replace("http://127.0.0.1:8000", upstream)
    (folder / "nginx.conf").write_text(AROUND % re.sub(r"/etc/\S+\.pem", "server.pem", block))
    certificate = authority.issue_cert(NAME, KEY_HOST)
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            yield port
        finally:
            process.terminate()


def visitor(authority, port, address):
    authority.configure_trust(context := ssl.create_default_context())
    transport = httpx.HTTPTransport(verify=context, local_address=address)

    def get(host, path, **headers):
        with httpx.Client(transport=transport, trust_env=False, timeout=90) as http:
            url, names = f"https://127.0.0.1:{port}{path}", {"sni_hostname": host}
            return http.get(url, headers={"Host": host, **headers}, extensions=names)

    return get


def test_a_user_agent_leads_to_rules_that_work_and_keys_and_limits_hold(
    cli, serve, authority, tmp_path
):
    tasks = ("kody_page", "codai_crawler", "todas_ranking_pages", "todas_data_study")
    logs = {task: serve({"*": page("Hello")}) for task in tasks}
    for run in [cli.start_crawl(task, site.url) for task, site in logs.items()]:
        run.wait()
    cli.run("keys", "--rotate")
    closed = {}
    with (
        serving(cli, "--name", NAME, "--proxy", "127.0.0.1") as server,
        nginx(tmp_path, authority, server.url) as port,
        phone(tls_port=port) as tab,
    ):
        for task, site in logs.items():
            name, address = re.match(r"([\w-]+)/.*\+(https://[^;)]+)", site.seen[0].agent).groups()
            assert tab.goto(address).status == 200
            if task == "codai_crawler":
                tab_to(tab, tab.get_by_role("link", name="For site owners"))
                with tab.expect_navigation():
                    tab.keyboard.press("Enter")
            lines = tab.locator("pre", has_text=f"User-agent: {name}").inner_text()
            closed[task] = serve({"/robots.txt": text_file(lines), "*": page()})
            assert fits(tab)

        tab.goto(f"https://{NAME}/notice/?url=a.test/x&kind=removal")
        tab.get_by_label("Your e-mail").fill("ana@example.com")
        tab.get_by_label("good faith").press("Space")
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        assert tab.url.startswith(f"https://{NAME}/notice/") and "a.test/x" in tab.content()

        ana, bo = (visitor(authority, port, f"127.0.9.{n}") for n in (1, 2))
        directory = ana(KEY_HOST, DIRECTORY)
        listed = [key["kid"] for key in directory.json()["keys"]]
        assert len(listed) == 2 and vouched_for(KEY_HOST, directory) == listed

        claims = ({"X-Forwarded-For": f"192.0.2.{n}"} for n in range(200))
        answers = (ana(NAME, "/search?q=x", **claim) for claim in claims)
        assert next(n for n, each in enumerate(answers) if each.status_code == 429) >= 60
        limited = ana(NAME, "/?q=x", **{"Accept-Language": "ro"})
        assert "Încearcă din nou peste" in limited.text and "Retry-After" in limited.headers
        assert bo(NAME, "/search?q=x").status_code == 200

    for run in [cli.start_crawl(task, site.url) for task, site in closed.items()]:
        assert "robots.txt closes" in str(run.wait().items)
    assert [pages_of(site) for site in closed.values()] == [[]] * len(tasks)


def test_an_operators_own_address_shows_all_the_bots_that_carry_it(cli):
    cli.env["KODYBOT_OPERATOR"] = "https://example.com/despre/roboți/"
    with serving(cli) as server:
        for path in ("/despre/roboți/", "/despre/roboți", "/despre/roboți;"):
            shown = server.http.get(path, headers={"Host": "example.com"}).text
            assert re.findall(r"User-agent: (\S+)", shown) == [
                "KodyBot", "codai-crawler", "codai-search", "TodasBot", "TodasDatastudie",
            ]  # fmt: skip
        assert server.http.head(path).status_code == 200
