"""Web Bot Auth: HTTP Message Signatures (RFC 9421) with an Ed25519 key."""

import base64
import hashlib
import json
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from http_message_signatures import HTTPMessageSigner, MappingKeyResolver, algorithms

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
        message = SimpleNamespace(method=method, url=url, headers=headers)
        self._sign(message, "web-bot-auth", VALID_FOR, ("@authority", component))
        return headers

    @classmethod
    def directory(cls, keys: Sequence[Ed25519PrivateKey], url: str) -> tuple[bytes, dict[str, str]]:
        """A key directory, with headers that prove its server at this host to hold each key."""
        body, headers = json.dumps({"keys": list(map(public_jwk, keys))}).encode(), dict[str, str]()
        request = SimpleNamespace(method="GET", url=url, headers={})
        message = SimpleNamespace(status_code=200, url=url, headers=headers, request=request)
        tag, covered = "http-message-signatures-directory", ('"@authority";req',)
        for number, key in enumerate(keys, 1):
            cls(key)._sign(message, tag, _DIRECTORY_VALID_FOR, covered, body, f"sig{number}")
        return body, headers

    def _sign(
        self,
        message: SimpleNamespace,
        tag: str,
        valid_for: timedelta,
        components: tuple[str, ...],
        body: bytes | None = None,
        label: str = LABEL,
    ) -> None:
        now = datetime.now(UTC)
        self._signer.sign(
            message,
            key_id=self._key_id,
            label=label,
            tag=tag,
            created=now,
            expires=now + valid_for,
            nonce=base64.b64encode(secrets.token_bytes(64)).decode(),
            covered_component_ids=components,
            body=body,
            append_if_signature_exists=True,
            use_existing_digest="Content-Digest" in message.headers,
        )


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()
