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
