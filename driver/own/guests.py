"""The processes of a lab's Python that one worker keeps from episode to episode, so that a model loads once."""

import contextlib
import threading
from collections.abc import Iterator

from driver.session import Session
from vlnmon.lab.guest import Guest, GuestLost, LabsBug
from vlnmon.lab.sources import changed_files
from vlnmon.model import Ending
from vlnmon.model.method import Method

UNWINDING_SEC = 2
"""For so long after its session has ended, an agent may go on before its process is killed."""


class Guests:
    def __init__(self) -> None:
        self._kept: dict[tuple[str | None, ...], Guest] = {}

    def agent(self, method: Method, session: Session) -> Guest:
        assert method.harness and method.harness.python
        return self._loaded(method, session, method.harness.interpreter, "load_agent", method.harness.python)

    def tools(self, method: Method, session: Session) -> Guest:
        assert method.condition
        return self._loaded(method, session, None, "load_tool", *method.condition.tools)

    def dismiss(self) -> None:
        for guest in self._kept.values():
            guest.dismiss()

    def _loaded(self, method: Method, session: Session, interpreter: str | None, load: str, *targets: str) -> Guest:
        key = (interpreter, *targets)
        if key not in self._kept or not self._kept[key].alive:
            require_unchanged(method)
            guest = Guest(interpreter, print)
            try:
                with killed_if_stuck(guest, session):
                    for target in targets:
                        guest.ask(load, target=target)
            except LabsBug:
                guest.close()
                raise
            self._kept[key] = guest
        return self._kept[key]


def require_unchanged(method: Method) -> None:
    if changed := changed_files(method):
        raise LabsBug(f"{', '.join(changed)} changed during the run.")


@contextlib.contextmanager
def killed_if_stuck(guest: Guest, session: Session) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            if session.halt.is_set() and not done.wait(UNWINDING_SEC):
                return guest.close()
        return None

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextlib.contextmanager
def faults_ending(session: Session) -> Iterator[None]:
    try:
        yield
    except LabsBug as bug:
        session.end(Ending.OWN_CODE_FAILED, str(bug))
    except GuestLost as lost:
        session.end(Ending.HARNESS_LOST, str(lost))
