"""No page can hurt the run."""

import asyncio
import time
from weakref import WeakSet

import pytest
from selectolax.lexbor import LexborHTMLParser

from kodybot.demo.server import Answer
from kodybot.errors import TooCostly
from kodybot.parsing import bounded
from kodybot.parsing.document import Document
from kodybot.todas.view import View
from kodybot.utils import watchdog
from tests.support.wire import page

COSTLY = {
    "fonts": "".join(f"<p><font color=#{n:06x}>x" for n in range(4000)),
    "long link": f'<p><a href="{"x" * 1_000_000}">' + "<p>x" * 5000,
    "attributes": "<div " + " ".join(f"a{n}" for n in range(300_000)) + ">x",
    "end tags": "<span>" * 200_000 + "</x>" * 200_000,
    "depth": "<span>" * 50_000,
    "cells": "<table>" + ("<tr>" + "<td>1" * 10) * 50_000,
}
OPTIONS = "<select>" + "".join(f"<option value={n}>Option {n}</option>" for n in range(40_000))
LONG = "".join(f"<p>Sentence {n} has <b>a few</b> ordinary words in it.</p>" for n in range(40_000))
PANIC = Answer("<html><head><title>x</title><meta", type="text/html")


def test_a_page_s_own_selectors_cannot_take_for_ever():
    hiding = f".no {'div ' * 15}, main > div [title='a b'] i, main > p"
    body = f"<main>{'<div>' * 80}<p title='a b'>Shown <b><i>hidden</i></b>"
    assert View(Document(f"<style>{hiding} {{display: none}}</style>{body}", "")).lines == ["Shown"]


def test_large_pages_take_turns_in_memory(monkeypatch):
    async def visit():
        with watchdog.watched():
            await watchdog.wait_for_room(len(LONG))
            held.add(document := Document(LONG, ""))
            most.append(len(held))
            await asyncio.sleep(0.2)
            return document.title

    async def visit_all():
        await asyncio.gather(visit(), visit(), visit())

    monkeypatch.setattr(watchdog, "MOST_HELD", 200_000)
    held, most = WeakSet(), []
    asyncio.run(visit_all())
    assert most == [1, 1, 1]
    with pytest.raises(TooCostly, match="no room"):
        [Document(LONG, "") for _ in range(3)]


@pytest.mark.parametrize("name", COSTLY)
def test_parsing_stops_at_its_bounds(name, monkeypatch):
    monkeypatch.setattr(bounded, "SECONDS", 0.3)
    with pytest.raises(TooCostly):
        Document(COSTLY[name], "")
    assert Document("<title>Next</title>", "").title == "Next"


@pytest.mark.parametrize("tag", ["div", "body><body"])
def test_a_tag_that_is_quick_to_read_and_slow_to_build_is_not_built(tag, monkeypatch):
    def parser(markup, **options):
        tree = LexborHTMLParser(markup, **options)
        built.append(tree.css_first("[a1]") is not None)
        return tree

    built = []
    monkeypatch.setattr(bounded, "LexborHTMLParser", parser)
    with pytest.raises(TooCostly, match="more than 1 s"):
        Document(f"<{tag} {' '.join(f'a{n}' for n in range(100_000))}>x", "")
    assert built == [False]


@pytest.mark.parametrize("task", ["kody_page", "codai_crawler"])
def test_costly_pages_are_skipped_and_large_ones_read(cli, serve, task):
    costly = [serve({"/": html}) for html in COSTLY.values()]
    healthy = [serve({"/": each}) for each in (OPTIONS, LONG, PANIC, Answer(page("Slow"), delay=4))]
    cli.fresh, cli.env["TEST_PEAK_FILE"] = True, str(peak := cli.folder / "peak")
    done = cli.crawl(task, *(site.url for site in (*costly, *healthy)))
    kinds = {item["url"]: item["kind"] for item in done.items}
    assert [kinds[f"{site.url}/"] for site in costly] == ["skipped"] * len(costly)
    assert [kinds[f"{site.url}/"] for site in healthy] == ["page"] * len(healthy)
    assert int(peak.read_text()) < 700_000


def test_work_that_never_ends_is_ended_and_costs_no_other_site_its_answer(cli, serve):
    def late(seen):
        time.sleep(0.3)
        return Answer(page())

    stuck, slow = serve({"*": late}), serve({"*": Answer(page(), delay=1)})
    done = cli.crawl("trial_stuck", f"{stuck.url}/regex", f"{stuck.url}/recursion", f"{slow.url}/")
    assert "takes more than 4 s" in done.by_path["/regex"]["reason"]
    assert "nested" in done.by_path["/recursion"]["reason"] and done.by_path["/"]["status"] == 200


def test_no_error_of_any_type_hangs_a_visit(cli, serve):
    site = serve({"*": page()})
    done = cli.crawl(
        "trial_stuck", *(f"{site.url}/{n}" for n in ("panic", "cancel", "exit", "")), code=1
    )
    assert [item["kind"] for item in done.items] == ["skipped"] * 3 + ["answered"]
