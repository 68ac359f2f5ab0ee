"""Apply the rule to every request: pages, the websocket, REST, frames and downloads. Streamlit guards none of ours."""

from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bridges.errors import Problem
from vlnmon.human.outside_ids import VISIT, Visit
from vlnmon.sharing import rule, visits
from vlnmon.sharing.links import id_of, visitor_with


class Guard:
    in_use = False

    def __init__(self, app: ASGIApp, base: str) -> None:
        self._app = app
        self._base = base
        Guard.in_use = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (kind := scope["type"]) == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        path = scope["path"].removeprefix(self._base)
        if kind == "http" and not path.startswith("/api") and (door := visits.at_the_door(request, path, self._base)):
            return await door(scope, receive, send)
        link_id, refusal = _admit(request, path)
        if refusal and kind == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        if refusal:
            is_api = path.startswith("/api")
            reply = JSONResponse({"detail": refusal}, 403) if is_api else PlainTextResponse(refusal, 403)
            return await reply(scope, receive, send)
        if kind == "http" and "token" in request.query_params and not path.startswith("/api"):
            return await _move_token_to_cookie(request, link_id, self._base)(scope, receive, send)

        async def while_the_link_holds() -> Message:
            message = await receive()
            if kind != "websocket" or visitor_with(link_id):
                return message
            await send({"type": "websocket.close", "code": 1008})
            return {"type": "websocket.disconnect", "code": 1008}

        async def in_no_other_sites_frame(message: Message) -> None:
            if message["type"] == "http.response.start":
                message.setdefault("headers", [])
                MutableHeaders(scope=message).update(rule.IN_NO_FRAME)
            await send(message)

        MutableHeaders(scope=scope)[rule.ID_HEADER] = link_id
        return await self._app(scope, while_the_link_holds, in_no_other_sites_frame)


def _admit(request: HTTPConnection, path: str) -> tuple[str, str | None]:
    """The visitor's id, and why the request is refused, if it is."""
    try:
        if rule.is_foreign(request):
            return "", "A request from another website is refused."
        link_id = rule.identify(request) or ""
    except ValueError:
        return "", "The Host or Origin header is malformed."
    visitor = visitor_with(link_id)
    seats = request.query_params.getlist("participant")
    names_a_seat = visitor and visitor.role != "study" and (seats or visits.UNNAMED in request.query_params)
    if path.startswith("/api/human/") and not names_a_seat and (visit := visits.visit_of(request)):
        return "", _admit_to_a_study(request, visit, path, seats)
    if visitor is None:
        refusal = f"This dashboard needs a link. You have none, or yours has been revoked. {rule.whom_to_ask()}"
        return "", f"{refusal} If you started it, open the owner's link, which it printed then."
    if visitor.role == "participant" and not seats and path.startswith("/api"):
        _seat_as(request, visitor.name)
    return link_id, rule.refusal(visitor, request.scope.get("method", "GET"), path, seats)


def _admit_to_a_study(request: HTTPConnection, visit: Visit, path: str, seats: list[str]) -> str | None:
    try:
        participant = visit.participant
    except Problem:
        return "This study cannot be opened just now. Please try again later."
    request.scope[VISIT] = visit
    if participant:
        _seat_as(request, participant)
    return visits.refusal(participant, path, seats)


def _seat_as(request: HTTPConnection, participant: str) -> None:
    request.scope["query_string"] += b"&" + urlencode({"participant": participant}).encode()


def _move_token_to_cookie(request: HTTPConnection, link_id: str, base: str) -> Response:
    """Out of the address bar, where it would be copied along with any link to a log."""
    rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
    reply = RedirectResponse("/" + request.scope["path"].lstrip("/\\") + (f"?{rest}" if rest else ""), 303)
    token = request.query_params["token"]
    if id_of(token) != link_id:  # an owner who tries a link is not let in by it, and keeps their own cookie
        return reply
    return rule.with_cookie(reply, request, rule.cookie_name(request), token, base)
