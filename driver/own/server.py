"""The relay on loopback, for one attempt: for the stdio bridge as the env host would answer, and as MCP over HTTP."""

import contextlib
import secrets
import socket
import threading
from collections.abc import Iterator

import uvicorn
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from bridges.host.client import HostLost, Lease
from bridges.tools import ToolSchema
from bridges.tools.mcp_server import CallTool, server_of
from bridges.wire import packed, unpacked
from vlnmon.accounts import is_own_account


@contextlib.contextmanager
def served(call: CallTool, schemas: list[ToolSchema]) -> Iterator[Lease]:
    """`mcp_url` gives the other address. Calls block the server on purpose, so that they run in the order they came."""
    listening = socket.create_server(("127.0.0.1", 0))
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    lease = Lease(f"http://127.0.0.1:{listening.getsockname()[1]}", secrets.token_urlsafe(16))

    async def from_the_bridge(request: Request) -> Response:
        if not secrets.compare_digest(request.headers.get("Lease", "").encode(), lease.token.encode()):
            return JSONResponse("Not allowed.", 403)
        try:
            return Response(packed(call(*unpacked(await request.body())[0])))
        except HostLost as lost:
            return JSONResponse(str(lost), 409)

    app = server_of(call, schemas).streamable_http_app(
        streamable_http_path=mcp_url(lease).removeprefix(lease.url),
        json_response=True,
        stateless_http=True,
        custom_starlette_routes=[Route("/call", from_the_bridge, methods=["POST"])],
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        """A command's arguments show in `ps`, so the address alone lets no other account in."""
        is_anothers = scope["type"] == "http" and is_own_account(scope["client"], scope["server"]) is False
        await (JSONResponse("Not allowed.", 403) if is_anothers else app)(scope, receive, send)

    server = uvicorn.Server(
        uvicorn.Config(guarded, proxy_headers=False, log_config=None, log_level="error", timeout_graceful_shutdown=1)
    )
    threading.Thread(target=server.run, args=[[listening]], daemon=True).start()
    try:
        yield lease
    finally:
        server.should_exit = True


def mcp_url(lease: Lease) -> str:
    return f"{lease.url}/{lease.token}/mcp"
