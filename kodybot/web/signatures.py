"""Web Bot Auth: HTTP Message Signatures (RFC 9421) with an Ed25519 key."""

import base64
import hashlib
import json
import secrets
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from http_message_signatures import HTTPMessageSigner, MappingKeyResolver, algorithms

LABEL = "sig1"
VALID_FOR = timedelta(seconds=60)


def public_jwk(key: Ed25519PrivateKey) -> dict[str, str]:
    """The public key, with its RFC 7638 thumbprint as `kid`."""
    jwk = {"crv": "Ed25519", "kty": "OKP", "x": _base64url(key.public_key().public_bytes_raw())}
    thumbprint = hashlib.sha256(json.dumps(jwk, separators=(",", ":")).encode()).digest()
    return {**jwk, "kid": _base64url(thumbprint)}


class Signer:
    """Cloudflare accepts Signature-Agent only as a string; the draft asks for a dictionary."""

    def __init__(self, key: Ed25519PrivateKey, as_dictionary: bool = False) -> None:
        self._key_id = public_jwk(key)["kid"]
        self._as_dictionary = as_dictionary
        self._signer = HTTPMessageSigner(
            signature_algorithm=algorithms.ED25519,
            key_resolver=MappingKeyResolver(public_keys={}, private_keys={self._key_id: key}),
        )

    def headers(self, method: str, url: str, agent: str) -> dict[str, str]:
        value, component = f'"{agent}"', "signature-agent"
        if self._as_dictionary:
            value, component = f"{LABEL}={value}", f'"{component}";key="{LABEL}"'
        headers = {"Signature-Agent": value}
        now = datetime.now(UTC)
        self._signer.sign(
            SimpleNamespace(method=method, url=url, headers=headers),
            key_id=self._key_id,
            label=LABEL,
            tag="web-bot-auth",
            created=now,
            expires=now + VALID_FOR,
            nonce=base64.b64encode(secrets.token_bytes(64)).decode(),
            covered_component_ids=("@authority", component),
        )
        return headers


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()
