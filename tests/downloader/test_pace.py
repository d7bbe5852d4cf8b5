import signal
import sqlite3
import time

from kodybot.demo.server import Answer, text_file
from tests.support.wire import gaps, page, paths, wait_until


def test_three_processes_on_one_site_never_come_closer_than_a_second(cli, serve, database):
    site = serve({"*": page(), "/a1": Answer(page(), delay=0.6)})
    tasks = {"a": "kody_page", "b": "kody_page", "c": "kody_link_check"}
    runs = [
        cli.start_crawl(task, *(f"{site.url}/{prefix}{n}" for n in range(4)))
        for prefix, task in tasks.items()
    ]
    assert [len(run.wait().items) for run in runs] == [4, 4, 4]
    assert len(site.seen) == 13 and paths(site).count("/robots.txt") == 1
    assert min(gaps(site.seen)) >= 1.0


def test_a_site_is_a_registrable_domain(cli, serve):
    names = ("www.shop.co.uk", "blog.shop.co.uk", "a.myshopify.com", "b.myshopify.com")
    www, blog, a, b = (serve({"/": Answer(page(), delay=1)}, name=name) for name in names)
    cli.crawl("kody_page", www.url, blog.url, a.url, b.url)
    assert min(gaps(www.seen + blog.seen)) >= 1.0
    assert max(a.seen[0].at, b.seen[0].at) < min(a.seen[1].at, b.seen[1].at)
    assert len(cli.run("ledger", "shop.co.uk", "--json").lines) == 4
    assert len(cli.run("ledger", a.url, "--json").lines) == 2


def test_between_tasks_the_longer_gap_counts(cli, serve):
    site = serve({"/robots.txt": text_file("User-agent: *\nCrawl-delay: 5"), "*": page()})
    cli.crawl("kody_link_check", f"{site.url}/a")
    cli.crawl("kody_page", f"{site.url}/b")
    assert min(gaps(site.seen)) >= 5


def test_images_keep_their_distance_from_a_link_check(cli, serve):
    site = serve({"/": page("".join(f'<img src="/{n}.png">' for n in range(10))), "*": page()})
    checking = cli.start_crawl("kody_link_check", *(f"{site.url}/l{n}" for n in range(6)))
    cli.crawl("kody_page", site.url)
    checking.wait()
    for before, after in zip(site.seen, site.seen[1:], strict=False):
        assert after.at - before.at >= 1.0 or "linktjek" not in before.agent + after.agent


def test_a_long_queue_a_slow_site_and_dead_domains_hold_up_no_other(cli, serve):
    long, slow = serve({"*": page()}), serve({"*": Answer(page(), delay=25)})
    healthy = [serve({"/": page()}, name=f"site{n}.test") for n in range(20)]
    urls = [f"{long.url}/{n}" for n in range(1500)] + [slow.url]
    urls += [f"http://hang{n}.test" for n in range(40)] + [site.url for site in healthy]
    (cli.folder / "urls.txt").write_text("\n".join(urls))
    run = cli.start_crawl("kody_page", urls=cli.folder / "urls.txt")
    wait_until(lambda: all("/" in paths(site) for site in healthy))
    assert len(long.seen) < 20 and slow.seen[0].status is None

    run.process.send_signal(signal.SIGTERM)
    assert "stopped early" in run.wait(code=1, timeout=15).err
    [row] = cli.run("ledger", slow.url, "--json").lines
    assert "stopped" in row["error"]


def test_the_lease_of_a_killed_process_expires(cli, serve):
    site = serve({"/slow": Answer(page(), delay=20), "/": page()})
    run = cli.start_crawl("trial_quick", f"{site.url}/slow")
    wait_until(lambda: site.seen)
    run.process.kill()
    run.wait(code=-9)
    assert cli.crawl("trial_quick", site.url).item["status"] == 200
    assert gaps(site.seen)[0] >= 3


def test_the_ledger_has_a_request_before_the_server_does(cli, serve):
    def check(seen):
        with sqlite3.connect(cli.home / "kodybot.sqlite3") as database:
            recorded.append(
                database.execute("SELECT url FROM ledger ORDER BY id DESC").fetchone()[0]
            )
        return Answer(page())

    recorded, site = [], serve({"*": check})
    cli.crawl("kody_page", site.url)
    assert recorded == [f"{site.url}/robots.txt", f"{site.url}/"]


def test_nothing_is_sent_while_the_ledger_cannot_be_written(cli, serve):
    site = serve({"*": page()})
    run = cli.start_crawl("kody_page", *(f"{site.url}/{n}" for n in range(30)))
    wait_until(lambda: len(site.seen) >= 2)
    database = sqlite3.connect(cli.home / "kodybot.sqlite3", timeout=30, isolation_level=None)
    database.execute("BEGIN IMMEDIATE")
    [recorded] = database.execute("SELECT count(*) FROM ledger").fetchone()
    time.sleep(2.5)
    database.execute("DROP TABLE ledger")
    database.execute("COMMIT")
    error = run.wait(code=1).err
    assert "Cannot use the database" in error and "Traceback" not in error
    assert len(site.seen) == recorded
