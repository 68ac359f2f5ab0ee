"""One port for the pages and the REST API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from anyio import to_thread
from starlette.middleware import Middleware
from starlette.routing import Mount

from vlnmon.api import create_api
from vlnmon.api.guard import Guard
from vlnmon.human.seats import SEATS
from vlnmon.runs.runner import RUNNER
from vlnmon.ui.urls import api_path

# Not beside pages/: a deep link would then run its page and skip this script.
NAVIGATION = Path(__file__).with_name("ui") / "navigation.py"


def app_options() -> dict[str, Any]:
    return {"routes": [Mount(api_path(), create_api())], "middleware": [Middleware(Guard)], "lifespan": _lifespan}


@asynccontextmanager
async def _lifespan(app: object) -> AsyncIterator[None]:
    yield
    await to_thread.run_sync(RUNNER.close)
    await to_thread.run_sync(SEATS.close)
