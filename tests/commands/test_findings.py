import csv
import io
from datetime import date, timedelta

from kodybot.storage.opening import open_state
from tests.support.stored import SHOP, finding, found
from tests.support.stores import open_shop, states


def test_a_muted_finding_is_followed_but_not_reported(cli, serve, database):
    shop = open_shop(cli, serve, "sold-out")
    cli.crawl("todas_health_check", fail_on="error", code=3)
    assert (
        "every page" in cli.run("findings", "mute", shop.url, "nothing-in-stock", "--days", 2).out
    )
    assert not states(cli.crawl("todas_health_check", fail_on="error"), shop)
    [listed] = cli.run("findings", shop.url, "--json").lines
    assert (listed["check"], listed["state"], listed["muted"]) == ("nothing-in-stock", "open", True)

    cli.run("findings", "unmute", shop.url, "nothing-in-stock")
    shop.store.faults.clear()
    assert states(cli.crawl("todas_health_check"), shop) == {("nothing-in-stock", "resolved")}
    assert cli.run("findings").out == "0 findings.\n"
    assert "resolved" in cli.run("findings", "--all").out


def test_a_misspelt_check_is_a_wrong_call(cli, serve):
    shop = open_shop(cli, serve)
    assert "price-differs?" in cli.run("findings", "mute", shop.url, "price-differ", code=2).err


def test_findings_are_filtered_acknowledged_and_exported(cli, database):
    state, other = open_state(database), "https://other.example/"
    cli.run("sites", "add", SHOP, "--bot", "kody", "--client", "Fjord AB")
    found(state, finding("noindex", severity="warning"), finding("theme-error"), days_ago=10)
    found(state, finding("noindex", severity="warning"), checked=["theme-error"], days_ago=5)
    found(state, finding(evidence="=HYPERLINK(1)\nå"))
    found(state, finding("store-down", "", "critical", other), site=other)
    state.close()

    def numbers(*options):
        return sorted(each["id"] for each in cli.run("findings", *options, "--json").lines)

    assert "Acknowledged: no. 3" in cli.run("findings", "ack", 3, "--note", "On\nFriday").out
    week_ago = (date.today() - timedelta(days=7)).isoformat()
    assert numbers("--client", "fjord ab") == numbers("Fjord AB") == [1, 3]
    assert numbers("--severity", "error", "--state", "unhandled") == [4]
    assert numbers("--check", "noindex,theme-error", "--all") == [1, 2]
    assert numbers("--state", "resolved", "--state", "new", "--since", week_ago) == [2, 3, 4]
    assert numbers("--until", week_ago) == [1]
    cli.run("findings", "--state", "acknowledged", "-o", path := cli.folder / "out.csv")
    [row] = csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))
    assert (row["client"], row["note"]) == ("Fjord AB", "On Friday")
    assert row["evidence"] == "'=HYPERLINK(1)\nå"
    cli.run("findings", "unack", 3)
    assert numbers("--state", "acknowledged") == []
    assert "No finding has the number" in cli.run("findings", "ack", 9, code=2).err
    assert "No client is called" in cli.run("findings", "--client", "Fjrod", code=2).err
