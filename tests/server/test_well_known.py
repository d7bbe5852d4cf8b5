import base64
import hashlib

from ucp_sdk.models.schemas.profile import PlatformSchema

from tests.support.serving import serving
from tests.support.signatures import DIRECTORY, cloudflare_accepts, vouched_for
from tests.support.wire import page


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
        assert vouched_for("portal.todas.se", answer) == [key["kid"]]
        assert vouched_for("elsewhere.example", answer) == []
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
        assert vouched_for("portal.todas.se", rotated) == [new["kid"], old["kid"]]

        profile = server.http.get("/.well-known/ucp")
        assert profile.headers["Cache-Control"] == "public, max-age=3600"
        offered = PlatformSchema.model_validate(profile.json())
        assert [each.kid for each in offered.keys] == [new["kid"], old["kid"]]
        assert all(".catalog." in name for name in profile.json()["ucp"]["capabilities"])
