"""Web Bot Auth: HTTP Message Signatures (RFC 9421) with an Ed25519 key.

What is signed is always of the same form, so it is written out. A general library spends ten times
the signature's own cost on building and parsing it.
"""

import base64
import hashlib
import json
import secrets
import time
from collections.abc import Sequence
from datetime import timedelta

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

LABEL = "sig1"
VALID_FOR = timedelta(seconds=60)

DIRECTORY_PATH = "/.well-known/http-message-signatures-directory"
DIRECTORY_TYPE = "application/http-message-signatures-directory+json"
DIRECTORY_CACHED_FOR = timedelta(hours=1)
_DIRECTORY_VALID_FOR = timedelta(days=1)


def public_jwk(key: Ed25519PrivateKey) -> dict[str, str]:
    """The public key, with its RFC 7638 thumbprint as `kid`."""
    jwk = {"crv": "Ed25519", "kty": "OKP", "x": _base64url(key.public_key().public_bytes_raw())}
    thumbprint = hashlib.sha256(json.dumps(jwk, separators=(",", ":")).encode()).digest()
    return {**jwk, "kid": _base64url(thumbprint)}


class Signer:
    """Cloudflare accepts Signature-Agent only as a string; the draft asks for a dictionary."""

    def __init__(self, key: Ed25519PrivateKey, as_dictionary: bool = False) -> None:
        self._key, self._key_id = key, public_jwk(key)["kid"]
        self._as_dictionary = as_dictionary

    def headers(self, authority: str, agent: str) -> dict[str, str]:
        """For a request. The authority is in lower case, and without its scheme's usual port."""
        value = stated = f'"{agent}"'
        component = '"signature-agent"'
        if self._as_dictionary:
            stated, component = f"{LABEL}={value}", f'{component};key="{LABEL}"'
        covered = {'"@authority"': authority, component: value}
        return {"Signature-Agent": stated, **self._sign(LABEL, "web-bot-auth", VALID_FOR, covered)}

    @classmethod
    def directory(
        cls, keys: Sequence[Ed25519PrivateKey], authority: str
    ) -> tuple[bytes, dict[str, str]]:
        """A key directory, with headers that prove its server at this host to hold each key."""
        body = json.dumps({"keys": list(map(public_jwk, keys))}).encode()
        digest = f"sha-256=:{_base64(hashlib.sha256(body).digest())}:"
        tag = "http-message-signatures-directory"
        covered = {'"@authority";req': authority, '"content-digest"': digest}
        headers = {"Content-Digest": digest}
        for number, key in enumerate(keys, 1):
            signed = cls(key)._sign(f"sig{number}", tag, _DIRECTORY_VALID_FOR, covered)
            headers |= {n: f"{headers[n]}, {v}" if n in headers else v for n, v in signed.items()}
        return body, headers

    def _sign(
        self, label: str, tag: str, valid_for: timedelta, covered: dict[str, str]
    ) -> dict[str, str]:
        """`covered` has each component's identifier and value, as section 2.5 spells them."""
        now = int(time.time())
        parameters = (
            f'({" ".join(covered)});created={now};keyid="{self._key_id}";alg="ed25519"'
            f";expires={now + int(valid_for.total_seconds())}"
            f';nonce="{_base64(secrets.token_bytes(64))}";tag="{tag}"'
        )
        lines = (*covered.items(), ('"@signature-params"', parameters))
        signature = self._key.sign("\n".join(map(": ".join, lines)).encode())
        return {
            "Signature-Input": f"{label}={parameters}",
            "Signature": f"{label}=:{_base64(signature)}:",
        }


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()
