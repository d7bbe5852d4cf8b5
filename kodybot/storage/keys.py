"""The signing key and the public keys that it replaced."""

import json
import os
import time
from contextlib import suppress
from datetime import timedelta

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.storage.files import write_whole
from kodybot.web.signatures import public_jwk

ENVIRONMENT = "KODYBOT_SIGNING_KEY"
LISTED_AFTER_ROTATION = timedelta(days=30)


class Keys:
    def __init__(self, config: Config) -> None:
        self._folder = config.folder("keys")
        self._path = self._folder / "signing-key.pem"

    def current(self) -> Ed25519PrivateKey:
        if pem := os.environ.get(ENVIRONMENT):
            return _load(pem.encode(), ENVIRONMENT)
        if not self._path.exists():
            write_whole(self._path, _new_pem(), replace=False)
        return _load(self._path.read_bytes(), str(self._path))

    def rotate(self) -> None:
        if os.environ.get(ENVIRONMENT):
            raise WrongCall(f"The key comes from {ENVIRONMENT}. To rotate it, change it there.")
        old = public_jwk(self.current())
        retired = {"key": old, "until": time.time() + LISTED_AFTER_ROTATION.total_seconds()}
        write_whole(self._folder / f"retired-{old['kid']}.json", json.dumps(retired).encode())
        write_whole(self._path, _new_pem())

    def public_set(self) -> dict[str, list[dict[str, str]]]:
        """The current key first. A rotated one stays listed, as running crawls still use it."""
        retired = [json.loads(path.read_bytes()) for path in self._folder.glob("retired-*.json")]
        retired.sort(key=lambda entry: -entry["until"])
        listed = [entry["key"] for entry in retired if entry["until"] > time.time()]
        return {"keys": [public_jwk(self.current()), *listed]}


def _new_pem() -> bytes:
    return Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _load(pem: bytes, source: str) -> Ed25519PrivateKey:
    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        if isinstance(key := serialization.load_pem_private_key(pem, None), Ed25519PrivateKey):
            return key
    raise WrongCall(
        f"{source} is not an unencrypted Ed25519 private key in PEM form. "
        "`openssl genpkey -algorithm ed25519` makes one."
    )
