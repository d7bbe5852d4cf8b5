from tests.support.wire import page


def test_a_quote_is_short_verbatim_and_comes_with_the_link(cli, serve):
    filler = "".join(f"<p>Plain sentence number {n} says little.</p>" for n in range(100))
    site = serve({"/": page(f"{filler}<p>The ferry leaves at nine.</p>{filler}", "Timetable")})
    text = cli.crawl("codai_crawler", site.url).item["text"]
    sent = len(site.seen)
    for options, least, most in (
        ([], 200, 300),
        (["--length", 900], 800, 900),
        (["--length", 9999], 1900, 2000),
    ):
        [result] = cli.run("search", "when do ferries leave?", "--json", *options).lines
        assert (result["kind"], result["url"], result["title"]) == (
            "result",
            f"{site.url}/",
            "Timetable",
        )
        assert "The ferry leaves at nine." in result["quote"] and result["quote"] in text
        assert least < len(result["quote"]) <= most
    assert cli.run("search", "ferry").out.startswith(f"1. Timetable\n   {site.url}/\n")
    assert "Nothing in the index matches" in cli.run("search", "zeppelin").out
    assert "no more results" in cli.run("search", "ferry", "--offset", 1).out
    assert "--offset -1" in cli.run("search", "ferry", "--offset", -1, code=2).err
    assert cli.run("search", "--json", "--", "--ferry").lines[0]["title"] == "Timetable"
    assert cli.run("search", "frery").out.startswith("Did you mean: ferry\n")
    misspelt = cli.run("search", "frery", "--json")
    assert (misspelt.out, misspelt.err) == ("", "Did you mean: ferry\n")
    assert len(site.seen) == sent
