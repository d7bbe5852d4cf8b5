import pytest

from kodybot.demo.server import Answer
from kodybot.operations import sites
from kodybot.storage import visits
from kodybot.storage.opening import open_state
from tests.support.mail import mail_server
from tests.support.stored import finding, found, ran

NAMES = ("down", "worse", "mended", "shut", "missed", "off")
URLS = {name: f"https://{name}.example/" for name in NAMES}


def night(state, name, *listed, days_ago=0, address=(visits.READ,), **options):
    url = URLS[name]
    cases = (finding(check, severity=severity, site=url) for check, severity in listed)
    found(state, *cases, site=url, days_ago=days_ago, **options)
    with state.writing() as tx:
        tx.now -= days_ago * 86400
        addresses = {url: visits.Address(*address)}
        visits.save(tx, [visits.Visit("todas_night_watch", "todas", f"{tx.now}", url, addresses)])


@pytest.fixture
def state(database):
    state = open_state(database)
    with state.writing() as tx:
        for name, url in URLS.items():
            details = {"status": "off" if name == "off" else "connected"}
            if name in ("worse", "mended"):
                details |= {"client": "Lys", "language": "da", "alerts_to": ["m@lys.example"]}
            sites.add(tx, url, "todas", None, details)
    for name in ("down", "off"):
        night(state, name, ("store-down", "critical"), days_ago=3)
    night(state, "mended", ("noindex", "error"), days_ago=3)
    night(state, "worse", ("old", "error"), days_ago=3)
    night(state, "missed", days_ago=3)
    night(state, "down", ("store-down", "critical"))
    night(state, "worse", ("old", "error"), ("slow", "warning"), ("bad", "error"), ("tip", "info"))
    night(state, "worse", ("price-missing", "error"))
    night(state, "mended", checked=["noindex"])
    night(state, "shut", address=(visits.UNREAD, "it answered 403 Forbidden"))
    ran(state, "1", "failed", "kody_news")
    yield state
    state.close()


def in_order(text, *parts):
    return (places := [text.index(part) for part in parts]) == sorted(places)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_it_tells_of_the_night_with_what_stops_sales_first(cli, state):
    cli.run("findings", "ack", "1", "--note", "Host is on it")
    said = cli.run("digest").out
    assert "2 stop sales, 2 got worse, 2 not read, 1 resolved" in said and "5 sites" in said
    assert in_order(
        said,
        *("Stops sales", "down.example: About store-down. (no. 1, since", "Note: Host is on it"),
        *("About price-missing.", "Got worse", "worse.example (Lys): About bad.", "About slow."),
        *("Not read", "shut.example: Could not be read. It answered 403"),
        *("missed.example: Has not been checked since", "kody_news failed"),
        *("Resolved", "mended.example (Lys): About noindex.", "1 earlier finding is still open."),
    )
    assert "off.example" not in said and "tip" not in said
    assert "About old." in cli.run("digest", "--days", "4").out
    assert cli.run("digest", "--send").out.splitlines()[2:] == said.splitlines()[2:]
    danish = cli.run("digest", "lys").out
    assert in_order(danish, "Morgenrapport", "2 websteder", "Er blevet værre", "About bad.", "Løst")
    assert not any(word in danish for word in ("down.", "shut.", "kody_news", "slow", "no. "))


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_an_advert_that_is_not_checked_is_not_taken_for_its_store(cli, state):
    with state.writing() as tx:
        sites.add(tx, f"{URLS['down']}pages/rea", "kody", "advert", {})
    assert "down.example: Has not been checked yet. (/pages/rea)" in cli.run("digest").out


def test_it_is_sent_once_and_one_that_is_lost_is_covered_by_the_next(cli, state, chat, database):
    chat.refusals = [Answer(status=404)]
    with mail_server() as server:
        cli.env["KODYBOT_SMTP_URL"] = f"smtp://{server.address}"
        cli.env["KODYBOT_MAIL_FROM"] = "watch@agency.example"
        assert "404" in cli.run("digest", "--send", code=1).err and not server.letters
        if state.is_sqlite:
            cli.move_clock(days=1, hours=1)
        for _ in range(2):
            assert cli.run("digest", "--send", "--clients").out == ""
    [text], [danish] = chat.texts, server.to("m@lys.example")
    assert "About bad." in text and "About noindex." in text
    assert "About price-missing." in danish and "down." not in danish


def test_without_sites_cron_hears_nothing(cli, chat):
    assert cli.run("digest", "--send").out == "" and not chat.site.seen
    assert "No site is watched" in cli.run("digest").out
