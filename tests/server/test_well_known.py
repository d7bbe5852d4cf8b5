import base64
import hashlib
import json
import subprocess

from ucp_sdk.models.schemas.profile import PlatformSchema

from tests.support.cli import ROOT
from tests.support.serving import serving
from tests.support.signatures import cloudflare_accepts
from tests.support.wire import page

DIRECTORY = "/.well-known/http-message-signatures-directory"


def accepted_at(host, answer):
    given = {
        "url": f"https://{host}{DIRECTORY}",
        "headers": dict(answer.headers),
        "body": answer.text,
    }
    script = ROOT / "tests/support/verify_directory.js"
    return json.loads(subprocess.check_output(["node", script], input=json.dumps(given), text=True))


def test_the_directory_is_signed_with_the_key_that_signs_requests(cli, serve):
    site = serve({"/": page("Hello")})
    cli.crawl("todas_ranking_pages", site.url)
    portal = {"Host": "portal.todas.se"}
    with serving(cli, "--name", "Keys.Example") as server:
        answer = server.http.get(DIRECTORY, headers=portal)
        [key] = answer.json()["keys"]
        assert cloudflare_accepts(key, [(site.url + "/", site.seen[-1])]) == [True]
        assert "d" not in key
        assert (
            answer.headers["Content-Type"] == "application/http-message-signatures-directory+json"
        )
        assert accepted_at("portal.todas.se", answer)
        assert not accepted_at("elsewhere.example", answer)
        covered = answer.headers["Signature-Input"]
        assert '("@authority";req "content-digest")' in covered
        assert 'tag="http-message-signatures-directory"' in covered and key["kid"] in covered
        digest = base64.b64encode(hashlib.sha256(answer.content).digest()).decode()
        assert answer.headers["Content-Digest"] == f"sha-256=:{digest}:"

        for host, status in {"keys.example": 200, "other.example": 421, "192.0.2.7": 421}.items():
            assert server.http.get(DIRECTORY, headers={"Host": host}).status_code == status

        cli.run("keys", "--rotate")
        rotated = server.http.get(DIRECTORY, headers=portal)
        new, old = rotated.json()["keys"]
        assert old == key != new
        assert accepted_at("portal.todas.se", rotated)

        profile = server.http.get("/.well-known/ucp")
        assert profile.headers["Cache-Control"] == "public, max-age=3600"
        offered = PlatformSchema.model_validate(profile.json())
        assert [each.kid for each in offered.keys] == [new["kid"], old["kid"]]
        assert all(".catalog." in name for name in profile.json()["ucp"]["capabilities"])
