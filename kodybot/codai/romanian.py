"""A Romanian stemmer for words without diacritics, as half of all Romanian is typed.

Snowball's needs them: it cannot see the ending in "informatiile" or "plateste".
"""

import re
from collections.abc import Iterator

# Endings are taken off piece by piece, so "preturilor" loses "lor", "i" and "ur". A word that only
# seems to have an ending then loses it in all its forms: "calcul" and "calculele" agree.
_ENDING = re.compile(
    r"(?<=...)(?:[aeiou]|[eiu]l|(?<=[eiu])lor|ur|es[ct]|(?<=i)asc|ez|[ai]nd|[aiu]t|[aei]m"
    r"|(?<=....)[ai]r|(?<=...[dgnt])er)$"
).search
# Without their seeming ending, these would be other words.
_WHOLE = frozenset(
    "hotel model mobil motel nivel tabel tunel minut palat regat regim regul salat salut"
    " senat masur natur cultur factur baiat comand".split()
)
# Sounds that change with the ending: școală and școli, italian and italieni, stradă and străzi.
_GLIDE = re.compile(r"(?<=.[eo])a(?=.)")
_LAST_SOUND = dict(
    pair.split(">")
    for pair in "z>d sc>st ch>c gh>g ian>ien iat>iet iatr>ietr iarn>iern mand>mend umar>umer"
    " mant>mint chis>chid pus>pun".split()
)
_VOICED = re.compile(r"(?<=[aeioun])z(?=[aeiou])")
_IRREGULAR = {
    form: stem
    for stem, forms in {
        "an": "anul anului ani anii anilor",
        "ap": "apa ape apei apele apelor",
        "om": "omul omului oameni oamenii oamenilor",
        "or": "ora ore orei orele orelor",
        "rau": "raul raului rauri raurile raurilor",
        "zi": "ziua zile zilei zilele zilelor",
        "us": "usa usi usii usile usilor",
        "nou": "noua noul noului noii noile noilor",
        "fat": "fete fetei fetele fetelor",
        "mas": "mese mesei mesele meselor",
        "man": "maini mainii mainile mainilor",
        "dovad": "dovezi dovezii dovezile dovezilor",
        "livad": "livezi livezii livezile livezilor",
        "ste": "stele stelei stelele stelelor",
        "sarm": "sarmale sarmalele sarmalelor",
        "tat": "tatal tatalui",
        "cuvant": "cuvinte cuvintele cuvintelor",
        "sor": "surori surorii surorile surorilor",
        "tanar": "tineri tinerii tinerilor tinere tinerei tinerele tinerelor",
    }.items()
    for form in forms.split()
}


def cognates(word: str) -> Iterator[str]:
    """How English may spell a word that it shares with Romanian, the likeliest first."""
    spelt = _VOICED.sub("s", word)
    for length in range(len(word), max(4, len(stem(word))) - 1, -1):
        endings = ("", "e", "ate", "y", "ion") if length > 4 else ("",)
        yield from (spelt[:length] + ending for ending in endings)


def stem(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    word = _GLIDE.sub("", word)
    while word not in _WHOLE and (ending := _ENDING(word, max(0, len(word) - 3))):
        word = word[: ending.start()]
    for changed, plain in _LAST_SOUND.items():
        if word.endswith(changed) and (len(word) > 3 or word == changed):
            word = word.removesuffix(changed) + plain
    return word
