"""Keep other websites out. Any page can post to loopback, and Streamlit does not protect custom routes."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from vlnmon.api.replies import StrictJson

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else _refusal(Headers(scope=scope))
        if refusal is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await StrictJson({"detail": refusal}, 403)(scope, receive, send)


def _refusal(headers: Headers) -> str | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        if urlsplit(f"//{host}").hostname not in LOOPBACK_NAMES:
            return "This dashboard answers only to localhost."
        if origin is not None and urlsplit(origin).netloc != host:
            return "A request from another website is refused."
    except ValueError:
        return "The Host or Origin header is malformed."
    return None
