"""The one rule: who a request is from, and whether they may make it."""

import getpass
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import Response

from vlnmon.accounts import is_own_account
from vlnmon.settings import settings
from vlnmon.sharing.links import OWNER_ID, Visitor, id_of, visitor_with

PAGES = {
    "owner": ("monitor", "experiments", "board", "human", "study", "share", "takeover"),
    "control": ("monitor", "experiments", "board", "human", "study", "takeover"),
    "view": ("monitor", "experiments", "board"),
    "participant": ("human",),
}
"""The first is where the link leads."""
ID_HEADER = "x-vlnmon-visitor"
"""How the guard tells the pages who is there."""
COOKIE_SEC = 365 * 86_400
IN_NO_FRAME = {"x-frame-options": "SAMEORIGIN"}
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


def whom_to_ask() -> str:
    if settings().url:  # anyone may read it
        return "Ask whoever runs it for a link."
    try:
        return f"Ask {getpass.getuser()}, who runs this dashboard on {socket.gethostname()}, for a link."
    except (KeyError, OSError):  # a container's user may have no name
        return f"Ask whoever runs this dashboard on {socket.gethostname()} for a link."


def cookie_name(request: HTTPConnection) -> str:
    """Browsers share cookies between ports."""
    return f"vlnmon_{(request.scope.get('server') or [0, 0])[1]}"


def is_foreign(request: HTTPConnection) -> bool:
    """Sent by another website. Any page can post to loopback, and a browser adds our cookie."""
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")


def identify(request: HTTPConnection) -> str | None:
    """The id of the link that the request holds, or the owner's, which outranks any link."""
    if not settings().token and _is_of_the_owners_account(request):
        return OWNER_ID
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    as_bearer = bearer.strip() if scheme.lower() == "bearer" else None
    tokens = as_bearer, request.query_params.get("token"), request.cookies.get(cookie_name(request))
    held = [id_of(token) for token in tokens if token]
    if OWNER_ID in held:
        return OWNER_ID
    return held[0] if held and visitor_with(held[0]) else None


def _is_of_the_owners_account(request: HTTPConnection) -> bool:
    """The name must be ours too, since a website can point a name of its own at loopback."""
    if not request.client or any(header in request.headers for header in _PROXY_HEADERS):
        return False
    own = request.scope["server"][0]
    name = urlsplit(f"//{request.headers.get('host', '')}").hostname
    client = ip_address(request.client.host.removeprefix("::ffff:"))
    ours = ("localhost", "127.0.0.1", "::1", "0.0.0.0", own.removeprefix("::ffff:"), socket.gethostname().lower())
    is_here = (client.is_loopback or request.client.host == own) and name in ours
    return is_here and bool(is_own_account(request.client, request.scope["server"]))


def refusal(visitor: Visitor, method: str, path: str, seats: list[str]) -> str | None:
    """`path` is below the base path, and `seats` are the request's `participant` values."""
    if visitor.controls:
        return None
    if visitor.role == "study":
        return "This link is for taking part in a study. Open it in a browser."
    reads = method in ("GET", "HEAD")
    if visitor.role == "view":
        return None if reads and not path.startswith("/api/bundle") else "This link is for viewing only."
    own_seat = path.startswith("/api/human/") and set(seats) <= {visitor.name}
    page_part = reads and not path.startswith(("/api", "/media", "/_stcore/metrics"))
    return None if own_seat or page_part else f"This link is for the seat of {visitor.name} only."


def with_cookie(reply: Response, request: HTTPConnection, name: str, value: str, base: str) -> Response:
    secure = request.scope["scheme"] == "https"
    reply.set_cookie(name, value, COOKIE_SEC, path=base or "/", secure=secure, httponly=True, samesite="lax")
    return reply
