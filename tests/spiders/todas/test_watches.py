from kodybot.demo.server import Answer, redirect, text_file
from tests.support.platforms import GitHub, as_json, feed, store_with_theme, theme_pages
from tests.support.wire import page, paths

PLATFORMS, THEMES = "todas_platform_watch", "todas_theme_watch"


def of_kind(done, kind):
    return [item for item in done.items if item["kind"] == kind]


def docs(*lines, menu="Home"):
    return page(f"<nav>{menu}</nav><main>{''.join(f'<p>{line}</p>' for line in lines)}</main>")


def test_a_baseline_then_news_and_a_source_that_keeps_failing(cli, serve):
    news, manual = serve({"/": feed("a", ETag='"1"')}), serve({"/": docs("One", "Two")})
    notes, broken = serve({"/": text_file("# Log\n- old")}), serve({"/": Answer(status=500)})
    urls = [site.url for site in (news, manual, notes, broken)]
    first = cli.crawl(PLATFORMS, *urls)
    assert sorted(item.get("outcome", "") for item in first.items) == ["", *["baseline"] * 3]

    news.routes["/"], manual.routes["/"] = feed("b", "a"), docs("Three", "One", menu="New menu")
    notes.routes["/"] = text_file("# Log\n- new\n- old")
    second = cli.crawl(PLATFORMS, *urls)
    [entry] = of_kind(second, "entry")
    assert (entry["link"], entry["excerpt"]) == (f"{news.url}/news/b", "About it")
    assert news.seen[-1].headers["If-None-Match"] == '"1"' and not of_kind(second, "finding")
    changes = sorted((each["added"], each["removed"]) for each in of_kind(second, "change"))
    assert changes == [(["- new"], []), (["Three"], ["Two"])]

    news.routes["/"], manual.routes["/"] = page("Moved"), Answer(status=403)
    third = cli.crawl(PLATFORMS, *urls, fail_on="warning", code=3)
    [finding] = of_kind(third, "finding")
    assert (finding["check"], finding["url"]) == ("source-failing", f"{broken.url}/")
    assert len(of_kind(third, "skipped")) == 3 and not of_kind(third, "change")

    news.routes["/"], broken.routes["/"] = feed("b", "a"), feed("c")
    fourth = cli.crawl(PLATFORMS, news.url, broken.url)
    assert of_kind(fourth, "finding")[0]["state"] == "resolved" and not of_kind(fourth, "entry")


def test_github_with_etags_paging_and_its_rate_limit(cli, serve):
    api, elsewhere = serve({"*": (github := GitHub(latest=3))}), serve({"*": GitHub(latest=1)})
    api.routes["/repos/o/moved/releases"] = redirect(f"{elsewhere.url}/repos/o/r/releases")
    cli.env |= {"GITHUB_API_URL": api.url, "GITHUB_TOKEN": "TOKEN_MARKER"}
    repo = f"{api.url}/repos/o/r/releases"
    others = f"{elsewhere.url}/repos/o/r/releases", f"{api.url}/repos/o/moved/releases"
    assert {item["outcome"] for item in cli.crawl(PLATFORMS, repo, *others).items} == {"baseline"}
    assert [seen.headers["Authorization"] for seen in api.seen[:2]] == [None, "Bearer TOKEN_MARKER"]
    assert not any(seen.headers["Authorization"] for seen in elsewhere.seen)
    assert cli.crawl(PLATFORMS, repo).item["outcome"] == "unchanged" and api.seen[-1].status == 304

    github.latest, github.remaining = 150, 2
    done = cli.crawl(PLATFORMS, repo, f"{api.url}/repos/o/next/releases")
    assert [each["tag"] for each in of_kind(done, "release")] == [
        f"v{n}" for n in range(150, 3, -1)
    ]
    assert "rate limit" in of_kind(done, "skipped")[0]["reason"]
    assert "rate limit" in cli.crawl(PLATFORMS, repo).item["reason"]
    assert 403 not in [seen.status for seen in api.seen] and cli.files_holding("TOKEN_MARKER") == []


def test_an_alert_asks_the_status_page_alone(cli, serve):
    incident = {"begin": "2025-12-01T10:00:00+00:00", "end": None, "external_desc": "Core update"}
    status = serve({"/incidents.json": as_json([incident])})
    cli.env["GOOGLE_STATUS_URL"] = status.url
    item = cli.crawl(PLATFORMS, alert="2025-12-03").item
    assert item["incident"] and item["incidents"][0]["title"] == "Core update"
    assert "2026-12-03" in cli.crawl(PLATFORMS, status.url, alert="3/12", code=2).err
    assert paths(status) == ["/robots.txt", "/incidents.json"]


def test_each_theme_is_asked_once_a_night(cli, serve, database):
    shop = serve(theme_pages("be-yours", "15.10.0"))
    cli.env["SHOPIFY_THEME_STORE_URL"] = shop.url
    store_with_theme(cli, "https://a.example/", "Be Yours", "15.9.0", theme_store_id=None)
    store_with_theme(cli, "https://b.example/", "Be Yours", "15.10")
    store_with_theme(cli, "https://c.example/", "Own work", "1.0", theme_store_id=None)
    store_with_theme(cli, "https://d.example/", "Dawn", "1.0", status="off")
    store_with_theme(cli, "https://e.example/", "Gone", "1.0")
    store_with_theme(cli, "https://f.example/", "Live copy", "", theme_store_id=None)
    for state in ("new", "open"):
        done = cli.crawl(THEMES)
        [theme], [finding] = (of_kind(done, k) for k in ("theme", "finding"))
        reasons = {item["url"]: item["reason"] for item in of_kind(done, "skipped")}
        assert (theme["version"], theme["released"], theme["notes"]) == (
            "15.10.0",
            "2026-12-03",
            "Faster.",
        )
        assert [store["behind"] for store in theme["stores"]] == [True, False]
        assert (finding["url"], finding["state"]) == ("https://a.example/", state)
        assert "404" in reasons.pop(f"{shop.url}/themes/gone") and len(shop.seen) == 5
        assert "Own work was not found" in reasons.pop("https://c.example/")
        assert "no name and version" in reasons.pop("https://f.example/") and not reasons


def test_the_next_night_shows_a_new_version(cli, serve):
    shop = serve(theme_pages("dawn", "1.0.0"))
    cli.crawl(THEMES, f"{shop.url}/themes/dawn")
    shop.routes |= theme_pages("dawn", "2.0.0")
    cli.move_clock(days=1, hours=1)
    theme = cli.crawl(THEMES, f"{shop.url}/themes/dawn").item
    assert (theme["name"], theme["previous_version"], theme["version"]) == (
        "Dawn",
        "1.0.0",
        "2.0.0",
    )
