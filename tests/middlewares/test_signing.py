import json
import re
import stat
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from http_message_signatures import HTTPMessageVerifier, MappingKeyResolver, algorithms

from kodybot.demo.server import redirect
from kodybot.web.signatures import Signer, public_jwk
from kodybot.web.urls import authority_of
from tests.support.signatures import cloudflare_accepts
from tests.support.wire import page


def test_every_request_verifies_with_cloudflares_package_for_its_own_host(cli, serve):
    target = serve({"/": page()}, name="xn--bl-zia.example", tls=True)
    start = serve({"/": redirect(f"{target.url}/?filter[size]=a|b^%")})
    cli.crawl("todas_ranking_pages", start.url)
    [key] = json.loads(cli.run("keys").out)["keys"]

    signed = [(site.url + seen.path, seen) for site in (start, target) for seen in site.seen]
    assert cloudflare_accepts(key, [*signed, (target.url, start.seen[0])]) == [True] * 4 + [False]
    for _, seen in signed:
        parameters = seen.headers["Signature-Input"]
        assert seen.headers["Signature-Agent"] == '"https://portal.todas.se"'
        assert parameters.startswith('sig1=("@authority" "signature-agent");')
        assert f'keyid="{key["kid"]}"' in parameters and 'tag="web-bot-auth"' in parameters
        created, expires = (
            int(re.search(f"{n}=(\\d+)", parameters)[1]) for n in ("created", "expires")
        )
        assert expires - created == 60


def test_the_dictionary_form_can_be_configured(cli, serve):
    cli.env["KODYBOT_SIGNATURE_AGENT_FORM"] = "dictionary"
    site = serve({"/": page()})
    cli.crawl("todas_ranking_pages", site.url)
    assert site.seen[0].headers["Signature-Agent"] == 'sig1="https://portal.todas.se"'
    assert '"signature-agent";key="sig1"' in site.seen[0].headers["Signature-Input"]


@pytest.mark.parametrize("as_dictionary", [False, True])
@pytest.mark.parametrize("url", ["https://shop.example/a?b", "http://[::1]:8080/"])
def test_both_forms_verify_with_a_general_implementation_of_the_standard(url, as_dictionary):
    key = Ed25519PrivateKey.generate()
    keys = MappingKeyResolver(
        public_keys={public_jwk(key)["kid"]: key.public_key()}, private_keys={}
    )
    verifier = HTTPMessageVerifier(signature_algorithm=algorithms.ED25519, key_resolver=keys)
    headers = Signer(key, as_dictionary).headers(authority_of(url), "https://portal.todas.se")
    [verified] = verifier.verify(SimpleNamespace(method="GET", url=url, headers=headers))
    assert verified.parameters["tag"] == "web-bot-auth"
    assert '"https://portal.todas.se"' in verified.covered_components.values()


def test_the_key_is_private_and_a_rotated_one_stays_listed_for_a_while(cli):
    first = {run.wait().out for run in [cli.start("keys", "--json") for _ in range(3)]}
    [[old]] = (json.loads(printed)["keys"] for printed in first)
    assert set(old) == {"kty", "crv", "x", "kid"}
    assert stat.S_IMODE((cli.home / "keys/signing-key.pem").stat().st_mode) == 0o600
    new, listed = json.loads(cli.run("keys", "--rotate").out)["keys"]
    assert listed == old != new
    cli.move_clock(days=31)
    assert json.loads(cli.run("keys").out)["keys"] == [new]
    assert cli.files_holding("PRIVATE KEY") == ["signing-key.pem"]


def test_the_key_can_come_from_the_environment(cli):
    key = Ed25519PrivateKey.generate()
    cli.env["KODYBOT_SIGNING_KEY"] = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    ).decode()
    assert json.loads(cli.run("keys").out)["keys"] == [public_jwk(key)]
    assert cli.files_holding("PRIVATE KEY") == []
    cli.env["KODYBOT_SIGNING_KEY"] = "SECRET"
    message = cli.crawl("todas_ranking_pages", "127.0.0.1:9", code=2).err
    assert "KODYBOT_SIGNING_KEY" in message and "SECRET" not in message
