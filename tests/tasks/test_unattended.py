"""Runs that nobody watches: what they store, and how they say that they fell short."""

import json
import random
import threading
import time

import pytest

from kodybot.demo.server import Answer
from kodybot.errors import WrongCall
from kodybot.tasks.loader import all_tasks
from tests.support.wire import page, pages_of, wait_until


def feed(*urls):
    entries = "".join(f"<item><title>{url}</title><link>{url}</link></item>" for url in urls)
    return Answer(f'<rss version="2.0"><channel>{entries}</channel></rss>', type="application/xml")


@pytest.mark.parametrize("name", all_tasks())
def test_no_argument_may_be_empty(name):
    arguments = all_tasks()[name].Arguments
    for field in arguments.model_fields.keys() - {"category_base"}:
        with pytest.raises(WrongCall, match="is empty"):
            arguments.parse(name, {field: " "})


def test_what_was_not_done_does_not_look_done(cli, serve):
    sites = [serve({"/": Answer(page(), delay=3 * bool(n))}) for n in range(4)]
    cli.run("sites", "add", *(site.url for site in sites), "--bot", "kody", "--as", "advert")
    for empty in ("", ", "):
        cli.crawl("kody_destination_check", url=empty, code=2)
    assert not any(site.seen for site in sites) and "has not run" in cli.run("status").out

    cli.crawl("kody_destination_check", options=["-s", "CLOSESPIDER_ITEMCOUNT=1"], code=1)
    log = cli.folder / "job.log"
    cli.crawl("kody_page", _job="a1", max_page=3, options=["-s", f"LOG_FILE={log}"], code=2)
    assert "no argument 'max_page'" in log.read_text()
    states = {
        each["task"]: (each["health"], each["last_run"]["state"])
        for each in cli.run("status", "--json", code=1).lines
        if each["last_run"]
    }
    assert states == {
        "kody_destination_check": ("failing", "stopped"),
        "kody_page": ("failing", "failed"),
    }


def test_a_second_job_leaves_the_export_of_the_first_whole(cli, serve):
    go_on, other = threading.Event(), serve({"*": page("Other")})
    slow = serve({"/a": page("A"), "/b": lambda seen: go_on.wait(25) and Answer(page("B"))})
    cli.run("sites", "add", f"{slow.url}/a", f"{slow.url}/b", "--bot", "kody", "--as", "advert")
    lines, whole = cli.folder / "night.jsonl", cli.folder / "night.json"
    job = ("crawl", "kody_destination_check", "-O", lines, "-O", whole)
    first = cli.start(*job)
    wait_until(lambda: lines.exists() and lines.read_text())
    second = cli.start(*job, "-a", "_job=second")
    by_hand = ("crawl", "kody_page", "-a", f"url={other.url}", "-O")
    joining, refused = cli.start(*by_hand, lines), cli.start(*by_hand, whole)
    assert "still running" in second.wait().err and "adds to it" in joining.wait().err
    assert "Another run is writing" in refused.wait(code=1).err
    go_on.set()
    first.wait()
    kinds = [json.loads(line)["kind"] for line in lines.read_text().splitlines()]
    assert sorted(kinds) == ["destination", "destination", "page"]
    assert len(json.loads(whole.read_text())) == 2 and len(pages_of(other)) == 1
    assert cli.run("results", "--runs", "--run", "second", "--json").lines[0]["state"] == "gave way"


def test_each_article_is_stored_once_through_kills_overlaps_and_a_full_export(cli, serve, database):
    papers = [serve({"*": page("<p>Nyt fra byen.</p>")}) for _ in range(6)]
    feeds, chance = [f"{paper.url}/feed" for paper in papers], random.Random(1)

    def publish(count):
        for paper in papers:
            paper.routes["/feed"] = feed(*(f"{paper.url}/{n}" for n in range(count)))
        return [f"{paper.url}/{n}" for paper in papers for n in range(count)]

    publish(2)
    full = cli.crawl("kody_news", *feeds, options=["-O", "/dev/full:jsonl"], code=1).err
    assert "No space left" in full and "scrapy results --run" in full and "Traceback" not in full
    articles, asked = publish(6), len(papers[0].seen)
    killed = cli.start_crawl("kody_news", *feeds)
    wait_until(lambda: len(papers[0].seen) > asked + 1)
    time.sleep(chance.uniform(0, 0.05))
    killed.process.kill()
    exported = killed.wait(code=-9).items
    for run in [cli.start_crawl("kody_news", *feeds) for _ in range(2)]:
        exported += run.wait().items
    stored = cli.run("results", "kody_news", "--kind", "article", "--json").lines
    assert sorted(item["url"] for item in stored) == sorted(articles)
    assert all(item in stored for item in exported if item["kind"] == "article")
