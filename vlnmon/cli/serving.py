"""`vlnmon serve`."""

import os
import sys
from typing import Annotated

import typer

from vlnmon.settings import APP_HOME, settings


def serve(
    context: typer.Context,
    share: Annotated[bool, typer.Option("--share", help="Open it to your network, for holders of a link.")] = False,
) -> None:
    """Open the dashboard. Streamlit's options, such as --server.port 8000, are passed on."""
    settings()  # a wrong one is named now, not on the page
    streamlit = [sys.executable, "-P", "-m", "streamlit", "run", str(APP_HOME / "app.py")]
    address = ["--server.address=0.0.0.0"] if share else []
    os.execv(sys.executable, [*streamlit, *address, *context.args])
