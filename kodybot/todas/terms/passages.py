"""Reads sentences in their setting: under headings, after a question, beside each other."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import islice

from kodybot.parsing.money import amounts
from kodybot.parsing.sentences import sentences
from kodybot.todas.terms.vocabulary import LANGUAGES, has, opens, subjects_in
from kodybot.todas.terms.wording import Context, Reading, Sentence

_LONGEST_SENTENCE, _LONGEST_HEADING, _LONGEST_POINT = 600, 100, 60
_MOST_SENTENCES, _LONGEST_LINE = 400, 20_000
# Icon fonts use the private area.
_BULLET = re.compile(r"\s[|/*]\s|[•·✓✔✅★☆●▪♥❤\ue000-\uf8ff\U0001f300-\U0001faff]\ufe0f?")
_AND = re.compile(r"[,/&]| (?:och|og|and) ")
# Far quicker than the subjects' own patterns, each of which holds one of these.
_MAY_SPEAK = re.compile(
    "retur|fra[kg]t|lever|liver|ship|köp|ång[er]|fortr[yu]|frånträ|byt|exchang|swap|back|tillbaka"
    "|tilbage|s[eä]n[dt]|skick|spatch|arriv|fr[ae]mme|post|porto|withdraw|cancel|cooling|garanti"
    "|guarantee|mind|återl|lager|warehouse|anländ|ankomm|hos dig|reach|får|motta|modtag|receive|p&p"
    "|kommer|når dig|pa[kc]"
).search


def readings_in(
    lines: Iterable[str],
    question: str = "",
    language: str = "",
    headings: Mapping[str, int] | None = None,
    is_policy: bool = False,
) -> Iterator[tuple[Sentence, Reading]]:
    """`headings` has the level of each line that is one."""
    language = language[:2] if language[:2] in LANGUAGES else ""
    asked = Sentence(question[:_LONGEST_SENTENCE]).as_context()._replace(words=frozenset())
    passages = _passages(_mended(lines), headings or {}, is_policy, asked)
    said = (each for passage in passages for each in _sentences(*passage, language))
    for sentence, context in islice(said, _MOST_SENTENCES):
        yield from ((sentence, reading) for reading in sentence.readings(context))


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


def _passages(
    lines: Iterable[str], headings: Mapping[str, int], is_policy: bool, asked: Context
) -> Iterator[tuple[str, Context]]:
    """The lines that may state a term, each with what its headings and the line before it say."""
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
            yield line, reduce(Context.narrowed, above.values(), label)
        label, is_marked = asked, bool(level) or line.endswith((":", "?"))
        if len(line) > _LONGEST_HEADING or line.endswith((".", "!")):
            continue
        is_label = (is_policy and is_marked) or (may_speak and subjects_in(line.lower()))
        if not is_label or (heading := Sentence(line)).figures:
            continue
        said = heading.as_context()
        # In "Returns and complaints", the complaints do not narrow the returns.
        if parts := [Sentence(p).as_context() for p in _AND.split(line) if subjects_in(p.lower())]:
            said = said._replace(words=frozenset.intersection(*(part.words for part in parts)))
        subjects = _only_subject(heading)
        if level == 1:
            label = Context(subjects)
        elif is_marked or (subjects and not said.words):
            label = said._replace(subjects=subjects)
        if level > 1 and is_policy:
            # The numbers of its sections are no conditions.
            above[level] = label = label._replace(words=frozenset(filter(str.isalpha, said.words)))


def _sentences(line: str, context: Context, language: str) -> Iterator[tuple[Sentence, Context]]:
    for part in _BULLET.split(line[:_LONGEST_LINE]):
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
