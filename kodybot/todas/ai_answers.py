"""What AI services and Google answered about a store: a CSV or JSON Lines file."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from kodybot.errors import WrongCall
from kodybot.utils.files import is_plain_text, read_text
from kodybot.utils.loose_json import dig, parse, text
from kodybot.web.urls import BadAddress, from_user

MOST_ANSWERS, LONGEST_ANSWER, MOST_CITED = 2000, 20_000, 50

_FIELDS = {
    "cited": r"cit|source|käll|url|link|länk|address|adress",
    "service": r"service|tjänst|engine|platform|provider|model|^ai$",
    "question": r"question|fråga|query|prompt",
    "answer": r"answer|svar|response",
}
_ADDRESS_END = re.compile(r"""[\s|;"'<>\[\]()]+|,(?=\s|https?://|www\.|$)""")
_FENCE_OR_COMMENT = re.compile(r"(?m)^(?:```|#|//)[^\r\n]*")
_WANTED = "It needs the columns service, question, answer and cited, in CSV or JSON Lines."


class AiAnswer(NamedTuple):
    service: str
    question: str
    lines: list[str]
    cited: list[str]


def read_answers(path: Path) -> list[AiAnswer]:
    content = read_text(path).lstrip("\ufeff")
    if not is_plain_text(content):
        raise WrongCall(f"{path} is not a text file. Save it as CSV.")
    # Emptied, not dropped, so that lines keep their numbers.
    bare = _FENCE_OR_COMMENT.sub("", content)
    is_json = bare.lstrip().startswith(("{", "["))
    answers: list[AiAnswer] = []
    for record in _json_records(bare, path) if is_json else _csv_records(content, path):
        fields = {_field(name): value for name, value in reversed(record.items()) if value}
        if isinstance(words := fields.get("answer"), str) and words.strip():
            if len(words) > LONGEST_ANSWER or len(answers) >= MOST_ANSWERS:
                limit = f"{MOST_ANSWERS:,} answers of {LONGEST_ANSWER:,} characters"
                raise WrongCall(f"{path} is too large: the most is {limit}.")
            answers.append(_answer(fields, words))
    if not answers:
        raise WrongCall(f"{path} holds no answers. {_WANTED}")
    return answers


def _answer(fields: dict[str | None, Any], words: str) -> AiAnswer:
    lines = [text(line, LONGEST_ANSWER) for line in re.sub(r"\*\*|__", "", words).splitlines()]
    service = text(fields.get("service"), 40) or "An unnamed service"
    return AiAnswer(service, text(fields.get("question")), lines, _cited(fields.get("cited")))


def _field(name: str) -> str | None:
    name = name.strip().lower()
    return next((field for field, words in _FIELDS.items() if re.search(words, name)), None)


def _json_records(content: str, path: Path) -> Iterator[dict[str, Any]]:
    whole = parse(content)
    lines = enumerate(io.StringIO(content, newline=None), 1)
    records = (
        enumerate(whole if isinstance(whole, list) else [whole], 1)
        if whole is not None
        else ((number, parse(line.lstrip("\ufeff"))) for number, line in lines if line.strip())
    )
    for number, record in records:
        if not isinstance(record, dict):
            raise WrongCall(f"{path}, line {number}: it is not a JSON object.")
        yield record


def _csv_records(content: str, path: Path) -> Iterator[dict[str, Any]]:
    """The header is the first row that names an answer and another column."""
    for delimiter in ",;\t|":
        lines = io.StringIO(content, newline=None)
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        header: list[str] = []
        try:
            for row in rows:
                named = {_field(cell) for cell in row if len(cell) < 30} - {None}
                if header and [cell.lstrip("\ufeff") for cell in row] != header:
                    if any(row[len(header) :]):
                        raise WrongCall(
                            f"{path}, line {rows.line_num}: it has more cells than the header. "
                            f"Put quotes around text that holds a {delimiter!r}."
                        )
                    yield dict(zip(header, row, strict=False))
                elif "answer" in named and len(named) > 1:
                    header = row
                elif rows.line_num > 20:
                    break
        except csv.Error as error:
            raise WrongCall(f"{path} cannot be read as CSV: {error}.") from None
        if header:
            return


def _cited(value: Any) -> list[str]:
    entries = value if isinstance(value, list) else [value]
    typed = " ".join(text(dig(entry, "url") or entry, LONGEST_ANSWER) for entry in entries)
    urls: dict[str, None] = {}
    for part in _ADDRESS_END.split(typed):
        with suppress(BadAddress):
            urls[from_user(part)] = None
    return list(urls)[:MOST_CITED]
