import html
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from hypothesis import given
from hypothesis import strategies as st

from kodybot.demo.server import Answer
from kodybot.demo.shopify import Store
from kodybot.operations.alerts.queue import deliver
from kodybot.operations.alerts.recipients import WEBHOOK
from kodybot.services import webhook
from kodybot.services.messages import Span, inert
from kodybot.storage import findings, locks, runs
from kodybot.storage.opening import open_state
from kodybot.storage.tables import verdicts
from tests.support.stored import SHOP, finding, found, ran


def test_a_finding_goes_out_once_when_new_and_once_when_resolved(state, chat):
    for _ in range(2):
        found(state, finding("noindex", "mug", "warning"), finding("no-checkout", "", "critical"))
        deliver(state, 10)
    for _ in range(2):
        found(state, checked=["noindex"])
        deliver(state, 10)
    new, resolved = chat.texts
    assert new.startswith("*shop.example*: 2 new") and "old-news" not in new
    assert new.index("New critical: About no-checkout.") < new.index("New warning: About noindex.")
    assert f"{SHOP}mug" in new and "It said so." in new
    assert "1 resolved" in resolved and "Resolved: About noindex." in resolved


def test_one_cause_is_one_alert_however_its_pages_come_and_go(state, chat):
    for pages in ("abc", "abcde", "abf", ""):
        found(state, *(finding("theme", page) for page in pages), checked=["theme"])
        deliver(state, 10)
    new, resolved = chat.texts
    assert "1 new" in new and f"{SHOP}a and 2 other pages" in new and "1 resolved" in resolved


def test_the_first_run_with_a_webhook_sends_its_own_findings_and_no_older_ones(cli, serve, chat):
    store, address = Store("noindex"), cli.env.pop(WEBHOOK)
    url = serve(store.routes).url
    cli.run("sites", "add", url, "--bot", "todas", "--status", "connected")
    assert "noindex" in {item.get("check") for item in cli.crawl("todas_page_audit", url).items}
    cli.env[WEBHOOK], store.faults = address, {"noindex", "cart-error"}
    cli.crawl("todas_checkout_test", url)
    [text] = chat.texts
    assert "New critical" in text and "add-to-cart-failed" in text and "noindex" not in text


def test_muted_and_removed_findings_do_not_alert(state, chat):
    chat.refusals = [Answer(status=404)]
    found(state, finding("muted"), finding("removed"))
    assert deliver(state, 10).left == 2
    with state.writing() as tx:
        findings.mute(tx, SHOP, "muted", findings.EVERY_PAGE, None)
        tx.execute(verdicts.findings.delete().filter_by(check="removed"))
    found(state, finding("heir-to-the-id"))
    assert deliver(state, 10) == (1, 0, None)
    assert "heir-to-the-id" in chat.texts[0]


def test_failed_and_dead_runs_alert_once_and_others_never(state, chat):
    ran(state, "1", "failed", "kody_news", error="the disk is full")
    ran(state, "2", None, "codai_crawler")
    ran(state, "3", "stopped", "todas_offpage")
    ran(state, "4", "stopped", "todas_audit", scheduled=False)
    ran(state, "5", "findings", "todas_audit")
    ran(state, "6", None, "todas_audit")
    with state.writing() as tx:
        locks.take(tx, [locks.LockRequest(runs.heartbeat_of("6"), "6")])
    assert [deliver(state, 10).sent for _ in range(2)] == [3, 0]
    [text] = chat.texts
    for expected in ("kody_news failed", "disk is full", "crawler died", "offpage was stopped"):
        assert expected in text
    assert "todas_audit" not in text


def night(state, number):
    site = f"https://shop{number}.example/"
    faults = [finding(f"check-{number}-{n}", site=site) for n in range(40)]
    alike = (finding("alike", f"{n}", site=site, cause=f"{n}") for n in range(500))
    found(state, *faults, *alike, site=site)


def test_senders_side_by_side_send_each_alert_once_in_few_messages(state, database, chat):
    for number in range(4):
        night(state, number)

    def send(_):
        with closing(open_state(database)) as own:
            return deliver(own, 600).sent

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(send, range(4))) == 4 * 540
    everything = "\n".join(chat.texts)
    listed = re.findall(r"\(check-\d+-\d+\)", everything)
    assert len(listed) == len(set(listed)) == 160 and everything.count("490 more") == 4
    assert len(chat.texts) <= 8 and max(map(len, chat.texts)) <= 4000


def test_the_sender_also_sends_what_another_queues_and_leaves_to_it(state, database, chat):
    left_to_it = []

    def meanwhile(text):
        if not left_to_it:
            with closing(open_state(database)) as other:
                found(other, finding("second"))
                left_to_it.append(deliver(other, 600))

    chat.refuse = meanwhile
    found(state, finding("first"))
    assert deliver(state, 600) == (2, 0, None) and left_to_it == [(0, 2, None)]
    assert ["(second)" in text for text in chat.texts] == [False, True]


def test_a_busy_webhook_is_tried_again_when_it_asks(state, chat):
    chat.refusals = [Answer(status=429, headers={"Retry-After": "2"})]
    found(state, finding())
    assert deliver(state, 60) == (1, 0, None)
    first, second = chat.site.seen
    assert second.at - first.at >= 2


def test_a_webhook_that_hangs_is_left_and_its_alert_kept(state, chat, monkeypatch):
    found(state, finding())
    chat.refusals = [Answer(delay=5)]
    with monkeypatch.context() as patch:
        patch.setattr(webhook, "TIMEOUT", 0.5)
        assert deliver(state, 60) == (0, 1, "the webhook did not answer in 0.5 s")
    chat.refusals.clear()
    assert deliver(state, 60) == (1, 0, None)


def test_an_alert_waits_out_a_long_outage_and_the_address_stays_secret(cli, serve, chat):
    chat.refusals = [Answer(status=500), None, Answer(status=503), Answer(status=403)]
    failed = cli.crawl("trial_rogue", serve({"*": "x"}).url + "/crash", code=1)
    assert "1 alert waiting: the webhook answered 503" in failed.err and not chat.texts
    refused = cli.run("alerts", code=1)
    cli.move_clock(days=40)
    assert cli.run("alerts").out == ""
    assert cli.run("alerts", "-s", "SHOW_RESULT=1").out == "No alert is waiting.\n"
    [text] = chat.texts
    assert "trial_rogue failed" in text
    assert "hush" not in failed.err + refused.err and not cli.files_holding("hush")


def test_the_webhook_can_be_tested_and_a_bad_address_is_named_but_not_shown(cli, chat):
    cli.run("alerts", "--test")
    assert "test" in chat.texts[0]
    cli.env[WEBHOOK] = "chat.example/hush"
    said = cli.run("alerts", code=2).err
    assert WEBHOOK in said and "hush" not in said


def test_without_a_webhook_nothing_is_loaded(cli):
    script = (
        "import sys; from kodybot.operations.alerts import send_alerts;"
        "from kodybot.config import Config; from kodybot.storage.opening import open_state;"
        "send_alerts(open_state(Config.load()));"
        "print({'aiohttp', 'kodybot.storage.alerts'} & {*sys.modules})"
    )
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command, env=cli.env, text=True) == "set()\n"


PIECES = [
    "<!channel>",
    "<@U1>",
    "@here",
    "https",
    "://",
    "bad",
    ".com",
    "[a]",
    "(b)",
    "&",
    "\n",
    " ",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_page_text_can_neither_mention_nor_link(text):
    sent = webhook.Slack("").written([Span(inert(text))])
    assert not re.search(r"[<>\n]|&(?!amp;|lt;|gt;)|@\w|://|\w\.com|\]\(", sent)
    if text.isprintable():
        assert html.unescape(sent).replace("\u2060", "") == text


def test_ordinary_text_is_left_as_it_is():
    assert inert("robots.txt says 249.00 kr. Really.") == "robots.txt says 249.00 kr. Really."
