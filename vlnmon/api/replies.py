"""How every route reads a body and answers."""

import sys
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders

from bridges.errors import Conflict, NotFound
from vlnmon.formats import dumps
from vlnmon.human.desk import FOR_THE_PUBLIC
from vlnmon.human.outside_ids import VISIT
from vlnmon.human.recruiting import Barred


class StrictJson(Response):
    """Returned as it is, it also spares a large reply FastAPI's slow walk over every value."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return dumps(content).encode("ascii")


class JsonRoute(APIRoute):
    """Reads any body as JSON: `curl -d` calls its body a form. The guard, not the type, keeps other sites out."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def as_json(request: Request) -> Response:
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
            return await handle(Request(request.scope, request.receive))

        return as_json


def told(problem: Exception, to_the_public: bool) -> str:
    """What the public is not told goes to the dashboard's terminal."""
    if to_the_public and not isinstance(problem, Barred):
        print(f"A study's participant was refused: {problem}", file=sys.stderr, flush=True)
        return FOR_THE_PUBLIC
    return str(problem)


async def on_problem(request: Request, problem: Exception) -> Response:
    status = 404 if isinstance(problem, NotFound) else 409 if isinstance(problem, Conflict) else 400
    return StrictJson({"detail": told(problem, VISIT in request.scope)}, status)


async def on_invalid(request: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    return StrictJson({"detail": [{key: each[key] for key in ("loc", "msg", "type")} for each in error.errors()]}, 422)
