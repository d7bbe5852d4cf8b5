"""What a bot page says about its operator."""

from collections.abc import Mapping
from typing import Any

from kodybot.config import PUBLISHED, Config
from kodybot.errors import WrongCall
from kodybot.storage.blocks import FAMILIES

KEYS = (
    "company",
    "address",
    "registration",
    "contact",
    "hosting",
    "privacy_contact",
    "complaints_authority",
)

_PUBLISHED = {
    "kody": {"company": "kody", "contact": "hej@trykody.ai"},
    "codai": {
        "company": "Interactive Media Solutions S.R.L.",
        "address": "Str. 23 August nr. 1B, Et. 1, Ap. 8, Târgu Jiu, Gorj, Romania",
        "registration": "CUI 37237457, J18/241/2017",
        "contact": "hello@codai.ro",
        "hosting": "Google Cloud, region europe-west1",
        "privacy_contact": "privacy@codai.ro",
        "complaints_authority": "ANSPDCP",
    },
    "todas": {
        "company": "Todas AB",
        "address": "Varberg, Sweden",
        "registration": "559381-3271",
        "contact": "info@todas.se",
        "hosting": "Railway and Vercel",
    },
}


def details(config: Config, family: str) -> dict[str, str]:
    """`[details]` in the configuration, then `[details.FAMILY]`.

    The published companies' own are the starting point only while the operator is no one else.
    """
    shared = _table(config.details, "details", (*KEYS, *FAMILIES))
    own = _table(shared.get(family, {}), f"details.{family}", KEYS)
    published = _PUBLISHED[family] if config.operator in (None, PUBLISHED) else {}
    merged = {**published, **shared, **own}
    return {key: " ".join(str(merged[key]).split()) for key in KEYS if merged.get(key)}


def _table(value: object, name: str, known: tuple[str, ...]) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise WrongCall(f"In the configuration, {name} is a table: [{name}].")
    if unknown := sorted(value.keys() - {*known}):
        raise WrongCall(f"[{name}] has no key {unknown[0]!r}. It takes: {', '.join(KEYS)}.")
    return value
