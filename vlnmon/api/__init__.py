"""The REST API, a thin face over the same code as the pages and the command."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline

from bridges.errors import Problem
from vlnmon.api import control, experiments, exports, feed, reading, seats
from vlnmon.api.replies import StrictJson, on_invalid, on_problem

MAX_BODY_BYTES = 1 << 20


def create_api() -> FastAPI:
    api = FastAPIOffline(
        title="vlnmon", default_response_class=StrictJson, redoc_url=None, max_body_size=MAX_BODY_BYTES
    )
    api.add_exception_handler(Problem, on_problem)
    api.add_exception_handler(RequestValidationError, on_invalid)
    api.include_router(control.router, prefix="/coding-agent", tags=["coding-agent"])
    api.include_router(reading.router, prefix="/coding-agent", tags=["coding-agent"])
    api.include_router(feed.router, prefix="/monitor", tags=["monitor"])
    api.include_router(seats.router, prefix="/human", tags=["human"])
    api.include_router(experiments.router, prefix="/experiments", tags=["experiments"])
    api.include_router(exports.router, tags=["exports"])
    return api
