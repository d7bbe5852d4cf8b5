import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from kodybot.config import Config
from kodybot.demo.server import Answer, redirect, text_file
from kodybot.errors import WrongCall
from kodybot.reports import charts
from kodybot.reports.client import sites_named
from kodybot.reports.period import Period
from kodybot.reports.study import QUESTIONS, study_report
from kodybot.storage import findings, visits
from kodybot.storage.causes import Cause
from kodybot.storage.opening import open_state
from kodybot.storage.tables.core import ledger
from spiders.todas.data_study.study import INDICATORS, Indicators
from tests.support.cli import ROOT
from tests.support.reports import sections, site_report, texts
from tests.support.stored import SHOP, finding, found, kept, ran
from tests.support.wire import page

HOSTILE = '</style><script>alert(1)</script><img src="//x.example/">{{ 7*7 }}'


@pytest.fixture
def state(database):
    state = open_state(database)
    yield state
    state.close()


def test_a_site_report_has_findings_by_severity_and_what_is_new_and_resolved(database, state):
    old, mended = finding("old", severity="warning"), finding("mended")
    found(state, old, mended, finding("long-gone"), finding("muted"), days_ago=20)
    found(state, checked=["long-gone"], days_ago=10)
    urgent = finding("urgent", "cart", "critical", evidence="It answered 500.", fix="Call us.")
    found(state, old, urgent, checked=["mended"])
    found(state, urgent, task="todas_audit")
    found(state, finding("theirs", site="https://other.example/"), site="https://other.example/")
    with state.writing() as tx:
        findings.mute(tx, SHOP, "muted", findings.EVERY_PAGE, None)

    report = site_report(database, state, "shop.example", 7)
    assert texts(report, ".lead") == ["2 things to fix, 1 of them critical."]
    assert texts(report, ".tile b") == ["1", "0", "1", "0", "1", "1"]
    first, second = texts(report, ".finding")
    assert "shop.example/cart new" in first and "It answered 500. Fix Call us." in first
    assert "About old." in second and "new" not in second
    assert "About mended." in sections(report)["Resolved in the last 7 days"]
    assert not any(f"About {check}" in report for check in ("long-gone", "muted", "theirs"))
    assert "1 muted finding" in report
    days = [day.partition(": ")[2] for day in texts(report, "svg title")]
    assert (days[0], days[12], days[-1]) == (
        "2 error, 1 warning",
        "1 error, 1 warning",
        "1 critical, 1 warning",
    )
    assert "About long-gone" in site_report(database, state, "shop.example", 30)


def test_a_site_report_has_the_results_that_its_owner_can_act_on(cli, serve):
    robots = text_file("User-agent: OAI-SearchBot\nDisallow: /")
    sale = page("<h1>Kop</h1><p>249 kr.</p>", lang="da")
    shop = serve({"/robots.txt": robots, "/sale": sale, "/shut": Answer(status=403)})
    cli.crawl("kody_destination_check", *(f"{shop.url}/{p}" for p in ("sale", "gone", "shut")))
    cli.crawl("kody_pixel_check", f"{shop.url}/sale", f"{shop.url}/shut")
    cli.crawl("kody_ai_access", shop.url)

    report = cli.run("report", shop.url, "-o", "-").out
    shown = {title: text.replace(shop.url[7:], "") for title, text in sections(report).items()}
    assert texts(report, ".lead") == ["3 things to fix."]
    assert "unreachable /gone It answered 404" in shown["Advert pages"]
    assert "Its price is 249 DKK." in shown["Advert pages"]
    assert "unknown /shut" in shown["Advert pages"]
    assert "not installed /sale" in shown["Pixel"] and "not read /shut" in shown["Pixel"]
    assert "shut out AI search OAI-SearchBot" in shown["AI access"]


def test_text_from_a_page_stays_text_and_the_file_needs_nothing_else(cli):
    state = open_state(config := Config.load(cli.env))
    hostile = dict.fromkeys(("message", "evidence", "fix"), HOSTILE + "\u202e")
    found(state, finding(path='?token=hush&a="><b>', **hostile))
    with state.writing() as tx:
        visits.save(
            tx,
            [
                visits.Visit(
                    "todas_audit", "todas", "", SHOP, {SHOP: visits.Address("unread", HOSTILE)}
                )
            ],
        )
    report = site_report(config, state, "shop.example", 7)
    tree = LexborHTMLParser(report)
    assert texts(report, ".evidence") == [HOSTILE] and "hush" not in report
    assert not tree.css("script, link, iframe, [src], use, image") and "url(" not in report
    assert all(a.attrs["href"].startswith(SHOP) for a in tree.css("[href]"))


def test_unread_is_reported_as_neither_broken_nor_well_until_it_is_read(cli, serve):
    shut, ranking = serve({"*": Answer(status=403)}), serve({"/": page("x"), "/old": redirect("/")})
    cli.crawl("todas_ranking_pages", shut.url, f"{ranking.url}/old", f"{ranking.url}/gone")
    state = open_state(config := Config.load(cli.env))
    report = site_report(config, state, "127.0.0.2", 7)
    assert texts(report, ".lead") == ["The site could not be read."]
    assert "403" in sections(report)["Ranking pages"] and not texts(report, ".tile, .error, .good")
    listed = sections(site_report(config, state, "127.0.0.3", 7))["Ranking pages"]
    assert listed.index("not indexable") < listed.index("moved")

    shut.routes["*"] = page("open again")
    cli.crawl("todas_ranking_pages", f"{shut.url}/another")
    report = cli.run("report", shut.url, "-o", "-").out
    assert texts(report, ".lead") == ["Nothing to fix was found."]


def test_the_overview_lists_the_worst_site_and_the_failing_task_first(cli, state, tmp_path):
    cli.run("sites", "add", "new.example", "--bot", "kody")
    found(state, finding(severity="info", site="https://a.example/"), site="https://a.example/")
    found(state, finding(severity="critical"))
    found(state, finding(site="https://b.example/"), site="https://b.example/")
    ran(state, "1", "done", "kody_page")
    ran(state, "2", "failed", "todas_render", error=HOSTILE)
    done = cli.run("report", "-o", file := tmp_path / "made" / "all.html")
    assert done.out == f"{file}\n"
    report = file.read_text()
    worst, second, unchecked, mild = texts(report, "tbody tr")
    assert worst.startswith("shop.example 1 critical") and mild.startswith("a.example nothing")
    assert texts(report, ".lead")[0].startswith(
        "Something to fix on 2 of 4 sites. 1 not checked. 1 task failing"
    )
    assert second.startswith("b.example 1 error")
    assert unchecked.startswith("new.example customer not checked")
    assert sections(report)["Tasks"].startswith("Tasks failing todas_render")
    assert "2 runs in the last 7 days, of which 1 failed" in report and "<script" not in report


def test_the_study_keeps_unknowns_apart_and_counts_a_store_once(database, state):
    def store(name, shut_out=(), **answers):
        return Indicators(url=f"https://{name}.example/", ai_robots_shut_out=[*shut_out], **answers)

    kept(state, "todas_data_study", store("www.a", ucp=False), days_ago=3)
    kept(
        state,
        "todas_data_study",
        store("a", platform="Shopify", ucp=True, ai_robots_allowed=True),
        store("b", platform="Shopify", ucp=True, ai_robots_allowed=True),
        store("c", ["GPTBot"], platform="WooCommerce", ucp=False, ai_robots_allowed=False),
        store("d"),
    )
    report = study_report(database, state)
    assert set(QUESTIONS) == set(INDICATORS) and ".example" not in report
    assert "4 stores" in report and "1 of them could not be read" in report
    measures = {text.split()[0]: text for text in texts(report, ".measure")}
    assert measures["UCP"].endswith("2 yes, 1 no, 1 unknown 67%")
    assert measures["Sitemap"].endswith("0 yes, 0 no, 4 unknown –")
    assert measures["Shopify"].endswith("67%") and measures["GPTBot"].endswith("1 store 33%")


def test_the_command_names_its_file_and_refuses_wrong_calls(cli, tmp_path):
    found(open_state(Config.load(cli.env)), finding())
    command = [sys.executable, "-m", "kodybot", "report", "https://www.shop.example/any"]
    env = cli.environment() | {"PYTHONPATH": str(ROOT)}
    file = Path(subprocess.check_output(command, cwd=tmp_path, env=env, text=True).strip())
    assert file.parent == tmp_path and file.match("report-shop.example-20??-??-??.html")
    assert "About page-broken." in file.read_text()
    assert "Nothing is stored about typo.example" in cli.run("report", "typo.example", code=2).err
    assert "todas_data_study" in cli.run("report", "--study", code=2).err
    assert cli.run("report", "-o", file / "x", code=1).err.startswith("Cannot write")


HOURS = st.integers(0, 24 * 80)


@given(st.lists(st.tuples(HOURS, st.none() | HOURS), max_size=30))
def test_each_day_of_the_chart_counts_what_was_open_when_it_ended(spans):
    start = 1_700_006_400
    rows = [
        dict(first_seen=start + began * 3600, resolved_at=hours and start + (began + hours) * 3600)
        for began, hours in spans
    ]
    periods = [Cause([SimpleNamespace(**row, severity="error", bot="", url="")]) for row in rows]
    chart = charts.findings_by_day(periods, None, Period.of_days(start + 81 * 86400, UTC, 7))
    assert charts.FEWEST_DAYS <= len(chart.columns) <= charts.MOST_DAYS
    for day, counts in chart.columns:
        end = datetime.combine(day, datetime.max.time(), UTC).timestamp()
        if counts:
            open_ = sum(each.began <= end < (each.ended or end + 1) for each in periods)
            assert counts["error"] == open_ <= chart.top


def test_a_site_that_was_only_asked_has_a_report_that_is_not_green(cli, serve):
    site = serve({"/": Answer("Here")})
    cli.crawl("kody_link_check", site.url)
    assert "has not been checked" in cli.run("report", site.url, "-o", "-").out


def test_a_host_that_was_never_asked_has_no_report_whatever_its_domain_has(database):
    texts = ("token", "bot", "run", "task", "user_agent", "role", "method", "robots_rule")
    row = dict.fromkeys(texts, "") | dict(at=1, signed=False, gap=1, site="shop.example")
    with open_state(database).writing() as tx:
        urls = ("https://www.blog.shop.example/a", "http://help.shop.example:8080/")
        tx.execute_many(ledger.insert(), [dict(row, url=url) for url in urls])
        for host in ("blog.shop.example", "help.shop.example", "shop.example"):
            assert sites_named(tx.connection, tx.now, host)[0] == host
        for host in ("blgo.shop.example", "b_og.shop.example", "log.shop.example", "shop.test"):
            with pytest.raises(WrongCall):
                sites_named(tx.connection, tx.now, host)
