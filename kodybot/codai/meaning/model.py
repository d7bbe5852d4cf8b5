"""The embedding model, from text to vectors whose product is their likeness."""

import json
import random
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from ctranslate2 import Encoder
from filelock import FileLock
from tokenizers import Tokenizer, Truncation

from kodybot.codai.scoring import Array
from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.utils.parts import in_parts

_AT_ONCE = 8
# How like a query a passage must be to be found by that alone, and how much more if the query
# is itself like nonsense. Single words of another language are about half so.
_FLOOR, _FLOOR_FOR_NONSENSE = 0.3, 0.25
# The tokenizer cuts real words into pieces of about this length, and random letters into half that.
_LETTERS_A_TOKEN, _FLOOR_A_LETTER = 3.2, 0.2
_ORDINARY = (
    "When does the town library open on Saturdays?",
    "how to renew a passport",
    "What should I plant in a shady garden?",
    "install the printer driver on a laptop",
)


class Asked(NamedTuple):
    vector: Array
    floor: float


class Model:
    """A model puts all nonsense in one direction, near much else. Our vectors leave it out."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._use = json.loads((folder / "use.json").read_text())
        self.id: str = self._use["id"]
        """The same for the same weights, whatever they are called and wherever they are."""
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=self._use["most_tokens"])
        self._tokenizer = tokenizer.compile()
        self._encoder = Encoder(str(folder), intra_threads=threads)
        self.ask = lru_cache(256)(self._ask)
        if "nonsense" not in self._use:
            self._use |= self._calibrate()
            (folder / "use.json").write_text(json.dumps(self._use))
        self._nonsense = np.array(self._use["nonsense"], np.float32)

    def passages(self, texts: list[str]) -> Array:
        return self._sensible(self._encode(self._use["before_passage"], texts))

    def doubt(self, words: str) -> float:
        """What to add to the floor for words that are on no page, and so may be no words at all."""
        tokens = len(self._tokenizer.encode(words)) - len(self._tokenizer.encode(""))
        letters = len(words.replace(" ", "")) / max(1, tokens)
        return _FLOOR_A_LETTER * max(0, _LETTERS_A_TOKEN - letters) * words.isascii()

    def _ask(self, query: str) -> Asked:
        vectors, usual = self._encode(self._use["before_query"], [query]), self._use["usual"]
        senseless = max(0, (float(vectors[0] @ self._nonsense) - usual) / (1 - usual))
        return Asked(self._sensible(vectors)[0], _FLOOR + _FLOOR_FOR_NONSENSE * senseless)

    def _calibrate(self) -> dict[str, object]:
        chance = random.Random(1)
        letters = (
            "".join(chance.choices(ascii_lowercase + "   ", k=5 + n % 16)) for n in range(64)
        )
        nonsense = unit(self._encode(self._use["before_query"], list(letters)).mean(axis=0))
        usual = self._encode(self._use["before_query"], list(_ORDINARY)) @ nonsense
        return {"nonsense": nonsense.tolist(), "usual": float(usual.mean())}

    def _sensible(self, vectors: Array) -> Array:
        return unit(vectors - np.outer(vectors @ self._nonsense, self._nonsense))

    def _encode(self, before: str, texts: list[str]) -> Array:
        encoded = [self._tokenizer.encode(before + " ".join(each.split())).ids for each in texts]
        # A batch takes as long as if all were as long as its longest.
        order, vectors = sorted(range(len(texts)), key=lambda n: len(encoded[n])), {}
        for some in in_parts(order, _AT_ONCE):
            output = self._encoder.forward_batch([encoded[n] for n in some])
            for n, states in zip(some, np.asarray(output.last_hidden_state), strict=True):
                vectors[n] = states[: 1 if self._use["by_first_token"] else len(encoded[n])].mean(0)
        return unit(np.array([vectors[n] for n in range(len(texts))]))


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def load(config: Config, threads: int = 1) -> Model:
    """The first time on a machine, it downloads and converts the model."""
    name = version = config.embedding_model
    if Path(name).is_absolute():
        if not Path(name).is_dir():
            raise WrongCall(f"embedding_model names the folder {name}, and there is none.")
        version += str(sorted(each.stat().st_mtime for each in Path(name).iterdir()))
    return _load(name, config.folder("models") / sha256(version.encode()).hexdigest()[:16], threads)


@cache
def _load(name: str, folder: Path, threads: int) -> Model:
    if not folder.exists():
        from kodybot.codai.meaning.conversion import DAMAGED, convert

        with FileLock(f"{folder}.lock"), TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.exists():
                (made := Path(scratch, "model")).mkdir()
                try:
                    (made / "use.json").write_text(json.dumps(convert(name, made)))
                    model = Model(made, threads)
                except DAMAGED as error:
                    raise WrongCall(f"The model {name} cannot be read: {error!r}") from None
                made.rename(folder)
                return model
    return Model(folder, threads)
