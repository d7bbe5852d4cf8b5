"""A client's report: what comes first, whose it is, and what a month adds up to."""

import re
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.config import LANGUAGES, Config
from kodybot.errors import WrongCall
from kodybot.operations.findings import every_check
from kodybot.operations.verdicts import State
from kodybot.reports import labels
from kodybot.reports.client import client_report, sites_named
from kodybot.reports.guides import guides
from kodybot.reports.logo import data_address
from kodybot.reports.overview import file_stem
from kodybot.reports.period import Nights, Period
from kodybot.storage.opening import open_state
from kodybot.tasks.clients import ClientTask
from kodybot.tasks.loader import all_tasks
from kodybot.todas.items import StoreVisit
from kodybot.utils.translation import catalogue, languages
from tests.support.english import english_in
from tests.support.reports import sections, site_report, texts
from tests.support.stored import SHOP, finding, found, kept
from tests.support.wire import links, page

STOCKHOLM = ZoneInfo("Europe/Stockholm")


def at(month, day, hour=4, minute=0):
    return datetime(2026, month, day, hour, minute, tzinfo=STOCKHOLM).timestamp()


def add_sheet(cli, *rows):
    (sheet := cli.folder / "clients.csv").write_text(
        "\n".join(("client,language,url,role,status,platform", *rows))
    )
    cli.run("sites", "add", sheet)


def test_every_check_has_a_guide_and_every_task_and_state_a_name():
    listed = [check for guide in guides().values() for check in guide["checks"]]
    # The platform watch's sources are no client's.
    assert sorted([*listed, "source-failing"]) == sorted(every_check())
    for guide in guides().values():
        assert guide.keys() - labels.PLATFORMS.keys() == {"checks", "why", "anywhere"}
        assert not re.search(
            "Shopify|Online Store", guide["anywhere"] + guide.get("woocommerce", "")
        )
    assert {
        t.name for t in all_tasks().values() if issubclass(t, ClientTask)
    } == labels.TASKS.keys()
    assert {state.value for state in State} - {*labels.STORED} == {"problem", "fine"}


@pytest.mark.parametrize("domain", ["reports", "findings"])
def test_a_translation_has_its_messages_placeholders_and_no_english(domain):
    assert set(languages(domain)) == set(LANGUAGES)
    for message in (m for code in LANGUAGES[1:] for m in catalogue(domain, code) if m.id):
        for form in message.string if message.pluralizable else [message.string]:
            names = [set(re.findall(r"%\(\w+\)s", str(text))) for text in (message.id, form)]
            assert names[0] == names[1] and not english_in(re.sub(r"%\(\w+\)s", "", form)), form


def test_the_three_most_urgent_come_first_with_a_fix_for_each_sites_platform(cli):
    woo, other = "https://woo.example/", "https://other.example/"
    add_sheet(
        cli,
        f"Åsa & Co,en,{SHOP},store,connected,shopify",
        f"Åsa & Co,en,{woo},store,connected,woocommerce",
        f"Åsa & Co,en,{other},store,connected,",
    )
    state = open_state(config := Config.load(cli.env))
    shopifys = dict(fix="Open Online Store.")
    found(state, finding("noindex"), finding("title-missing", severity="warning"))
    found(state, finding("price-zero", site=woo, **shopifys), site=woo)
    found(state, finding("store-password", "", "critical", other, **shopifys), site=other)

    report = site_report(config, state, "åsa & co")
    assert texts(report, "h1") == ["Åsa & Co"] and texts(report, "h2")[0] == "Do these first"
    first = ["About store-password.", "About price-zero.", "About noindex."]
    assert texts(report, ".first h3") == first
    assert texts(report, ".first .fix b") == ["Fix", "Fix in WooCommerce", "Fix in Shopify"]
    assert (
        "Open Online Store." not in report
        and "About title-missing" in sections(report)["Also to fix"]
    )
    assert len(texts(report, ".note")) == 3
    assert texts(site_report(config, state, "woo.example"), "h3")[0] == "About price-zero."


def test_a_month_adds_up_in_the_agencys_time_zone(cli, database):
    add_sheet(cli, f"Butiken,sv,{SHOP},store,connected,")
    state, config = open_state(database), replace(database, time_zone=STOCKHOLM)

    def ago(moment):
        return (state.now() - moment) / 86400

    nights = {
        at(9, 30, 23, 30): "before",
        at(10, 1, 0, 30): "before quick",
        at(10, 2): "before slow",
        at(10, 4): "slow quick",
        at(10, 6): "slow left",
        at(10, 31, 23, 30): "left",
        at(11, 1, 0, 30): "after",
    }
    for moment, checks in nights.items():
        listed = (finding(check, check) for check in checks.split())
        found(state, *listed, checked=["before", "quick", "slow", "left"], days_ago=ago(moment))
        visit = StoreVisit(url=SHOP, answers=1, unread=0, checks=1, new=0, open=0, resolved=0)
        kept(state, "todas_night_watch", visit, visit, days_ago=ago(moment))
    with state.reading() as connection:
        period = Period.of_month(at(11, 3), STOCKHOLM, "last")
        report = client_report(
            config, connection, *sites_named(connection, period.now, "Butiken"), period
        )
    state.close()
    assert texts(report, ".eyebrow") == ["Månadsrapport · oktober 2026"]
    assert texts(report, ".tile") == [
        *("4 hittade", "4 åtgärdade"),
        *("3 dygn typisk tid till åtgärd", "5 av 31 bevakade nätter"),
    ]
    assert "började: 1. När den slutade: 1." in sections(report)["Månaden i siffror"]
    assert len(texts(report, "svg title")) == 31
    assert sections(report)["Åtgärdat i oktober 2026"].count("About quick") == 2


def test_nights_count_from_the_first_that_was_due_and_are_unknown_once_pruned():
    this = Period.of_month(at(10, 10, 2), STOCKHOLM, "this")
    assert Nights.of([at(10, 8), at(10, 9)], at(10, 5, 15), this) == (2, 4)
    assert Nights.of([at(10, 10, 1)], at(10, 10, 0), this) == (1, 1)
    assert Nights.of([], at(10, 10, 0), this) == (0, 0)
    assert Nights.of([], at(1, 1), Period.of_month(at(10, 10), STOCKHOLM, "2026-06")) is None


@pytest.mark.parametrize("typed", ["2026-13", "oktober", "", "2026-11", "2025-01"])
def test_a_month_that_cannot_be_reported_is_refused(typed):
    with pytest.raises(WrongCall):
        Period.of_month(at(10, 10), STOCKHOLM, typed)


def test_each_client_gets_a_file_of_its_own_and_none_of_anothers_findings(cli, serve, tmp_path):
    mall = serve({"/": links("/dead"), "/anna": page("Anna")})
    add_sheet(
        cli,
        f"Index,en,{mall.url},customer,,",
        f"../Åsa,da,{mall.url}/anna,advert,,",
        f"Asa,sv,{mall.url}/bo,advert,,",
    )
    cli.crawl("kody_link_check")
    cli.crawl("kody_destination_check")
    cli.env["KODYBOT_AGENCY_LANGUAGE"] = "SV"
    done = cli.run("report", "--all", "--month", "this", "-o", folder := tmp_path / "ut")
    assert done.out == f"{folder / 'index.html'}\n"
    reports = {path.stem: path.read_text() for path in folder.iterdir()}
    assert {
        name: (*texts(report, "h1"), *sorted({*re.findall(r"\d/(dead|anna|bo)\b", report)}))
        for name, report in reports.items()
    } == {
        "index": ("Alla kunder",),
        "index-2": ("Index", "dead"),
        "asa": ("../Åsa", "anna"),
        "asa-2": ("Asa", "bo"),
    }
    assert "1 af 1 overvågede nætter" in texts(reports["asa"], ".tile")
    assert not texts(reports["asa"], "#dead-links")
    assert "names a folder" in cli.run("report", "--all", "-o", "-", code=2).err


@given(st.text(max_size=300))
def test_any_name_gives_a_plain_file_name(name):
    assert re.fullmatch(r"[a-z0-9][a-z0-9.-]{0,79}", file_stem(name))


def test_a_logo_is_known_by_what_it_holds(tmp_path):
    def saved(name, content):
        (tmp_path / name).write_bytes(content)
        return data_address(tmp_path / name).partition(";")[0]

    assert saved("a.png", b"\xff\xd8\xff\xe0") == "data:image/jpeg"
    assert (
        saved("b", b'\xef\xbb\xbf<?xml version="1.0"?>\r\n<!-- Ai -->\n<svg/>')
        == "data:image/svg+xml"
    )
    with pytest.raises(WrongCall, match="not a PNG"):
        saved("c.svg", b"<!DOCTYPE html><svg/>")
    with pytest.raises(WrongCall, match="over 1 MB"):
        saved("d.png", b"\x89PNG" + bytes(1_000_000))
