"""What a store looks up to learn who TodasBot is: its signing keys and its UCP profile."""

from ipaddress import ip_address

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from kodybot.server.service import TheService, contained
from kodybot.storage.keys import Keys
from kodybot.web.networks import is_ip_address
from kodybot.web.signatures import DIRECTORY_CACHED_FOR, DIRECTORY_PATH, DIRECTORY_TYPE, Signer
from kodybot.web.ucp_agent import PROFILE_PATH, agent_profile

router = APIRouter(include_in_schema=False)

_CACHED = {"Cache-Control": f"public, max-age={DIRECTORY_CACHED_FOR.total_seconds():.0f}"}


@router.api_route(DIRECTORY_PATH, methods=["GET", "HEAD"])
def key_directory(request: Request, service: TheService) -> Response:
    # The signature vouches for the host that was asked, so it must be one that we know as ours.
    host = request.url.hostname or ""
    if is_ip_address(host) and not ip_address(host).is_loopback:
        raise HTTPException(421, "Ask for the key directory by the server's name.")
    with contained():
        # From the files each time, so that a rotation shows at once.
        keys = Keys(service.config).held()
        body, signatures = Signer.directory(keys, request.url.netloc.lower().removesuffix(":443"))
    return Response(body, headers=signatures | _CACHED, media_type=DIRECTORY_TYPE)


@router.api_route(PROFILE_PATH, methods=["GET", "HEAD"])
def ucp_profile(service: TheService) -> Response:
    with contained():
        return JSONResponse(agent_profile() | Keys(service.config).public_set(), headers=_CACHED)
