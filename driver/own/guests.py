"""The processes of a lab's Python that one worker keeps for one run, from episode to episode."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any

from bridges.guest import IS_A_CLASS
from bridges.guest.episode import Given
from driver.answers import Cause
from driver.gateway.server import Exchange, Gateway
from driver.halt import Halt
from driver.own.ledger import Ledger
from vlnmon.lab.guest import Guest, GuestLost, LabsBug
from vlnmon.lab.sources import changed_files
from vlnmon.model import ConditionEntry, Ending, Method
from vlnmon.runs.job import Job

UNWINDING_SEC = 2
"""For so long after its session has ended, an agent may go on before its process is killed."""
Load = tuple[Any, ...]
"""A request that loads a lab's code, with its arguments."""
_CHANGED = "{} changed during the run."


class Guests:
    """A model loads once, and what a process has done for one run is never known in another."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._method = job.method or Method()
        self._kept: dict[str, Guest] = {}
        self._begun: set[Guest] = set()
        self._settling_in: set[Guest] = set()
        self._ledger = Ledger(job) if job.method and job.records_files else None
        self._gateway: Gateway | None = None
        self.on_model_call: Callable[[Exchange], None]
        """The present attempt's."""

    @property
    def gateway(self) -> Gateway:
        """It lasts as long as the processes do, since their clients keep its address."""
        self._gateway = self._gateway or Gateway(lambda client: self.on_model_call(client))
        return self._gateway

    def agent(self, halt: Halt) -> Guest:
        entry = self._method.harness
        assert entry and entry.python
        desk = self.gateway.desk(of_agent=True) if entry.gateway else None
        return self._loaded(halt, "agent", entry.interpreter, desk, [("load_agent", entry.python, self.job.options)])

    def of_tools(self, halt: Halt, interpreter: str | None) -> Guest:
        """The one that has the condition's tools that run in that Python."""
        tools = (each for each in self._method.labs_tools if each.interpreter == interpreter)
        loads: list[Load] = [("load_tool", each.python, self.job.options, interpreter is None) for each in tools]
        return self._loaded(halt, f"tools in {interpreter}", interpreter, self._desk_of_tools, loads)

    def predictor(self, halt: Halt) -> Guest:
        entry = self._method.predictor
        assert entry
        loads: list[Load] = [("load_predictor", entry.python, self.job.options)]
        return self._loaded(halt, "predictor", entry.interpreter, self._desk_of_tools, loads)

    @property
    def _desk_of_tools(self) -> str | None:
        return self.gateway.desk(of_agent=False) if (self._method.condition or ConditionEntry()).gateway else None

    def begin(self, guest: Guest, given: Given) -> None:
        """Once in an attempt."""
        if guest not in self._begun:
            self._begun.add(guest)
            guest.ask("begin", given)

    @property
    def has_lost_one(self) -> bool:
        """Of those that had a part in this attempt."""
        return not all(guest.alive for guest in self._begun)

    def start_afresh(self) -> None:
        """What its processes learned in an attempt that does not count must reach no later one."""
        while self._kept:
            self._kept.popitem()[1].close()

    def end_their_children(self, has_walked: bool) -> None:
        """Call it after each attempt. A class may start its model's server until it has walked once."""
        for guest in self._kept.values():
            guest.keep_children() if guest in self._settling_in else guest.end_new_children()
        self._begun.clear()
        if has_walked:
            self._settling_in.clear()

    def changed_under_them(self) -> Cause | None:
        """Call it after each attempt: one that was played with other bytes is no score of this run."""
        changed = self._ledger.changed() if self._ledger else []
        cure = "Put it back and resume, or start a new run. To mix the two here, resume with --changed-code."
        return Cause(Ending.OWN_CODE_FAILED, _CHANGED.format(", ".join(changed)), cure) if changed else None

    def dismiss(self) -> None:
        for guest in self._kept.values():
            guest.dismiss()
        if self._ledger:
            self._ledger.close()
        if self._gateway:
            self._gateway.close()

    def _loaded(self, halt: Halt, role: str, interpreter: str | None, desk: str | None, loads: list[Load]) -> Guest:
        if role not in self._kept or not self._kept[role].alive:
            require_unchanged(self._method)
            journal = self.job.folder.journal if self._ledger else None
            guest = Guest(interpreter, print, journal, desk, self.job.local.variables, self.job.local.terminal)
            try:
                with killed_if_stuck(guest, halt):
                    for load in loads:
                        if guest.ask(*load) == IS_A_CLASS:
                            self._settling_in.add(guest)
            except LabsBug:
                guest.close()
                raise
            guest.keep_children()
            self._kept[role] = guest
        return self._kept[role]


def require_unchanged(method: Method) -> None:
    if changed := changed_files(method):
        raise LabsBug(_CHANGED.format(", ".join(changed)))


@contextlib.contextmanager
def killed_if_stuck(guest: Guest, halt: Halt) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            if halt.is_set() and not done.wait(UNWINDING_SEC):
                return guest.close()
        return None

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextlib.contextmanager
def faults_ending(halt: Halt) -> Iterator[None]:
    try:
        yield
    except LabsBug as bug:
        halt.end(Ending.OWN_CODE_FAILED, str(bug))
    except GuestLost as lost:
        halt.end(Ending.HARNESS_LOST, str(lost))
