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
