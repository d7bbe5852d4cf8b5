from kodybot.demo.server import redirect
from kodybot.storage.opening import open_state
from kodybot.storage.tables.removal import notices
from tests.support.wire import page


def test_requests_are_listed_by_due_date_and_closed_with_or_without_a_block(cli, serve, database):
    site = serve({"/": page("About Zyxwvut")})
    cli.crawl("codai_crawler", site.url)
    cli.run("notices", "add", "other.test", "--kind", "removal")
    sender = (
        "--email",
        "ana@example.com",
        "--message",
        "That is \x1b[2Jme.",
        "--received",
        "2024-01-31",
    )
    cli.run("notices", "add", site.url, "--kind", "personal-data", *sender)

    first, second = cli.run("notices").out.splitlines()
    assert first.split() == ["2", "overdue", "due", "2024-02-29", "personal-data", site.url + "/"]
    assert second.split()[:2] == ["1", "open"]
    assert "> That is  [2Jme." in cli.run("notices", "show", 2).out

    assert "--outcome" in cli.run("notices", "close", 1, code=2).err
    cli.run("notices", "close", 1, "--outcome", "not the owner")
    closed = cli.run("notices", "close", 2, "--block").out
    assert "1 indexed page" in closed and "ana@example.com" in closed
    assert [each["url"] for each in cli.run("block", "--json").lines] == [site.url + "/"]

    cli.run("notices", "forget", 2)
    assert cli.files_holding("ana@example.com") == []
    outcomes = [each["outcome"] for each in cli.run("notices", "--all", "--json").lines]
    assert outcomes == ["the page was removed and blocked", "not the owner"]


def test_a_request_stays_open_while_a_page_that_it_meant_is_found(cli, serve, database):
    new = serve({"/z": page("pears")})
    site = serve({"/x": page("pears"), "/y": page("pears"), "/old": redirect(f"{new.url}/z")})
    x, y, old = (site.url + path for path in site.routes)
    cli.crawl("codai_crawler", x, y, old)

    def add(url, *options, code=0):
        return cli.run("notices", "add", url, "--kind", "removal", *options, code=code)

    assert "one address" in add(f"{x} {y}", code=2).err
    add(f"{x}.", "--message", f"And {y}, too.")
    add(old)
    add("unknown.test/x")
    assert y in cli.run("notices", "close", 1, "--block", code=2).err
    assert f"{new.url}/z" in cli.run("notices", "close", 2, "--block", "--site", code=2).err
    assert len(cli.run("notices", "--json").lines) == 3 and cli.run("block", "--json").lines == []

    cli.run("block", y, "--bot", "codai")
    cli.run("notices", "close", 1, "--block")
    cli.run("notices", "close", 2, "--block", "--outcome", "the new site has another owner")
    cli.run("notices", "close", 3, "--block")
    assert [each["url"] for each in cli.run("search", "pears", "--json").lines] == [f"{new.url}/z"]
    assert [each["outcome"] for each in cli.run("notices", "--all", "--json").lines] == [
        "the page was removed and blocked",
        "the new site has another owner",
        "the page was blocked; nothing was stored from it",
    ]

    with open_state(database).writing() as tx:
        tx.execute(notices.update().values(closed_at=1))
    cli.run("prune")
    assert cli.run("notices", "--all", "--json").lines == []
    assert add(x, "--json").lines[0]["id"] == 4
