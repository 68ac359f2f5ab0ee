"""`vlnmon serve`."""

import os
import sys

import typer

from vlnmon.home import APP_HOME
from vlnmon.settings import settings


def serve(context: typer.Context) -> None:
    """Open the dashboard. Streamlit's options, such as --server.port 8000, are passed on."""
    settings()  # a wrong one is named now, not on the page
    os.execv(sys.executable, [sys.executable, "-P", "-m", "streamlit", "run", str(APP_HOME / "app.py"), *context.args])
