from kodybot.tasks.loader import all_tasks
from tests.support.cli import ROOT
from tests.support.serving import serving


def test_the_task_reference_has_not_drifted(cli):
    assert cli.run("policy", "--reference").out == (ROOT / "docs/tasks.md").read_text("utf-8")


def test_every_task_is_on_its_bots_page_with_the_published_details(cli):
    cli.run("policy", "-o", cli.folder / "pages")
    pages = {path.name: path.read_text("utf-8") for path in (cli.folder / "pages").iterdir()}
    assert len(pages) == 8
    for name in all_tasks():
        assert sum(f"### {name}\n" in text for text in pages.values()) == 1
    assert "KodyBot/1.0 (+https://trykody.ai/bot; linktjek)" in pages["kodybot.md"]
    assert "at most once in 7 days" in pages["kodybot.md"]
    assert all(
        word in pages["codai.html"] for word in ("privacy@codai.ro", "ANSPDCP", "3 MB", "60,000")
    )
    assert "portal.todas.se/.well-known/http-message-signatures-directory" in pages["todasbot.html"]


def test_another_operators_page_has_their_details_as_text_and_none_of_the_published(cli):
    cli.home.mkdir()
    (cli.home / "config.toml").write_text(
        'operator = "https://crawl.example/bot"\n[details]\ncompany = "<b>A</b> & [B](javascript:x)"\n'
        '[details.codai]\nprivacy_contact = "dpo@crawl.example"'
    )
    html = cli.run("policy", "codai", "--html").out
    assert "&lt;b&gt;A&lt;/b&gt; &amp; [B](javascript:x)" in html and "dpo@crawl.example" in html
    assert "codai.ro" not in html and "Interactive Media" not in html


def test_the_server_serves_the_same_pages(cli):
    with serving(cli) as server:
        assert server.http.get("/bots/codai.md").text == cli.run("policy", "codai").out
        assert "<h1>TodasBot</h1>" in server.http.get("/bots/todasbot").text
        assert 'href="/bots/kodybot"' in server.http.get("/bots").text
        assert server.http.get("/bots/other").status_code == 404
