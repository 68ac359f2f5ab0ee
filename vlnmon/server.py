"""One port for the pages and the REST API."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from anyio import to_thread
from starlette.middleware import Middleware
from starlette.routing import Mount

from vlnmon.api import create_api
from vlnmon.experiments.playing import EXPERIMENT_RUNNER
from vlnmon.human.seats import SEATS
from vlnmon.runs.runner import RUNNER
from vlnmon.sharing.guard import Guard
from vlnmon.sharing.links import owners_token
from vlnmon.ui.shell import network, urls

# Not beside pages/: a deep link would then run its page and skip this script.
NAVIGATION = Path(__file__).with_name("ui") / "shell" / "entry.py"


def app_options() -> dict[str, Any]:
    network.keep_address_lookup_off()
    middleware = [Middleware(Guard, urls.base_path())]
    return {"routes": [Mount(urls.api_path(), create_api())], "middleware": middleware, "lifespan": _lifespan}


@asynccontextmanager
async def _lifespan(app: object) -> AsyncIterator[None]:
    sys.setswitchinterval(0.002)  # or a person's step waits 5 ms, several times over, for a viewer's rerun
    print(f"\n  The owner's link: {network.shared_url(owners_token())}", flush=True)
    if network.is_shared():
        print(f"  Open {network.own_url('localhost')}. Everybody else needs a link from its Share page.", flush=True)
    yield
    await to_thread.run_sync(RUNNER.close)
    await to_thread.run_sync(EXPERIMENT_RUNNER.close)
    await to_thread.run_sync(SEATS.close)
