import pytest

from kodybot.demo.server import Answer
from tests.support.postgres import free_port
from tests.support.wire import page

LOCAL = "url=http://127.0.0.1:9/"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["kody_pages"], "Did you mean kody_page?"),
        (["kody_page"], "-a url="),
        (["kody_page", "http://127.0.0.1:9/"], "-a url="),
        (["kody_page", "-a", LOCAL, "-a", "imagez=0"], "'imagez'"),
        (["kody_page", "-a", LOCAL, "-a", "name=x"], "'name'"),
        (["codai_crawler", "-a", LOCAL, "-a", "max_pages=many"], "max_pages=many"),
        (["kody_page", "-a", "url=not an address"], "'not an address'"),
        (["kody_page", "-a", "url=file:///etc/passwd"], "file:///etc/passwd"),
        (["kody_page", "-a", "urls=missing.txt"], "missing.txt"),
        (["kody_page", "-a", LOCAL, "-s", "KODYBOT_OPERATOR=published"], "KODYBOT_OPERATOR"),
    ],
)
def test_a_wrong_call_names_its_cause_and_leaves_the_export_alone(cli, arguments, named):
    export = cli.folder / "earlier.jsonl"
    export.write_text("kept")
    assert named in cli.run("crawl", *arguments, "-O", export, code=2).err
    assert export.read_text() == "kept"


def test_one_bad_address_is_named_and_the_rest_go_on(cli, serve):
    site = serve({"/": page()})
    done = cli.crawl("kody_page", "ftp://user:secret@files.test/", site.url, _job="1", _version="2")
    assert [item["kind"] for item in done.items] == ["skipped", "page"]
    assert "ftp://files.test/" in done.err and "secret" not in done.err


def test_a_run_that_cannot_do_its_job_exits_1(cli, serve):
    site = serve({"/": page()})
    (cli.folder / "a-file").touch()
    cli.crawl("kody_page", site.url, options=["-O", cli.folder / "a-file/out.jsonl"], code=1)
    cli.env["KODYBOT_DATABASE_URL"] = f"postgresql://u:secret@127.0.0.1:{free_port()}/db"
    error = cli.crawl("kody_page", site.url, code=1).err
    assert "Cannot use the database" in error and "secret" not in error and "Traceback" not in error


def test_a_terminal_shows_progress_and_a_short_result(cli, serve):
    site = serve({"/": page(title="Mugs \x1b]0;owned\x07"), "/gone": Answer(status=404)})
    shown = cli.in_terminal("crawl", "kody_page", "-a", f"url={site.url} {site.url}/gone")
    assert "1 of 2" in shown and "Mugs" in shown and "it answered 404 Not Found" in shown
    assert "kody_page: 1 read, 1 skipped" in shown
    assert "\x1b]" not in shown and shown.count("\n") < 10


def test_a_scheduled_task_with_nothing_to_do_tells_a_person_how_to_register(cli):
    assert "scrapy sites add URL --bot codai" in cli.in_terminal("crawl", "codai_crawler")
    assert cli.run("crawl", "codai_crawler").err == ""


def test_list_describes_in_a_terminal_and_prints_bare_names_in_a_pipe(cli):
    names = cli.run("list").out.splitlines()
    described = [line.split(maxsplit=1) for line in cli.in_terminal("list").splitlines()]
    assert "kody_page" in names and [name for name, _ in described] == names
