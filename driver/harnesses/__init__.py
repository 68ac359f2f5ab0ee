"""The Harness seam. An adapter turns its harness's stream into events, and its failed calls into `Answer`s.

It knows nothing of files, retries or scores.
"""

from importlib import import_module
from typing import Protocol

from driver.session import Session
from vlnmon.artifacts.files import Json
from vlnmon.runs.harnesses import harness_info


class Harness(Protocol):
    """A module of this package."""

    DUMP_SUFFIX: str | None

    def prepare(self) -> None:
        """Make this process fit to run the harness. It is called once, before the first episode."""

    def inputs(self, session: Session) -> Json:
        """What the harness is given beyond the prompts and the tools, for the log. No secrets."""

    def play(self, session: Session) -> None:
        """Run one fresh session, and say through `session.end` how it ended. Anything else is a lost harness."""


def load_harness(name: str) -> Harness:
    """Imported only when chosen: each is large, and some are optional."""
    return import_module(f"driver.harnesses.{harness_info(name).module}")
