import json
import os
import signal
import socket
from pathlib import Path

import pytest

from kodybot.demo.server import Answer, redirect, text_file
from kodybot.parsing.document import Document
from kodybot.parsing.shell import is_empty_shell
from tests.support.signatures import cloudflare_accepts
from tests.support.wire import gaps, in_turn, page, paths, requests, wait_until

TASK = "todas_render"
NAME = "TodasBot/1.0 (Renderare; +https://todas.se/robotar)"
CLOSED = text_file("User-agent: *\nDisallow: /closed")


def script(source):
    return Answer(source, type="text/javascript")


def runs(source, body="Shown"):
    return page(f"{body}<script>{source}</script>")


def descendants(pid):
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
        except OSError:
            continue
    found = [pid]
    for each in found:
        found += [child for child, parent in parents.items() if parent == each]
    return found[1:]


def command_line(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return ""


def test_a_page_is_read_after_its_scripts_with_every_request_named_signed_and_recorded(cli, serve):
    cdn = serve({"/app.js": script("")}, name="cdn.test", tls=True)
    body = """<style>.off{display:none} @font-face{font-family:f;src:url(/f.woff2)} body{font-family:f}</style>
        <link rel=icon href=/icon.png><img src=/a.png><video src=/v.mp4 autoplay></video>
        <p class=off>Hidden</p><div id=app></div><div id=host></div><script src=/lib.js></script>"""
    source = """host.attachShadow({mode: "open"}).innerHTML = "<p>In shadow</p>";
        fetch("/data", {method: "POST", body: "{}"}).then(r => r.text())
          .then(text => setTimeout(() => app.textContent = text, 1200)); missing();"""
    site = serve(
        {
            "/": redirect("/shop"),
            "/shop": runs(source, body),
            "/lib.js": redirect(f"{cdn.url}/app.js", 302),
            "/data": in_turn(Answer(status=429, headers={"Retry-After": "1"}), Answer("Blå mugg")),
        }
    )
    item = cli.crawl(TASK, site.url).item
    assert (item["final_url"], item["text"]) == (f"{site.url}/shop", "Blå mugg\nIn shadow")
    assert item["script_errors"] == ["ReferenceError: missing is not defined"]
    assert requests(site) == [
        *("GET /robots.txt", "GET /", "GET /shop", "GET /lib.js", "POST /data", "POST /data")
    ]
    assert paths(cdn) == ["/robots.txt", "/app.js"]
    signed = [(each.url + seen.path, seen) for each in (site, cdn) for seen in each.seen]
    assert all(cloudflare_accepts(json.loads(cli.run("keys").out)["keys"][0], signed))
    for url, seen in signed:
        assert seen.agent.endswith(NAME) and "Headless" not in seen.agent
        assert seen.agent.startswith("Mozilla/5.0") or url.endswith("robots.txt")
    assert [row["url"] for row in cli.run("ledger", site.url, "--json").lines] == [
        site.url + path for path in paths(site)
    ]
    assert cli.files_holding("Blå mugg") == ["items-0.jsonl"]


ESCAPES = """
const attempt = (action) => { try { Promise.resolve(action()).catch(() => {}) } catch {} };
const post = (url, body, method = "POST") => fetch(url, {method, body});
for (const [n, to] of [location.origin + "/closed", INSIDE].entries()) for (const action of [
  () => fetch(to + "/fetch"),
  () => fetch("/hop" + n),
  () => import(to + "/module.js"),
  () => document.body.append(Object.assign(document.createElement("iframe"), {src: to + "/frame"})),
  () => document.head.append(Object.assign(document.createElement("link"), {rel: "prefetch", href: to})),
  () => open(to + "/popup"),
  () => navigator.sendBeacon(to + "/beacon", "x"),
  () => new WebSocket(to.replace("http", "ws")),
  () => new EventSource(to + "/events"),
  () => new Worker(URL.createObjectURL(new Blob([`fetch("${to}/worker"); new WebSocket("${to.replace("http", "ws")}")`]))),
  () => new SharedWorker(URL.createObjectURL(new Blob([`fetch("${to}/shared")`]))),
]) attempt(action);
for (const action of [
  () => open("/popup"),
  () => document.forms[0].submit(),
  () => document.forms[1].requestSubmit(),
  () => { const inner = blank.contentDocument; inner.body.innerHTML = "<form action=/inner></form>"; inner.forms[0].submit() },
  () => ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, "/service.js"),
  () => navigator.sendBeacon("/beacon", "x"),
  () => post("/contact", new FormData(document.forms[0])),
  () => post("/contact", new URLSearchParams("a=1")),
  () => post("/cart/add.js", "{}"),
  () => post("/sv/%43heckout", "{}"),
  () => post("/account/login", "{}"),
  () => post("/graphql", JSON.stringify({query: "mutation { cartCreate { cart { id } } }"})),
  () => post("/thing", "{}", "PUT"),
  () => post("/moved", "{}"),
  () => fetch("/cart/add?id=1"),
  () => fetch("/private", {headers: {Authorization: "Basic eDp5"}}),
  () => { const peer = new RTCPeerConnection({iceServers: [{urls: STUN}]}); peer.createDataChannel("x"); return peer.setLocalDescription() },
  () => { alert(1); confirm(1); prompt(1) },
  () => Object.assign(document.createElement("a"), {href: "/file.zip", download: "x"}).click(),
]) attempt(action);
setTimeout(() => document.body.append(" Done"), 2000);
"""


def test_a_script_cannot_break_a_promise(cli, serve):
    cli.env["KODYBOT_ALLOW_NETWORKS"] = "127.0.0.2/32"
    with (
        socket.create_server(("127.0.0.3", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.3", 0))
        inside = f"http://127.0.0.3:{tcp.getsockname()[1]}"
        constants = f'const INSIDE = "{inside}", STUN = "stun:127.0.0.3:{udp.getsockname()[1]}";'
        forms = "<form action=/search><input name=q></form><form method=post action=/send></form>"
        site = serve(
            {
                "/robots.txt": CLOSED,
                "/": runs(constants + ESCAPES, f"Shown{forms}<iframe id=blank></iframe>"),
                "/hop0": redirect("/closed/hop"),
                "/hop1": redirect(inside),
                "/moved": redirect("/cart/add.js", 307),
            },
            ip="127.0.0.2",
        )
        item = cli.crawl(TASK, site.url).item
        for listener, take in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()
    assert item["text"] == "Shown\nDone"
    assert set(requests(site)) == {
        *("GET /robots.txt", "GET /", "GET /hop0", "GET /hop1", "POST /moved", "GET /private")
    }
    assert not any(seen.headers["Authorization"] for seen in site.seen)
    assert any("Disallow: /closed" in each["reason"] for each in item["not_loaded"])


def test_cookies_and_storage_last_for_one_page(cli, serve):
    source = """document.body.append(`[${document.cookie}|${localStorage.a}]`);
        localStorage.a = 1; fetch("/data")"""
    site = serve(
        {"/a": Answer(runs(source), headers={"Set-Cookie": "id=MARKER"}), "/b": runs(source)}
    )
    _, second = cli.crawl(TASK, f"{site.url}/a", f"{site.url}/b").items
    assert second["text"] == "Shown[|undefined]"
    assert [seen.headers["Cookie"] for seen in site.seen] == [None, None, "id=MARKER", None, None]


def test_a_bad_page_costs_that_page_only(cli, serve):
    cases = {
        "refused": Answer(runs("fetch('/ran')"), 403),
        "challenge": page("<script>fetch('/ran')</script>", title="Just a moment..."),
        "not an HTML page": Answer(b"PK", type="application/zip"),
        "robots.txt closes": runs("location = '/closed'"),
        "moves on more than": runs("location = '/?' + Math.random()"),
        "did not settle": runs("while (true);"),
    }
    sites = {reason: serve({"/robots.txt": CLOSED, "/": route}) for reason, route in cases.items()}
    moved = serve({"/": runs("location = '/new'"), "/new": page("Arrived")})
    polling = serve({"/": runs("setInterval(() => fetch('/poll?' + Date.now()), 20)")})
    done = cli.start_crawl(TASK, *(site.url for site in (*sites.values(), moved, polling))).wait(
        timeout=240
    )
    items = {item["url"].rstrip("/"): item for item in done.items}
    for reason, site in sites.items():
        assert reason in items[site.url]["reason"]
        assert {path.partition("?")[0] for path in paths(site)} == {"/robots.txt", "/"}
    assert min(gaps(sites["moves on more than"].seen)) >= 1.0
    assert (items[moved.url]["final_url"], items[moved.url]["text"]) == (
        f"{moved.url}/new",
        "Arrived",
    )
    assert items[polling.url]["text"] == "Shown" and len(polling.seen) <= 5
    assert done.err == ""


def test_one_page_at_a_time_across_processes(cli, serve):
    slow = Answer("", type="text/javascript", delay=2)
    sites = [
        serve({"/": page("Shown<script src=/a.js></script>"), "/a.js": slow}) for _ in range(3)
    ]
    for run in [
        cli.start_crawl(TASK, sites[0].url),
        cli.start_crawl(TASK, sites[1].url, sites[2].url),
    ]:
        assert {item["kind"] for item in run.wait().items} == {"page"}
    assert min(gaps([site.seen[1] for site in sites])) >= 2


def test_a_crashed_browser_costs_one_page_and_none_outlives_the_run(cli, serve):
    stuck = page("<script src=/slow.js></script>")
    site = serve({"/a": stuck, "/b": page("Fine"), "/c": stuck, "/slow.js": Answer(delay=25)})
    run = cli.start_crawl(TASK, *(site.url + path for path in ("/a", "/b", "/c")))
    wait_until(lambda: "/slow.js" in paths(site))
    crashed = descendants(run.process.pid)
    for pid in crashed:
        if "--remote-debugging-pipe" in command_line(pid) and "--type=" not in command_line(pid):
            os.kill(pid, signal.SIGKILL)
    wait_until(lambda: paths(site).count("/slow.js") == 2)
    running = descendants(run.process.pid)
    run.process.terminate()
    done = run.wait(code=1, timeout=20)
    assert "crashed" in done.by_path["/a"]["reason"] and done.by_path["/b"]["text"] == "Fine"
    assert "Traceback" not in done.err and len(running) > 2
    wait_until(lambda: not any(map(command_line, crashed + running)), seconds=5)


def test_without_chromium_the_message_says_how_to_get_it(cli, serve):
    cli.env["KODYBOT_CHROMIUM"] = str(cli.folder / "none")
    site = serve({"/": page("Plain"), "/shell": runs("", body="")})
    assert "apt-get install chromium" in cli.crawl(TASK, site.url, code=1).err
    done = cli.crawl("trial_shell", site.url, f"{site.url}/shell")
    assert done.by_path["/"]["note"] == "Plain" and "Chromium" in done.by_path["/shell"]["reason"]


def test_only_a_shell_is_rendered_and_from_the_answer_in_hand(cli, serve):
    app = page("<script src=/app.js></script>")
    site = serve({"/a": app, "/b": Answer(app, 403), "/app.js": script("document.write('Built')")})
    done = cli.crawl("trial_shell", f"{site.url}/a", f"{site.url}/b")
    assert done.by_path["/a"]["note"] == "Built" and "refused" in done.by_path["/b"]["reason"]
    assert paths(site) == ["/robots.txt", "/a", "/app.js", "/b"]
    assert "Prospektlasning" in site.seen[2].agent and min(gaps(site.seen)) >= 1.0


@pytest.mark.parametrize(
    ("body", "is_shell"),
    [
        ("<div id=root></div><noscript>Turn it on</noscript><script src=a.js></script>", True),
        ("<p>Indlæser…</p><script type=module></script>", True),
        ("<p>Open daily.</p><script src=a.js></script>", False),
        ('<script type="application/ld+json">{}</script>', False),
    ],
)
def test_what_counts_as_an_empty_shell(body, is_shell):
    assert is_empty_shell(Document(page(body), "https://a.test/")) is is_shell
