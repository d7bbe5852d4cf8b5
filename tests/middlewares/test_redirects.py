from kodybot.demo.server import Answer, redirect
from tests.support.wire import page, paths


def test_ten_redirects_are_followed_and_no_more(cli, serve):
    def chain(length):
        return serve({f"/{n}": redirect(f"/{n + 1}", 302) for n in range(length)} | {"*": page()})

    ten, eleven = chain(10), chain(11)
    done = cli.crawl("todas_ranking_pages", f"{ten.url}/0", f"{eleven.url}/0")
    results = {item["url"]: item for item in done.items}
    assert len(results[f"{ten.url}/0"]["redirects"]) == 10
    assert "more than 10" in results[f"{eleven.url}/0"]["reason"]
    assert paths(eleven)[-1] == "/10"


def test_a_bad_redirect_costs_one_address(cli, serve):
    targets = ("file:///etc/passwd", "http://[", "/")
    sites = [serve({"/": redirect(target)}) for target in targets]
    sites.append(serve({"/": Answer(status=302)}))
    done = cli.crawl("kody_page", *(site.url for site in sites))
    assert [item["kind"] for item in done.items] == ["skipped"] * 4
    assert all(paths(site) == ["/robots.txt", "/"] for site in sites)


def test_a_location_with_a_login_or_raw_letters_is_cleaned(cli, serve):
    site = serve({"*": page()})
    target = site.url.replace("://", "://u:p@") + "/blå bær#top"
    site.routes["/"] = redirect(target.encode().decode("latin-1"))
    assert cli.crawl("kody_page", site.url).item["final_url"] == f"{site.url}/bl%C3%A5%20b%C3%A6r"
    assert not site.seen[-1].headers["Authorization"]


def test_a_policy_can_keep_redirects_inside_the_site(cli, serve):
    www, other = serve({"/": page()}, name="www.shop.test"), serve({}, name="other.test")
    site = serve({"/in": redirect(www.url), "/out": redirect(other.url)}, name="shop.test")
    done = cli.crawl("trial_same_site", f"{site.url}/in", f"{site.url}/out")
    assert done.by_path["/in"]["status"] == 200
    assert "another site" in done.by_path["/out"]["reason"]
    assert other.seen == []
