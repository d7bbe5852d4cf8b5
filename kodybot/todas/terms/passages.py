"""Reads sentences in their setting: under headings, after a question, beside each other."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, reduce
from itertools import chain, islice

from kodybot.parsing.money import amounts
from kodybot.parsing.sentences import sentences
from kodybot.todas.terms.vocabulary import LANGUAGES, has, opens, subjects_in
from kodybot.todas.terms.wording import Context, Reading, Sentence
from kodybot.utils.substrings import finder

_LONGEST_SENTENCE, _LONGEST_HEADING, _LONGEST_POINT = 600, 100, 60
_MOST_SENTENCES, _LONGEST_LINE, _REMEMBERED = 400, 20_000, 200
# Icon fonts use the private area.
_BULLET = re.compile(r"\s[|/*]\s|[•·✓✔✅★☆●▪♥❤\ue000-\uf8ff\U0001f300-\U0001faff]\ufe0f?")
_AND = re.compile(r"[,/&]| (?:och|og|and) ")
# Far quicker than the subjects' own patterns, each of which holds one of these.
_MAY_SPEAK = finder(
    "retur|frakt|fragt|lever|liver|ship|köp|ånge|ångr|fortry|fortru|frånträ|byt|exchang|swap|back"
    "|tillbaka|tilbage|send|sent|sänd|sänt|skick|spatch|arriv|framme|fremme|post|porto|withdraw"
    "|cancel|cooling|garanti|guarantee|mind|återl|lager|warehouse|anländ|ankomm|hos dig|reach|får"
    "|motta|modtag|receive|p&p|kommer|når dig|pak|pac".split("|")
)

Stated = tuple[Sentence, Reading]


class Reader:
    """For one store's texts. Its pages share many lines, and each is taken apart once."""

    def __init__(self) -> None:
        self._read_line = lru_cache(_REMEMBERED)(_read_line)
        self._read_label = lru_cache(_REMEMBERED)(_read_label)

    def readings_in(
        self,
        lines: Iterable[str],
        question: str = "",
        language: str = "",
        headings: Mapping[str, int] | None = None,
        is_policy: bool = False,
    ) -> Iterator[Stated]:
        """`headings` has the level of each line that is one."""
        language = language[:2] if language[:2] in LANGUAGES else ""
        asked = Sentence(question[:_LONGEST_SENTENCE]).as_context()._replace(words=frozenset())
        passages = self._passages(_mended(lines), headings or {}, is_policy, asked)
        said = (each for passage in passages for each in self._read_line(*passage, language))
        return chain.from_iterable(islice(said, _MOST_SENTENCES))

    def _passages(
        self, lines: Iterable[str], headings: Mapping[str, int], is_policy: bool, asked: Context
    ) -> Iterator[tuple[str, Context]]:
        """The lines that may state a term, with what their headings and the line before say."""
        above: dict[int, Context] = {}
        label, is_marked = asked, True
        for line in lines:
            level, may_speak = headings.get(line, 0), _MAY_SPEAK(line.lower())
            if label is not asked and not is_marked and any(amounts(line)):
                # An amount below a mere word on shipping may be any price.
                label = asked
            if level:
                above, label = {n: each for n, each in above.items() if n < level}, asked
            if may_speak or label.subjects:
                yield line[:_LONGEST_LINE], reduce(Context.narrowed, above.values(), label)
            label, is_marked = asked, bool(level) or line.endswith((":", "?"))
            if len(line) > _LONGEST_HEADING or line.endswith((".", "!")):
                continue
            is_label = (is_policy and is_marked) or (may_speak and subjects_in(line.lower()))
            if not (is_label and (said := self._read_label(line))):
                continue
            if level == 1:
                label = Context(said.subjects)
            elif is_marked or (said.subjects and not said.words):
                label = said
            if level > 1 and is_policy:
                # The numbers of its sections are no conditions.
                words = frozenset(filter(str.isalpha, said.words))
                above[level] = label = label._replace(words=words)


def _read_label(line: str) -> Context | None:
    """What a heading says of the lines below it. None if it has a figure of its own."""
    if (heading := Sentence(line)).figures:
        return None
    said = heading.as_context()._replace(subjects=_only_subject(heading))
    # In "Returns and complaints", the complaints do not narrow the returns.
    if parts := [Sentence(p).as_context() for p in _AND.split(line) if subjects_in(p.lower())]:
        return said._replace(words=frozenset.intersection(*(part.words for part in parts)))
    return said


def _read_line(line: str, context: Context, language: str) -> list[list[Stated]]:
    """What each of its sentences states."""
    return [
        [(sentence, reading) for reading in sentence.readings(given)]
        for sentence, given in islice(_sentences(line, context, language), _MOST_SENTENCES)
    ]


def _mended(lines: Iterable[str]) -> Iterator[str]:
    """A theme shows a selling point in two blocks, such as "Free shipping" and "Over 499 kr"."""
    last = ""
    for line in lines:
        is_short = max(len(last), len(line)) <= _LONGEST_POINT
        is_open = is_short and last[-1:].isalpha()
        if is_open and _goes_on(last.lower(), line):
            last = f"{last} {line}"
        else:
            yield last
            last = line
    yield last


def _goes_on(point: str, line: str) -> bool:
    if line[:1].islower():
        return bool(_MAY_SPEAK(f"{point} {line}"))
    if not (_MAY_SPEAK(point) and has("free", point)) or any(amounts(point)):
        return False
    return any(opens(mark, line.lower()) for mark in ("narrows", "above", "from"))


def _sentences(line: str, context: Context, language: str) -> Iterator[tuple[Sentence, Context]]:
    for part in _BULLET.split(line):
        before, texts = context, [text.strip() for text in sentences(part)]
        for text, following in zip(texts, [*texts[1:], ""], strict=False):
            if len(text) <= _LONGEST_SENTENCE and (before.subjects or subjects_in(text.lower())):
                sentence = Sentence(text, language)
                yield sentence, before.narrowed(_afterthought(following, sentence.language))
                before = _left_by(sentence, context) if following else context


def _afterthought(text: str, language: str) -> Context:
    """As in "Free shipping over 299 kr. Only this weekend"."""
    lower = text[:_LONGEST_SENTENCE].lower()
    if opens("afterthought", lower) and not (opens("excepts", lower) or has("intact", lower)):
        sentence = Sentence(lower, language)
        return Context() if sentence.figures else sentence.as_context()
    return Context()


def _left_by(sentence: Sentence, context: Context) -> Context:
    """What holds in the next sentence too, as in "We ship to Norway. That costs 149 kr"."""
    said = sentence.as_context()
    if sentence.figures or has("denied", sentence.lower):
        said = Context(withdraws=said.withdraws)
    subjects = _only_subject(sentence) if said.subjects else ()
    return context.narrowed(said._replace(words=frozenset()))._replace(subjects=subjects)


def _only_subject(sentence: Sentence) -> tuple[str, ...]:
    """What a figure that follows it is about. One after "Free shipping" is no fee."""
    subjects = subjects_in(sentence.lower)
    return subjects if len(subjects) == 1 and not has("free", sentence.lower) else ()
