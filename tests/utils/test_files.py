import pytest

from kodybot.errors import WrongCall
from kodybot.operations.spreadsheet import readings
from kodybot.tasks.arguments import Arguments
from kodybot.todas.ai_answers import read_answers
from spiders.todas.fact_check.review import Review
from spiders.todas.link_check import read_links


@pytest.mark.parametrize("start", ["%PDF-1.4", r"{\rtf1\ansi", "PK\x03\x04"])
@pytest.mark.parametrize("read", [Arguments().listed, readings, read_answers, read_links, Review])
def test_a_document_is_not_read_as_text(tmp_path, read, start):
    (path := tmp_path / "list.txt").write_text(f"{start}\nhttps://a.example/\\\nWeight: 2 kg}}")
    with pytest.raises(WrongCall, match="Save it as"):
        read(path)
