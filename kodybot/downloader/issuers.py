"""Fetches the intermediate certificates that a server leaves out, as Chrome and Safari do.

They come from the address that the certificate states, and count only once they are shown to lead
to a root that was trusted before.
"""

import asyncio
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from weakref import WeakValueDictionary

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import crypto
from scrapy.http import Response

from kodybot.downloader.connections import Connections
from kodybot.downloader.request import BotRequest
from kodybot.errors import Ending, NotSent, Unread
from kodybot.policy import Policy
from kodybot.web import responses
from kodybot.web.urls import resolve

_MOST_FETCHED, _MOST_IN_FILE, _REMEMBERED = 3, 10, 1000
_READERS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda data: [x509.load_der_x509_certificate(data)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
)


class Issuers:
    def __init__(
        self, connections: Connections, download: Callable[[BotRequest], Awaitable[Response]]
    ) -> None:
        self._connections, self._download = connections, download
        self._files: dict[str, list[x509.Certificate]] = {}
        self._fetching: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def complete_chain(self, request: BotRequest) -> bool:
        """Whether the site's certificate now verifies. Raises `NotSent` if we cannot tell."""
        try:
            async with asyncio.timeout(request.policy.max_seconds):
                sent = await self._connections.certificates_of(request.url)
        except TimeoutError:
            return False
        if not (chain := _read(b"".join(sent))):
            return False
        asked: set[str] = set()
        while not (issuers := _verified(chain)):
            stated = (url for each in reversed(_path(chain)) for url in _stated(each))
            url = next((each for each in stated if each not in asked), None)
            if not url or len(asked) == _MOST_FETCHED:
                return False
            asked.add(url)
            chain += await self._file(url, request.policy.for_issuers)
        self._connections.add_issuers(request.url, issuers)
        return True

    async def _file(self, url: str, policy: Policy) -> list[x509.Certificate]:
        async with self._fetching.setdefault(url, asyncio.Lock()):
            if url in self._files:
                return self._files[url]
            answer: Response | Unread
            try:
                answer = await self._download(BotRequest(url, policy=policy))
            except Unread as unread:
                answer = unread
            # Where the file is missing for everyone, a browser warns too.
            if (ending := responses.ending(answer)) not in (Ending.ANSWERED, Ending.SITE_FAILED):
                why = answer.reason if isinstance(answer, Unread) else responses.trouble(answer)
                reason = f"its TLS certificate lacks an intermediate, which was not fetched: {why}"
                raise NotSent(reason, ending=ending)
            found = _read(answer.body) if isinstance(answer, Response) else []
            if found and len(self._files) < _REMEMBERED:
                self._files[url] = found
            return found


def _read(data: bytes) -> list[x509.Certificate]:
    for read in _READERS:
        with suppress(ValueError, x509.InvalidVersion, UnsupportedAlgorithm):
            # A faulty name raises only when it is first asked for.
            return [each for each in read(data)[:_MOST_IN_FILE] if each.issuer or each.subject]
    return []


def _path(chain: list[x509.Certificate]) -> list[x509.Certificate]:
    """From the site's certificate up, as far as the names lead."""
    path, by_name = chain[:1], {each.subject: each for each in chain[1:]}
    while issuer := by_name.pop(path[-1].issuer, None):
        path.append(issuer)
    return path


def _stated(certificate: x509.Certificate) -> list[str]:
    try:
        access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
    except (
        x509.ExtensionNotFound,
        x509.DuplicateExtension,
        x509.UnsupportedGeneralNameType,
        ValueError,
    ):
        return []
    issuers = AuthorityInformationAccessOID.CA_ISSUERS
    places = (each.access_location.value for each in access.value if each.access_method == issuers)
    return [url for place in places if isinstance(place, str) and (url := resolve(place, ""))]


def _verified(chain: list[x509.Certificate]) -> bytes:
    """The intermediates between the site's certificate and a trusted root, in DER."""
    try:
        own, *others = map(crypto.X509.from_cryptography, chain)
        verified = crypto.X509StoreContext(_roots(), own, others).get_verified_chain()
    except (crypto.X509StoreContextError, crypto.Error):
        return b""
    return b"".join(each.to_cryptography().public_bytes(Encoding.DER) for each in verified[1:-1])


@cache
def _roots() -> crypto.X509Store:
    store, paths = crypto.X509Store(), ssl.get_default_verify_paths()
    store.load_locations(paths.cafile, paths.capath)
    return store
