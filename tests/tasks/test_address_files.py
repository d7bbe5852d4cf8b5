import zipfile

import pytest

from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.tasks.arguments import Arguments
from kodybot.todas.search_console import read_pages

A, B = "https://a.dk/bl%C3%A5", "https://b.dk/"
EXPORT = "Top pages,Clicks,Impressions,CTR,Position\n" + f"{A},3,90,3%,2\n{B},1200,9000,13%,1\n"


def addresses(tmp_path, content):
    (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(Arguments(urls=tmp_path / "file").addresses().good)


@pytest.mark.parametrize(
    "content",
    [
        "a.dk/blå\nb.dk",
        "\ufeff# Links\r\n\r\n https://a.dk/blå \r\nB.DK\r\nb.dk\r\n",
        "a.dk/blå\rb.dk".encode("cp1252"),
        "Name\tURL\nA\ta.dk/blå\nB\tb.dk".encode("utf-16"),
        'Customers 2027\n\nName;E-mail;Website\n"Ler; Lys";x@a.dk;a.dk/blå\n;;\nB;y@b.dk;b.dk\nTotal;2;',
        "shop.dk\nname,url\nA,a.dk/blå\nB,b.dk",
        "sep=;\nurl;note\na.dk/blå;one, two\nb.dk",
        "1,https://a.dk/blå\n2,https://b.dk/",
        "image,url\nhttps://c.dk/1.png,https://a.dk/blå\nhttps://c.dk/2.png,https://b.dk/",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, content):
    assert addresses(tmp_path, content) == [A, B]


def test_separators_inside_addresses_stay(tmp_path):
    urls = ["https://a.dk/?ids=1,2", "https://a.dk/x,y"]
    assert (
        addresses(tmp_path, "\n".join(urls))
        == addresses(tmp_path, "\n".join(["url", *urls]))
        == urls
    )
    assert list(Arguments(url=f"{urls[0]}, {urls[1]},{B}").addresses().good) == [*urls, B]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no web address"),
        ("from,to\nhttps://a.dk/,https://b.dk/", "columns 1 and 2"),
        (b"PK\x03\x04\x00", "Save it as CSV"),
    ],
)
def test_an_unclear_file_names_the_cause(tmp_path, content, cause):
    with pytest.raises(WrongCall, match=cause):
        addresses(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        EXPORT,
        f"Populäraste sidorna;Klick;Exponeringar;CTR;Position\n{A};3;90;3 %;2\n{B};1 200;9.000;13 %;1,5",
        f'页面,点击,展示,率,排名\n{A},3,90,3%,2\n{B},"1,200",9000.0,13%,1',
        f"Impressions,Page,Clicks\n90,{A},3\n8000,{B},1000\n1000,{B}#part,200",
    ],
)
def test_an_export_is_ranked_by_clicks_in_any_language(tmp_path, content):
    (tmp_path / "file").write_text(content)
    assert list(read_pages(tmp_path / "file").items()) == [(B, (1200, 9000)), (A, (3, 90))]


def test_the_zip_file_is_read_as_it_was_downloaded(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("Frågor.csv", "Top queries,Clicks\nshop.dk,5")
        archive.writestr("Sidor.csv", "\ufeff" + EXPORT)
    assert list(read_pages(tmp_path / "export.zip")) == [B, A]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('operater = "published"', "'operater'"),
        ('operator = "me"', "KODYBOT_OPERATOR"),
        ('allow_networks = ["10.0.0.0/33"]', "10.0.0.0/33"),
        ('[bots.KodyBot]\nname = "Two\\r\\nLines"', "name must be"),
        ("operator = published", "not valid TOML"),
    ],
)
def test_a_bad_configuration_names_the_cause(tmp_path, text, cause):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(WrongCall, match=cause):
        Config.load({"KODYBOT_HOME": str(tmp_path)})
