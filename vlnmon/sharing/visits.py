"""A study's public link. Its cookie holds all that is known of a visitor, so a visit stores nothing."""

import re
import secrets
from urllib.parse import quote, unquote, urlencode

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from bridges.errors import Problem
from vlnmon.human.outside_ids import Visit
from vlnmon.human.page import public_page
from vlnmon.sharing import rule
from vlnmon.sharing.links import create_links, id_of, visitor_with

JOIN = "/join"
UNNAMED = "unnamed"
"""A query with this asks for the seat that has no participant."""
MAX_ID = 200
_ID_KEYS = ("participant", "PROLIFIC_PID")
_UNFILLED = re.compile(r"\{.*\}")
"""A recruiting service's placeholder, as its preview leaves it."""
_COOKIE = re.compile(r"([\w-]+)\.([\w-]{32})\.(.*)", re.ASCII)
_WITHOUT_A_PLACE = re.compile(r"/api/human/(status|consent)")


def new_link(study: str, dashboard: str) -> str:
    """It cannot be had again, but a study may have any number."""
    return f"{dashboard.rstrip('/')}{JOIN}?{urlencode({'token': create_links('study', [study])[0]})}"


def cookie_name(request: HTTPConnection) -> str:
    """Not that of the other links, so that an owner who tries their study stays the owner."""
    return f"{rule.cookie_name(request)}_study"


def at_the_door(request: HTTPConnection, path: str, base: str) -> Response | None:
    """A study's link moves into a cookie, and leads to a page that is the same for everybody."""
    try:
        cookie = _cookie_on_arrival(request)
    except Problem as problem:
        return PlainTextResponse(str(problem), 400)
    if cookie:
        return rule.with_cookie(RedirectResponse(base + JOIN, 303), request, cookie_name(request), cookie, base)
    if path != JOIN:
        return None
    if "token" in request.query_params or not visit_of(request):
        return PlainTextResponse(
            "Please open the study's whole link, and allow its cookie. Or the study has ended.", 403
        )
    return HTMLResponse(public_page(f"{base}/api/human"), headers=rule.IN_NO_FRAME | {"cache-control": "no-store"})


def _cookie_on_arrival(request: HTTPConnection) -> str | None:
    """For a request with a study's token in its address. A browser that comes back keeps its secret and its id."""
    query = request.query_params
    if not (study := _study_of(token := query.get("token", ""))):
        return None
    given = next((text for key in _ID_KEYS if (text := query.get(key, "").strip())), "")
    if len(given) > MAX_ID or not given.isprintable():
        raise Problem(f"The id in this link is damaged, or longer than {MAX_ID} characters.")
    before, secret, earlier_id = _cookie(request)
    outside_id = "" if _UNFILLED.fullmatch(given) else given
    outside_id = outside_id or (earlier_id if _study_of(before) in (study, None) else "")
    return f"{token}.{secret or secrets.token_urlsafe(24)}.{quote(outside_id, safe='')}"


def visit_of(request: HTTPConnection) -> Visit | None:
    """None once the link is revoked. Another link to the study brings the same visit back."""
    token, secret, outside_id = _cookie(request)
    return Visit(study, secret, outside_id) if (study := _study_of(token)) else None


def _cookie(request: HTTPConnection) -> tuple[str, str, str]:
    """The link's token, the browser's secret and the outside id."""
    found = _COOKIE.fullmatch(request.cookies.get(cookie_name(request), ""))
    return (found[1], found[2], unquote(found[3])[:MAX_ID]) if found else ("", "", "")


def refusal(participant: str | None, path: str, seats: list[str]) -> str | None:
    """A visit opens its own seat, and nothing else."""
    if not set(seats) <= {participant}:
        return "This link opens your own place only."
    return None if participant or _WITHOUT_A_PLACE.fullmatch(path) else "Please agree to take part first."


def _study_of(token: str) -> str | None:
    holder = visitor_with(id_of(token)) if token else None
    return holder.name if holder and holder.role == "study" else None
