import pytest

from tests.support.wire import page, pages_of


def test_a_store_is_added_changed_and_removed_without_a_request(cli, serve, database):
    site = serve({})
    cli.run(
        "sites",
        "add",
        f"{site.url}/products/x",
        "--bot",
        "todas",
        "--status",
        "trial",
        "--host",
        "A.myshopify.com",
    )
    cli.run("sites", "set", site.url, "--status", "connected", "--market", "se", "--setting-up")
    [store] = cli.run("sites", "list", "--json").lines
    assert (store["url"], store["status"], store["market"]) == (f"{site.url}/", "connected", "SE")
    assert store["hosts"] == ["https://a.myshopify.com"] and store["setting_up"]
    assert "Removed: todas store" in cli.run("sites", "remove", site.url).out
    assert "Nothing is registered" in cli.run("sites", "list").out
    assert site.seen == []


def test_a_spreadsheet_is_taken_whole_or_not_at_all(cli, database):
    (path := cli.folder / "clients.csv").write_text("Kunde;Butik\nLys;lys.dk\nLys;?\n")
    assert "Row 3" in cli.run("sites", "add", path, "--status", "trial", code=2).err
    path.write_text("Kunde;Butik\nLys;lys.dk\n")
    cli.run("sites", "add", path, "--status", "trial", "--dry-run")
    assert cli.run("clients", "--json").lines == []
    cli.run("sites", "add", path, "--status", "trial", "--language", "da")
    [client] = cli.run("clients", "--json").lines
    assert (client["name"], client["language"], client["registered"]) == ("Lys", "da", {"store": 1})


def test_a_registered_seed_is_crawled_when_no_address_is_named(cli, serve):
    site = serve({"/": page()})
    cli.run("sites", "add", site.url, "--bot", "codai")
    assert len(cli.crawl("codai_crawler").items) == 1
    assert cli.crawl("codai_crawler").items == [] and pages_of(site) == ["/"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("add a.se", "--bot"),
        ("add a.se --bot todas", "--status"),
        ("add a.se --bot kody --status trial", "--status is for stores"),
        ("add a.se nonsense --bot kody", "'nonsense'"),
        ("add clients.csv --bot kody", "Cannot read clients.csv"),
        ("set a.se --status off", "not registered"),
    ],
)
def test_a_wrong_call_names_its_cause(cli, arguments, named):
    assert named in cli.run("sites", *arguments.split(), code=2).err
