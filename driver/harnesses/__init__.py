"""An adapter turns its harness's stream into events, and its failed calls into `Answer`s.

It is one function of a `Session`, and knows nothing of files, retries or scores.
"""

import os
from collections.abc import Callable
from pkgutil import resolve_name
from unittest.mock import patch

from driver.session import Session
from vlnmon.formats import learn_secrets
from vlnmon.harnesses.harness import Harness
from vlnmon.runs.job import Job

Play = Callable[[Session], None]
"""Runs one fresh session, and says through `session.halt.end` how it ended. Anything else is a lost harness."""


def prepare(jobs: list[Job]) -> None:
    """Once in the process that will play them, whose environment they all share, and none may change."""
    guard_secrets_of(jobs)
    for harness in {job.spec.harness: job.harness for job in jobs}.values():
        with patch.dict(os.environ, harness.while_importing):
            adapter_of(harness)


def guard_secrets_of(jobs: list[Job]) -> None:
    learn_secrets([job.spec.extra for job in jobs])


def adapter_of(harness: Harness) -> Play:
    """Imported only when chosen: each is large, and some are optional."""
    play: Play = resolve_name(harness.play)
    return play
