"""An agency's spreadsheet, in and out."""

import csv
import io
from argparse import ArgumentParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from kodybot.commands import clients, sites
from kodybot.errors import WrongCall
from kodybot.operations import sheet_layout
from kodybot.operations.site_sheet import is_file

ROWS = [
    ["Kund", "Webbplats", "Språk", "Status", "Bästsäljare", "E-post", "Pris"],
    ["Fjäll & Söner", "www.fjall.se", "Svenska", "Aktiv", "/products/a, /pages/rea", "a@fjall.se", "1,5"],
    ["fjäll  & söner", "https://outlet.fjall.se/sv", "", "Pausad", "", "", ""],
    ["Lys ApS", "lys.dk", "Dansk", "Prøve", "-", "m@lys.dk", "2"],
]  # fmt: skip
LISTED = [
    ("Fjäll & Söner", "sv", "https://outlet.fjall.se/", "store", "off", "", ""),
    ("Fjäll & Söner", "sv", "https://www.fjall.se/", "store", "connected", "/products/a", ""),
    ("Fjäll & Söner", "sv", "https://www.fjall.se/pages/rea", "advert", "", "", ""),
    ("Lys ApS", "da", "https://lys.dk/", "store", "trial", "", ""),
]


def as_text(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


class Agency:
    """Runs the commands in this process."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def run(self, *words, module=sites):
        command = module.Command()
        command.settings = {"LOG_LEVEL": "INFO"}
        command.add_options(parser := ArgumentParser())
        opts, args = parser.parse_known_args(list(map(str, words)))
        try:
            command.execute(args, opts)
        finally:
            command.state.close()
        return self._capsys.readouterr().out

    def add(self, content, *options):
        path = self.folder / "sheet.csv"
        if isinstance(content, Workbook):
            content.save(path := path.with_suffix(".xlsx"))
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.run("add", path, *options)

    def refusal(self, content, *options):
        with pytest.raises(WrongCall) as caught:
            self.add(content, *options)
        return str(caught.value)

    def listed(self):
        names = ("client", "language", "url", "type", "status", "pinned", "alerts to")
        rows = csv.DictReader(io.StringIO(self.run("list", "--csv")))
        return [tuple(map(row.get, names)) for row in rows]


@pytest.fixture
def agency(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("KODYBOT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("KODYBOT_DATABASE_URL", raising=False)
    return Agency(tmp_path, capsys)


def test_every_heading_for_addresses_is_taken(tmp_path):
    for heading in sheet_layout._words()["headings"]["url"]:
        (path := tmp_path / "sheet.csv").write_text(f"Customer,{heading}\nFjord AB,fjord.se")
        assert sheet_layout.read(path, None).columns == {"client": 0, "url": 1}, heading


def workbook():
    sheet = (book := Workbook()).active
    for row in [["Våra kunder"], [], *ROWS]:
        sheet.append(["", *row])
    sheet.merge_cells("B4:B5")
    sheet["C6"], sheet["C6"].hyperlink = "Butikken", "https://lys.dk/"
    sheet["XFD1048576"].number_format = "0.00"
    book.create_sheet("Anteckningar").append(["Ring Anna"])
    return book


@pytest.mark.parametrize(
    "saved",
    [
        as_text(ROWS),
        as_text(ROWS, ";").encode("cp1252"),
        as_text(ROWS, "\t").encode("utf-16"),
        "\ufeffsep=|\r" + as_text(ROWS, "|").replace("\n", ""),
        as_text([["Från byrån.se", ""], [], *ROWS[:2], ["Danmark"], ROWS[0], *ROWS[2:], ["Summa", "", "3"]]),
        as_text([["Butik", "Hjemmeside", "SPROG:", "Status (i dag)", "Bestsellere", "Mail", "Pris"], *ROWS[1:]]),
        as_text([["Name", "Shop", "Language", "Status", "Best-sellers", "Mail", "Fee"], *ROWS[1:]]),
        as_text([row[::-1] for row in ROWS]),
        workbook(),
    ],
    ids="plain excel unicode old-mac asides danish english reversed xlsx".split(),
)  # fmt: skip
def test_it_is_read_however_it_was_saved(agency, saved):
    agency.add(saved)
    assert agency.listed() == LISTED


def test_a_dry_run_says_what_would_change_and_changes_nothing(agency):
    said = agency.add(as_text(ROWS), "--dry-run")
    assert "Would add: client Lys ApS" in said and "not used: E-post, Pris." in said
    assert "6 changes would be made." in said and agency.listed() == []
    agency.add(as_text(ROWS))
    assert agency.add(as_text(ROWS)).endswith("Nothing to change.\n")
    said = agency.add("url;pinned;client\nfjall.se;;Ny AB\nlys.dk;;Ny AB\n", "--dry-run")
    assert "www.fjall.se/: client Fjäll & Söner → Ny AB; pinned /products/a → none" in said
    assert "Would remove: client Lys ApS" in said and "not in the file: 2." in said
    assert agency.listed() == LISTED


def test_all_of_it_is_taken_or_nothing_and_every_bad_row_is_named(agency):
    said = agency.refusal(
        "client,url,language,type,status,pinned,alerts to\n"
        "A,aa.se,sv,store,trial\n"
        "\n"
        "A,b.se,da,store,trial\n"
        "B,www.aa.se,,store,trial\n"
        "C,not an address,,site\n"
        "D,d.se,klingon,site\n"
        "E,e.se,,store\n"
        "F,f.se,,store,trial,https://other.se/products/x\n"
        "G,g.se,,site,,,https://hooks.example/hush\n"
        "H,,sv,site\n"
        "I,i.se,,site,,,,more\n"
        "J,aa.se,,site\n"
    )
    named = dict(line.split(": ", 1) for line in said.splitlines()[1:])
    for rows, cause in {
        "Row 4": "Row 2 has another language for A",
        "Row 5": "Row 2 has another client",
        "Row 6": "not an address",
        "Row 7": "'klingon', and can be: en, sv, da",
        "Row 8": "needs a status",
        "Row 9": "is not on f.se",
        "Row 10": "is a secret",
        "Row 11": "no address",
        "Row 12": "more cells",
        "Rows 2, 13": "A site has one client",
    }.items():
        assert cause in named.pop(rows)
    assert not named and "hush" not in said and agency.listed() == []


def test_no_store_is_connected_or_turned_on_again_unless_that_is_said(agency):
    assert "Rows 1, 2: Say what it is" in agency.refusal("a.se\nb.se\n")
    agency.add("a.se\nb.se\n", "--status", "connected")
    agency.run("set", "a.se", "--status", "off")
    agency.add("a.se\nb.se\nc.se\n", "--status", "trial")
    assert [row[4] for row in agency.listed()] == ["off", "connected", "trial"]


def test_a_cell_may_hold_several_addresses(agency):
    agency.add('Kund;URL\nA;"https://aa.se/ / bb.se,\ncc.se"\n', "--bot", "kody")
    assert [row[::2][:2] for row in agency.listed()] == [
        ("A", f"https://{n * 2}.se/") for n in "abc"
    ]


def test_what_could_be_read_in_two_ways_is_refused(agency):
    assert "no headings" in agency.refusal("Acme;a.se;sv\nBeta;b.se;da\n", "--bot", "kody")
    assert "'Old' and 'New'" in agency.refusal("Client,Old,New\nA,a.se,b.se\n", "--bot", "kody")
    assert "neither CSV nor .xlsx" in agency.refusal(b"PK\x03\x04 cut short")
    assert "Row 2 of" in agency.refusal('url,remark\nshop.se,"big\nlys.dk,\n', "--bot", "kody")
    assert "Split it" in agency.refusal("url\n" + "a.se\n" * 5001)
    book = workbook()
    book.create_sheet("Tidigare").append(["gammal.se"])
    assert "'Sheet' and 'Tidigare'" in agency.refusal(book)
    agency.add(book, "--sheet", "sheet")
    assert agency.listed() == LISTED


def test_only_a_file_with_all_of_a_client_s_rows_ends_its_alerts(agency):
    header = "client,url,type,alerts to\n"
    agency.add(f"{header}A,a.se,site,Ann <ann@a.se>\nA,b.se,site,KODYBOT_WEBHOOK_A\n")
    agency.add(f"{header}A,c.se,site,\n")
    assert {row[-1] for row in agency.listed()} == {"ann@a.se KODYBOT_WEBHOOK_A"}
    agency.add(f"{header}A,a.se,site,\nA,b.se,site,\nA,c.se,site,\n")
    assert {row[-1] for row in agency.listed()} == {""}


def test_a_name_with_unseen_characters_keeps_its_alerts(agency):
    agency.add("client,url,type,alerts to\n\u202aFjord\u202c AB,a.se,site,ann@a.se\n")
    assert [(row[0], row[-1]) for row in agency.listed()] == [("Fjord AB", "ann@a.se")]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_export_is_the_same_file_and_holds_no_formula(agency, monkeypatch, ending):
    own = ("--client", '=Sum, "AB"', "--alerts-to", "a@a.se", "--min-severity", "critical")
    store = ("--status", "trial", "--host", "a.myshopify.com", "--market", "se", "--setting-up")
    agency.run("add", "a.se", "--bot", "todas", *store, *own, "--feed", "a.se/f.xml?ids=1,2")
    agency.run("add", "a.se/x", "--bot", "kody", "--as", "advert", "--pixel")
    agency.run("add", "news.se/rss", "--bot", "kody", "--as", "feed", *own[:2])
    agency.run("add", "http://b.se:81", "--bot", "kody", "--language", "da", "--platform", "Wix")
    agency.run("add", "stiri.ro", "--bot", "codai")
    agency.run("list", "-o", path := agency.folder / f"all.{ending}")
    before = agency.run("list"), agency.run(module=clients)
    assert agency.run("add", path) == "Nothing to change.\n"
    monkeypatch.setenv("KODYBOT_HOME", str(agency.folder / "another"))
    agency.run("add", path)
    assert (agency.run("list"), agency.run(module=clients)) == before
    if ending == "csv":
        assert path.read_text().startswith("\ufeffclient,") and "\n\"'=Sum" in path.read_text()
    else:
        assert load_workbook(path).active["A2"].data_type == "s"


def test_a_client_is_changed_renamed_and_removed(agency):
    agency.add(as_text(ROWS))
    agency.run("set", "FJÄLL & SÖNER", "--rename", "Fjäll AB", "--language", "en", module=clients)
    agency.run("remove", "lys aps", module=clients)
    assert agency.run(module=clients) == "Fjäll AB  en, no alerts; 1 advert, 2 stores\n"
    assert [row[2:] for row in agency.listed()] == [row[2:] for row in LISTED[:3]]


def test_a_page_is_pinned_and_unpinned_beside_the_others(agency):
    agency.add(as_text(ROWS))
    agency.run("set", "www.fjall.se", "--pin", "fjall.se/products/b?variant=1")
    assert agency.listed()[1][5] == "/products/a /products/b"
    agency.run("set", "www.fjall.se", "--unpin", "/products/a")
    assert agency.listed()[1][5] == "/products/b"


def test_a_file_is_told_from_an_address():
    assert all(map(is_file, ("clients.csv", "Kunder 2027.XLSX", "./a/b.tsv", "~/list.txt")))
    assert not any(map(is_file, ("shop.se", "shop.se/feed.csv", "https://clients.csv")))


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*'\n\n,,;\t" ', "url", "client", "a.se", "/p", "http://", "x"])))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    (path := tmp_path_factory.getbasetemp() / "any.csv").write_text("".join(pieces))
    try:
        assert all("url" in cells for _, cells in sheet_layout.read(path, None).records())
    except WrongCall as error:
        assert str(path) in str(error)
