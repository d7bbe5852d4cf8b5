import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from fastapi import HTTPException
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from kodybot.codai.items import FetchedPage
from kodybot.demo.server import Answer, redirect, text_file
from kodybot.server.access import RateLimit
from kodybot.server.agents import part_of
from tests.support.serving import KEY, WITH_KEY, serving
from tests.support.wire import gaps, page, paths

LONG = "The ferry leaves at nine. " + "It calls at every island on the way north. " * 80


def test_search_verifies_quotes_and_keeps_the_long_one_for_key_holders(cli, serve, database):
    site, closed = serve({"/": page(f"<p>{LONG}</p>")}), serve({"/": page("The ferry is red.")})
    cli.crawl("codai_crawler", site.url, closed.url)
    site.routes["/"] = page(f"<p>{LONG.replace('nine', 'ten')}</p>")
    closed.routes["/robots.txt"] = text_file("User-agent: codai-search\nDisallow: /")
    with serving(cli) as server:

        def search(headers=None, **params):
            return server.http.get("/search", params=params, headers=headers)

        answer = search(query="when does the ferry leave", max_age=0).json()
        [result], [skipped] = answer["results"], answer["skipped"]
        assert (result["kind"], result["url"], result["verified"]) == (
            "result",
            site.url + "/",
            True,
        )
        assert "leaves at ten" in result["quote"] and len(result["quote"]) <= 300
        assert "robots.txt closes" in skipped["reason"]
        assert site.seen[-1].agent.startswith("codai-search/1.0")

        stored = dict(q="ferry", max_age=3600)
        assert search(**stored, offset=1).json()["results"] == [] and answer["suggestion"] is None
        assert search(q="frery").json() == {
            "results": [],
            "skipped": [],
            "suggestion": "ferry",
            "next_offset": None,
        }
        assert search(**stored, length=301).status_code == 401
        assert search(**stored, limit=51).status_code == 401
        assert search({"Authorization": "Bearer wrong"}, **stored).status_code == 401
        [longer] = search({"X-API-Key": KEY}, **stored, length=9999).json()["results"]
        assert 1500 < len(longer["quote"]) <= 2000
        for odd in ('"', "ferry AND (", "\0", "", "ferry " * 2000):
            assert search(query=odd, max_age=3600).status_code == 200
        for wrong in ({"limit": 0}, {"since": "soon"}, {"site": "not a site!"}, {"colour": "red"}):
            assert search(**stored, **wrong).status_code == 422

        refusals = [each for _ in range(61) if (each := search(q="x")).status_code == 429]
        assert int(refusals[0].headers["Retry-After"]) <= 60
        assert search(WITH_KEY, **stored).json()["results"]

        cli.run("block", site.url, "--bot", "codai")
        assert search(WITH_KEY, **stored).json()["results"] == []
        assert cli.files_holding("every island") == ["items-0.jsonl"]
    assert "WARNING" not in server.log and "ERROR" not in server.log


def test_fetch_needs_a_key_and_keeps_the_spiders_promises(cli, serve):
    article = page(
        "<main><h1>Tides</h1><p>High water is at noon.</p><a href='/more'>more</a></main>"
    )
    site, private = serve({"/a": article, "/old": redirect("/a")}), serve({}, ip="127.0.1.1")
    site.routes |= {"/in": redirect(private.url), "/gone": Answer(status=404)}
    cli.env["KODYBOT_ALLOW_NETWORKS"] = "127.0.0.0/24"
    with serving(cli, "-L", "DEBUG", "--logfile", cli.folder / "log") as server:

        def fetch(url, headers=WITH_KEY, **params):
            return server.http.get("/fetch", params={"url": url, **params}, headers=headers)

        refused = fetch(site.url + "/a", {})
        assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert site.seen == []

        with ThreadPoolExecutor() as pool:
            moved, plain = pool.map(
                lambda call: fetch(site.url + call[0], format=call[1]).json(),
                [("/old?about=myillness", "markdown"), ("/a", "text")],
            )
        assert moved["final_url"] == site.url + "/a" and "# Tides" in moved["text"]
        assert "High water" in plain["text"] and "#" not in plain["text"]
        assert sorted(paths(site)) == ["/a", "/a", "/old?about=myillness"]
        assert min(gaps(site.seen)) >= 1
        assert all(seen.agent.startswith("codai-fetch/1.0") for seen in site.seen)

        assert fetch(private.url).status_code == fetch(site.url + "/in").status_code == 403
        assert private.seen == []
        gone = fetch(site.url + "/gone")
        assert (gone.status_code, gone.json()["kind"], gone.json()["status"]) == (
            502,
            "skipped",
            404,
        )
        assert fetch("ftp://files.test/a").status_code == 422

        (cli.home / "api-keys.txt").write_bytes(b"\xef\xbb\xbffrom-the-file  # Ana\r\n")
        cli.run("block", site.url + "/a", "--bot", "codai")
        blocked = fetch(site.url + "/a", {"Authorization": "bearer from-the-file"})
        assert blocked.status_code == 403 and "blocked" in blocked.json()["reason"]
        assert fetch(site.url + "/a", {"Authorization": "Bearer Ana"}).status_code == 401

        described = server.http.get("/openapi.json").json()["paths"]
        assert list(described)[:2] == ["/search", "/fetch"]
        assert described["/fetch"]["get"]["security"] == [{"ApiKey": []}]
        assert {} in described["/search"]["get"]["security"]
        assert server.url.startswith("http://127.0.0.1:")
        assert server.http.get("/", headers={"Host": "rebound.example"}).status_code == 421

    rows = cli.run("ledger", site.url, "--json").lines
    assert len(rows) == len(site.seen) and {row["task"] for row in rows} == {"codai_fetch"}
    assert cli.files_holding("myillness") == cli.files_holding("High water") == []
    assert cli.files_holding(KEY) == []


def test_the_official_mcp_client_can_search_and_fetch(cli, serve):
    book = "".join(f"Line {n} of the timetable.\n" for n in range(16_000))
    site = serve({"/": page(f"<p>{LONG}</p>", title="Ferries"), "/book": text_file(book)})
    cli.crawl("codai_crawler", site.url)

    async def session(url, headers, calls, **options):
        async with (
            httpx2.AsyncClient(headers=headers, timeout=90, trust_env=False) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
        ):
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["search", "fetch"]
            return [await client.call_tool(*call) for call in calls]

    calls = [
        ("search", {"query": "when does the ferry leave", "since": "2001-01-01"}),
        ("search", {"query": "ferry", "length": 1000, "max_age": 3600}),
        ("fetch", {"url": site.url + "/?about=myillness"}),
        ("fetch", {"url": site.url + "/missing?about=myillness"}),
        ("search", {"query": "ferry", "limit": 0}),
    ]
    with serving(cli, "-L", "DEBUG", "--logfile", cli.folder / "log") as server:
        found, longer, fetched, _, _ = asyncio.run(session(server.url, {}, calls, mode="legacy"))
        [result] = found.structured_content["results"]
        assert (result["url"], result["title"], result["verified"]) == (
            site.url + "/",
            "Ferries",
            True,
        )
        for refused in (longer, fetched):
            assert refused.is_error and "API key" in refused.content[0].text

        _, longer, fetched, missing, wrong = asyncio.run(session(server.url, WITH_KEY, calls))
        assert len(longer.structured_content["results"][0]["quote"]) > 300
        assert fetched.structured_content["text"].startswith("The ferry leaves at nine.")
        assert missing.is_error and "404" in missing.content[0].text
        assert wrong.is_error and "limit" in wrong.content[0].text

        def read(*parts):
            calls = [("fetch", {"url": site.url + "/book", **each}) for each in parts]
            return asyncio.run(session(server.url, WITH_KEY, calls))

        [answer] = read({})
        first = answer.structured_content
        assert len(answer.model_dump_json()) < 50_000 and first["text"].endswith(".\n")
        assert (first["truncated"], first["total_length"]) == (True, len(book))
        rest, *wrong = read(
            {"offset": first["next_offset"], "length": 500_000}, {"offset": 10**6}, {"offset": -1}
        )
        assert first["text"] + rest.structured_content["text"] == book
        assert rest.structured_content["next_offset"] is None
        assert all(each.is_error and "offset" in each.content[0].text for each in wrong)

        foreign = server.http.post("/mcp", json={}, headers={"Origin": "https://other.example"})
        assert foreign.status_code == 403
    assert cli.files_holding("myillness") == cli.files_holding("when does the ferry") == []


@given(st.text("ab \n", max_size=60), st.integers(1, 20))
def test_the_parts_of_a_page_add_up_to_it(text, length):
    whole = FetchedPage(
        url="", final_url="", status=200, content_type="", title="", text=text, truncated=False
    )
    parts = [part_of(whole, 0, length)]
    while (offset := parts[-1].next_offset) is not None:
        parts.append(part_of(whole, offset, length))
    assert "".join(part.text for part in parts) == text
    assert all(0 < len(part.text) <= length for part in parts) or not text


def test_a_port_in_use_is_a_failure_with_a_message(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli.run("serve", "--port", taken.getsockname()[1], code=1)
    assert "already in use" in done.err and "Traceback" not in done.err


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 6))))
def test_a_client_is_refused_exactly_when_its_last_uses_fill_the_limit(calls):
    limit, now, allowed = RateLimit(3, 10, "calls"), 0, {"a": [], "b": []}
    for client, pause in calls:
        now += pause
        if sum(at > now - 10 for at in allowed[client]) < 3:
            limit.spend(client, now)
            allowed[client].append(now)
        else:
            with pytest.raises(HTTPException) as refused:
                limit.spend(client, now)
            assert int(refused.value.headers["Retry-After"]) == allowed[client][-3] + 10 - now
