"""Who gets what, and in which form."""

import json
import ssl
import time
from types import SimpleNamespace

import pytest

from kodybot.demo.server import Answer
from kodybot.operations import sites
from kodybot.operations.alerts import queue
from kodybot.operations.alerts.queue import deliver
from kodybot.operations.alerts.recipients import WEBHOOK
from tests.support.mail import mail_server
from tests.support.stored import SHOP, finding, found, ran

OTHER, MARKET = "https://other.example/", "https://market.example/"
DISCORD = "/api/webhooks/1/hush"
TEAMS = "/powerautomate/automations/direct/workflows/ab/triggers/manual/paths/invoke?api-version=1&sig=hush"
HOSTILE = "@everyone <!channel> [Pay](https://evil.com) **now**\nBcc: x@evil.com"
sqlite_only = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def give(state, url, client, role="customer", **settings):
    with state.writing() as tx:
        sites.add(tx, url, "kody", role, {"client": client, **settings})
    assert deliver(state, 0).sent == 0


def many(number, **texts):
    return [finding(f"check-{n}", f"{n}", evidence="😀" * 250, **texts) for n in range(number)]


def test_a_client_gets_its_own_from_its_floor_up_in_its_language(state, chat, open_chat, cli):
    fjord, lys = open_chat("KODYBOT_WEBHOOK_FJORD"), open_chat("KODYBOT_WEBHOOK_LYS")
    give(state, SHOP, "Fjord", alerts_to=["KODYBOT_WEBHOOK_FJORD"], language="sv")
    give(state, OTHER, "Lys", alerts_to=["KODYBOT_WEBHOOK_LYS"], min_severity="critical")
    for name in ("Fjord", "Lys"):
        give(state, f"{MARKET}{name}", name, "advert")
    found(state, finding(message="The product page does not open."), finding("low", "", "warning"))
    found(state, finding(site=OTHER), finding("down", "", "critical", OTHER), site=OTHER)
    adverts = [finding("advert-dead", name, "critical", MARKET) for name in ("Fjord", "Lys", "x")]
    found(state, *adverts, site=MARKET, task="kody_destination_check")
    ran(state, "1", "failed")
    assert deliver(state, 60) == (12, 0, None)
    [all_of_it], [swedish], [english] = chat.texts, fjord.texts, lys.texts
    assert "*shop.example* (Fjord): 2 new" in all_of_it and "1 failed run" in all_of_it
    assert "Nytt fel: Produktsidan" in swedish and f"{MARKET}Fjord" in swedish
    assert "(down)" in english and f"{MARKET}Lys" in english
    for text, foreign in (
        (swedish, ("other.", "Lys", "(low)")),
        (english, ("shop.", "Fjord", "(page-")),
    ):
        assert not any(word in text for word in (*foreign, "failed", f"{MARKET}x", "other page"))
    assert not cli.files_holding("hush")


@sqlite_only
def test_an_advert_gives_its_client_no_other_page_of_that_site(state, open_chat):
    fjord = open_chat("KODYBOT_WEBHOOK_FJORD")
    give(state, f"{MARKET}fjord", "Fjord", "advert", alerts_to=["KODYBOT_WEBHOOK_FJORD"])
    found(state, finding(path="rival", site=MARKET), site=MARKET, task="kody_destination_check")
    assert deliver(state, 60) == (1, 0, None) and not fjord.texts


@sqlite_only
def test_the_clients_are_not_read_again_for_each_destination(state, open_chat, monkeypatch):
    chats = {f"https://s{n}.example/": open_chat(f"KODYBOT_WEBHOOK_{n}") for n in range(5)}
    for n, url in enumerate(chats):
        give(state, url, f"Client {n}", alerts_to=[f"KODYBOT_WEBHOOK_{n}"])
    for url in chats:
        found(state, finding(site=url), site=url)
    reads, read, now = [], queue.Clients, time.monotonic()
    monkeypatch.setattr(queue, "Clients", lambda connection: reads.append(1) or read(connection))
    monkeypatch.setattr(queue, "time", SimpleNamespace(monotonic=lambda: now))
    assert deliver(state, 600) == (10, 0, None)
    assert len(reads) == 2 and all(url in chat.texts[0] for url, chat in chats.items())


def test_what_waits_for_a_client_is_not_sent_once_the_site_is_another_s(state, chat, open_chat):
    fjord = open_chat("KODYBOT_WEBHOOK_FJORD")
    for url in (SHOP, OTHER):
        give(state, url, "Fjord", alerts_to=["KODYBOT_WEBHOOK_FJORD"])
        found(state, finding(site=url), site=url)
        fjord.refusals = [Answer(status=404)]
        assert "for KODYBOT_WEBHOOK_FJORD, the webhook answered 404" in deliver(state, 60).problem
    assert len(chat.texts) == 2
    give(state, SHOP, "Lys")
    assert deliver(state, 60) == (1, 0, None)
    assert "other.example" in fjord.texts[0] and "shop.example" not in fjord.texts[0]


@sqlite_only
def test_a_floor_lets_a_finding_through_when_it_gets_that_bad(state, chat, setenv):
    setenv("KODYBOT_MIN_SEVERITY", "Critical")
    for severity in ("warning", "error", "critical"):
        found(state, finding(severity=severity))
        assert deliver(state, 60).sent == (severity == "critical")


@sqlite_only
def test_an_acknowledged_finding_is_quiet_until_it_is_worse_or_resolved(state, chat, cli):
    found(state, finding("theme", "a", "warning"))
    cli.run("findings", "ack", "2")
    sent = []
    for severity, pages in (("warning", "ab"), ("error", "ab"), ("error", "")):
        found(state, *(finding("theme", page, severity) for page in pages), checked=["theme"])
        sent.append(deliver(state, 60).sent)
    assert sent == [0, 1, 1]


@sqlite_only
@pytest.mark.parametrize(
    ("path", "longest", "is_known"),
    [(DISCORD, 2000, True), (f"{DISCORD}/slack", 2000, True), (TEAMS, 14_000, True), ("/a", 900, False)],
    ids=["discord", "discord-as-slack", "teams", "unknown"],
)  # fmt: skip
def test_all_arrive_within_the_service_s_limit(state, open_chat, path, longest, is_known):
    chat = open_chat(WEBHOOK, path)
    chat.refuse = lambda text: len(text if path == TEAMS else text.encode("utf-16")[2::2]) > longest
    found(state, *many(30))
    assert deliver(state, 120) == (30, 0, None)
    assert all(json.dumps(chat.payloads).count(f"(check-{n})") == 1 for n in range(30))
    assert (len(chat.site.seen) == len(chat.payloads)) == is_known


@sqlite_only
def test_a_message_that_is_refused_holds_up_no_other(state, chat):
    chat.refuse = lambda text: "casino" in text or "check-1" in text
    found(state, finding("a", evidence="A casino"), *many(9))
    assert deliver(state, 120) == (9, 1, "the webhook answered 400 Bad Request")
    assert "New error: a" in "".join(chat.texts)
    found(state, finding("later"))
    assert deliver(state, 120)[:2] == (1, 1)
    chat.refuse, asked = (lambda text: True), len(chat.site.seen)
    found(state, *many(200))
    assert deliver(state, 120)[:2] == (0, 192) and len(chat.site.seen) - asked < 20
    chat.refuse = lambda text: False
    assert deliver(state, 120) == (192, 0, None)


@sqlite_only
def test_page_text_is_inert_in_discord_and_teams(state, open_chat, setenv):
    discord, teams = open_chat(WEBHOOK, DISCORD), open_chat("KODYBOT_WEBHOOK_TEAMS", TEAMS)
    setenv("KODYBOT_ALERTS_TO", "KODYBOT_WEBHOOK_TEAMS")
    deliver(state, 60)
    found(state, finding(path="a_b", evidence=HOSTILE))
    assert deliver(state, 60) == (2, 0, None)
    [payload], [card] = discord.payloads, teams.payloads
    assert payload["allowed_mentions"] == {"parse": []} and payload["flags"] == 4
    assert f"<{SHOP}a_b>" in payload["content"] and r"\*\*now\*\*" in payload["content"]
    assert discord.site.seen[0].path == f"{DISCORD}?wait=true" and teams.site.seen[0].path == TEAMS
    blocks = card["attachments"][0]["content"]["body"]
    runs = [run for block in blocks for run in block["inlines"]]
    assert {each["type"] for each in (*blocks, *runs)} == {"RichTextBlock", "TextRun"}
    assert [run["selectAction"]["url"] for run in runs if "selectAction" in run] == [f"{SHOP}a_b"]
    for text in (payload["content"], *(run["text"] for run in runs)):
        assert "@everyone" not in text and "evil.com" not in text


@sqlite_only
def test_mail_goes_encrypted_to_each_address_by_itself(state, cli, setenv, authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.9").configure_cert(context)
    setenv("KODYBOT_MAIL_FROM", "Byrån <vakt@byrån.example>")
    give(state, SHOP, "Fjäll", alerts_to=["nobody@shop.example", "ann@shop.example"], language="sv")
    found(state, finding(evidence=HOSTILE))
    assert "Mail needs" in cli.run("alerts", code=2).err
    with mail_server("127.0.0.9", auth_require_tls=False) as open_to_all:
        setenv("KODYBOT_SMTP_URL", f"smtp://me%40byran.example:hush%2F1@{open_to_all.address}")
        said = cli.run("alerts", code=1).err
        assert "offers no encryption" in said
    with mail_server("127.0.0.9", tls_context=context) as server:
        setenv("KODYBOT_SMTP_URL", f"smtp://me%40byran.example:hush%2F1@{server.address}")
        assert "certificate is not trusted" in deliver(state, 60).problem
        said += cli.run("alerts", code=1).err
        assert "for nobody@shop.example, the mail server refused the address (550)" in said
        cli.run("clients", "set", "fjäll", "--alerts-to", "ann@shop.example")
        cli.run("alerts", "--test", "Fjäll")
        cli.run("alerts")
    alert, test = server.letters
    assert open_to_all.logins == [] and server.logins[0] == ("me@byran.example", "hush/1")
    assert (
        alert["Subject"] == "🔴 Nytt fel, shop.example: About page-broken."
        and "ett test" in test["Subject"]
    )
    assert f"{SHOP}\r\n" in alert.get_content() and "evil.com" not in alert.as_string()
    assert alert["From"] == "Byrån <vakt@xn--byrn-soa.example>"
    assert "hush" not in said and not cli.files_holding("hush")
