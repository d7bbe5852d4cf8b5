from kodybot.demo.server import Answer, text_file
from tests.spiders.codai.test_fetch import pdf
from tests.support.wire import gaps, page, paths

TASK = "todas_fact_check"
TEXT = "# Pall\n\nPallen är **45 cm** hög och väger 2,4 kg. Den är gjord av ek.\n\nTillverkad i Sverige. Djup: 30 cm\n"


def test_each_fact_has_its_verdict_and_the_sources_words(cli, serve):
    (text := cli.folder / "pall.md").write_text(TEXT, "utf-8")
    rows = "<tr><th>Height</th><td>450 mm</td></tr><tr><th>Weight</th><td>3.1 kg</td></tr>"
    maker = serve(
        {
            "/a": page(f"<p>Solid oak. PAGE_MARKER.</p><table>{rows}</table>"),
            "/b": Answer(pdf("Made in Poland"), type="application/pdf"),
        }
    )
    closed = serve({"/robots.txt": text_file("User-agent: TodasBot\nDisallow: /")})
    refusing, model = serve({"/": Answer(status=403)}), serve({})
    cli.env |= {"ANTHROPIC_API_KEY": "key", "ANTHROPIC_BASE_URL": model.url}
    done = cli.crawl(TASK, f"{maker.url}/a", f"{maker.url}/b", closed.url, refusing.url, text=text)

    facts = [item for item in done.items if item["kind"] == "fact"]
    assert [(fact["name"], fact["verdict"], fact["evidence"]) for fact in facts] == [
        ("height", "confirmed", "Height 450 mm"),
        ("weight", "contradicted", "Weight 3.1 kg"),
        ("oak", "confirmed", "Solid oak."),
        ("Sweden", "contradicted", "Made in Poland"),
        ("depth", "not found", None),
    ]
    assert facts[-1]["reason"] == "2 sources could not be read"
    assert paths(closed) == ["/robots.txt"] and paths(refusing) == ["/robots.txt", "/"]
    assert model.seen == [] and min(gaps(maker.seen)) >= 1
    assert "Kallkoll" in maker.seen[0].agent and cli.files_holding("PAGE_MARKER") == []


def test_a_text_without_facts_is_a_wrong_call(cli, serve):
    (text := cli.folder / "t.txt").write_text("En fin pall.")
    site = serve({})
    assert "no measure" in cli.crawl(TASK, site.url, text=text, code=2).err
    assert "-a text=FILE" in cli.crawl(TASK, site.url, code=2).err and site.seen == []
