"""The signing key and the keys that it replaced."""

import json
import os
import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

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
            write_whole(self._path, _pem(Ed25519PrivateKey.generate()), replace=False)
        return _load(self._path.read_bytes(), str(self._path))

    def rotate(self) -> None:
        if os.environ.get(ENVIRONMENT):
            raise WrongCall(f"The key comes from {ENVIRONMENT}. To rotate it, change it there.")
        old, until = self.current(), time.time() + LISTED_AFTER_ROTATION.total_seconds()
        public = public_jwk(old)
        retired = {"key": public, "until": until, "private": _pem(old).decode()}
        write_whole(self._folder / f"retired-{public['kid']}.json", json.dumps(retired).encode())
        write_whole(self._path, _pem(Ed25519PrivateKey.generate()))

    def public_set(self) -> dict[str, list[dict[str, str]]]:
        """The current key first. A rotated one stays listed, as running crawls still use it."""
        return {"keys": [public_jwk(self.current()), *(each["key"] for each in self._retired())]}

    def held(self) -> list[Ed25519PrivateKey]:
        """The listed keys that can sign. Release 0.1.0 kept only a rotated key's public half."""
        pems = (each["private"].encode() for each in self._retired() if "private" in each)
        return [self.current(), *(_load(pem, "A retired key") for pem in pems)]

    def _retired(self) -> list[dict[str, Any]]:
        """The newest first. One whose time is over is deleted."""
        listed, current = [], public_jwk(self.current())
        for path in self._folder.glob("retired-*.json"):
            # Another process may have deleted it since.
            with suppress(FileNotFoundError):
                entry = json.loads(path.read_bytes())
                if entry["until"] <= time.time():
                    path.unlink()
                elif entry["key"] != current:
                    listed.append(entry)
        return sorted(listed, key=lambda entry: -entry["until"])


def _pem(key: Ed25519PrivateKey) -> bytes:
    return key.private_bytes(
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
