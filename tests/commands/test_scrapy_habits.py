"""What a Scrapy user tries works, or is refused with a message."""

import json
import re
import shutil
import subprocess

import pytest
import scrapy

import kodybot
from kodybot.demo.server import Answer
from kodybot.tasks.loader import all_tasks
from tests.support.cli import ROOT, SCRAPY
from tests.support.wire import gaps, page


@pytest.fixture
def checkout(cli, tmp_path):
    """Runs `scrapy` in a copy of the project's spiders."""
    shutil.copytree(ROOT / "spiders", tmp_path / "spiders")
    shutil.copy(ROOT / "scrapy.cfg", tmp_path)
    cli.env["PYTHONPATH"] += f":{tmp_path}"

    def run(*arguments, code=0):
        options = dict(cwd=tmp_path, env=cli.environment(), capture_output=True, text=True)
        done = subprocess.run([SCRAPY, *arguments], **options)
        assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    return run


def test_a_longer_delay_holds_for_every_request_and_a_shorter_one_for_none(cli, serve):
    image = Answer(b"GIF89a", headers={"Content-Type": "image/gif"})
    routes = {"/": page('<img src="/a.gif"><img src="/b.gif">'), "*": image}
    slow, quick = serve(routes), serve({"*": page()})
    runs = (
        cli.start_crawl("kody_page", slow.url, options=("-s", "DOWNLOAD_DELAY=2")),
        cli.start_crawl("kody_page", quick.url, options=("-s", "DOWNLOAD_DELAY=0")),
    )
    assert runs[0].wait().err == "" and "DOWNLOAD_DELAY below 1 s" in runs[1].wait().err
    assert len(slow.seen) == 4 and min(gaps(slow.seen)) >= 2 and min(gaps(quick.seen)) >= 1
    assert "no breach" in cli.run("audit").out
    cli.crawl("kody_page", slow.url, options=("-s", "DOWNLOAD_DELAY=soon"), code=2)


def test_ones_own_pipeline_runs_between_two_checks_of_the_fields(cli, serve):
    site = serve({"/extra": page("mugs")})
    own = {
        "tests.support.own_pipelines.Shout": -5,
        "pipelines.allowed_fields.AllowedFieldsPipeline": None,
    }
    options = ("-s", f"ITEM_PIPELINES={json.dumps(own)}")
    done = cli.crawl("trial_rogue", f"{site.url}/extra", options=options)
    assert (done.out, done.err) == ("saw <html False\n", "")
    assert done.item["note"] == "<HTML" and cli.files_holding("smuggled") == []


def test_ones_own_pipeline_may_drop_an_item(cli, serve):
    options = ("-s", 'ITEM_PIPELINES={"tests.support.own_pipelines.Drop": 1}', "-L", "INFO")
    done = cli.crawl("kody_page", serve({"/": page("MARKER")}).url, options=options)
    assert done.items == [] and "A pipeline dropped page" in done.err and "MARKER" not in done.err


def test_each_setting_without_effect_is_named(cli, serve):
    site = serve({"/": page()})
    in_vain = ("USER_AGENT=x", "COOKIES_ENABLED=1", "HTTPCACHE_ENABLED=1", "JOBDIR=jobs")
    in_vain += (
        "RETRY_TIMES=2",
        "CONCURRENT_REQUESTS_PER_IP=1",
        'DOWNLOADER_MIDDLEWARES={"a.B": 1}',
    )
    heeded = ("CLOSESPIDER_TIMEOUT=100", "LOG_SHORT_NAMES=1", "MY_OWN=1")
    options = [part for each in (*in_vain, *heeded) for part in ("-s", each)]
    named = re.findall(
        r"(\w+) has no effect", cli.crawl("kody_page", site.url, options=options).err
    )
    assert named == sorted(each.partition("=")[0] for each in in_vain)
    in_custom_settings = cli.crawl("trial_loose", site.url).err
    assert "USER_AGENT has no" in in_custom_settings and "HANDLERS has no" in in_custom_settings


def test_the_downloader_stats_are_what_the_server_saw(cli, serve):
    site = serve({"/": Answer("", 301, {"Location": "/b"}), "/b": page("x" * 5000)})
    log = cli.crawl("kody_page", site.url, "http://10.0.0.1/", options=("-L", "INFO")).err
    stats = {name: int(n) for name, n in re.findall(r"'downloader/([\w/]+)': (\d+)", log)}
    assert 5000 < stats.pop("response_bytes") < 6000 and 300 < stats.pop("request_bytes") < 1500
    assert len(site.seen) == 3 and stats == {
        **dict.fromkeys(("request_count", "request_method_count/GET", "response_count"), 3),
        **{f"response_status_count/{status}": 1 for status in (200, 301, 404)},
    }


def test_parse_shows_the_items(cli, serve):
    site = serve({"/": page(title="Mugs")})
    [item] = cli.run("parse", site.url, "--spider", "kody_page", "--pipelines").lines
    assert item["title"] == "Mugs"
    assert "--spider TASK" in cli.run("parse", site.url, code=2).err
    assert "callbacks" in cli.run("parse", site.url, "--spider", "kody_page", "-c", "x", code=2).err


def test_help_gives_each_example_a_line(cli):
    assert "\n  scrapy block --list\n" in cli.run("block", "-h").out


def test_version_and_the_refused_commands(cli):
    assert cli.run("version").out == f"kodybot {kodybot.__version__}\nScrapy {scrapy.__version__}\n"
    for command in ("runspider", "view", "bench", "check", "fetch"):
        assert "`make " in (said := cli.run(command, "--nolog", code=2).err) or "scrapy " in said


def test_genspider_writes_a_task_that_runs_and_that_a_block_reaches(checkout, cli, serve, tmp_path):
    site = serve({"/": page(title="Quinces")})
    assert "scrapy crawl books" in checkout("genspider", "books", site.url)
    assert '"title": "Quinces"' in checkout("crawl", "books", "-O", "-:jsonl")
    checkout("block", site.url, "--bot", "kody", "--site")
    assert cli.files_holding("Quinces") == []
    files = {*tmp_path.glob("spiders/**/*.py")}
    for name in ("books", "kody_page", "page", "../x"):
        checkout("genspider", name, "example.com", code=2)
    assert {*tmp_path.glob("spiders/**/*.py")} == files


def test_a_helper_is_no_task_and_a_stock_spider_is_refused(checkout, tmp_path):
    (tmp_path / "spiders/kody/helpers.py").write_text("from spiders.kody.page import Page\n")
    stock = "import scrapy\nclass Quotes(scrapy.Spider):\n    name = 'quotes'\n"
    (tmp_path / "spiders/quotes.py").write_text(stock)
    assert checkout("list").split() == sorted([*all_tasks(), "quotes"])
    assert "kody_news" in checkout("crontab")
    checkout("status")
    assert "genspider" in checkout("crawl", "quotes", code=2)


def test_the_released_example_runs_unchanged(checkout, serve, tmp_path):
    shutil.copy(ROOT / "tests/storage/format1/title.py.txt", tmp_path / "spiders/kody/title.py")
    url = serve({"/": page(title="Mugs")}).url
    assert '"title": "Mugs"' in checkout("crawl", "kody_title", "-a", f"url={url}", "-O", "-:jsonl")
