import json

import pytest

from kodybot.errors import WrongCall
from kodybot.todas.ai_answers import AiAnswer, read_answers
from spiders.todas.link_check import read_links

A, B = "https://a.se/x_y_z", "https://b.se/p?a=1&b=2"
RECORD = {"service": "ChatGPT", "question": "Retur?", "answer": "Ja, 30 dagar."}


@pytest.mark.parametrize(
    "content",
    [
        f'service,question,answer,cited\nChatGPT,Retur?,"Ja, 30 dagar.",{A} {B}\n',
        f'\ufeffSvar i maj\r\n\r\nTjänst;Fråga;Svar;Källor\r\nChatGPT;Retur?;Ja, 30 dagar.;"{A};{B}"',
        f"Answer\tService\tQuestion\tCited addresses\nJa, 30 dagar.\tChatGPT\tRetur?\t{A}, {B}",
        json.dumps(RECORD | {"cited": [A, B]}) + "\r\n\r\n",
        f"```jsonl\n# i maj\n{json.dumps(RECORD | {'sources': f'{A} {B}'})}\n```",
        json.dumps([RECORD | {"citations": [{"url": A}, {"url": B}]}], indent=2),
    ],
)
def test_answers_are_read_however_they_were_saved(tmp_path, content):
    (path := tmp_path / "answers").write_text(content, "utf-8", newline="")
    assert read_answers(path) == [AiAnswer("ChatGPT", "Retur?", ["Ja, 30 dagar."], [A, B])]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("a,b\n1,2", "needs the columns"),
        (f"{json.dumps(RECORD)}\n{{oops", "line 2"),
        ("service,answer\nGoogle,Ja, 30 dagar", "more cells"),
    ],
)
def test_a_faulty_file_of_answers_names_its_cause(tmp_path, content, named):
    (path := tmp_path / "answers").write_text(content)
    with pytest.raises(WrongCall, match=named):
        read_answers(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", f"Se {A}. (Eller {B}), eller skriv till a@b.se."),
        ("t.md", f'[a]({A} "t") [b][1] [upp](#top) `https://c.se/`\n\n[1]: {B}'),
        ("t.html", f'<p>\n\n    <a href="{A}">https://c.se/</a> <a href="mailto:a@b.se">m</a> {B}'),
    ],
)
def test_links_are_found_in_each_kind_of_text(tmp_path, name, content):
    (path := tmp_path / name).write_text(content)
    assert read_links(path) == [A, B]
