"""Tool calls that pass through the driver: where a lab has tools of its own, or the harness logs no calls.

A lab's tool runs in a guest, and not in the env host, which knows the goal. The host then counts it as one call.
"""

import contextlib
import itertools
import threading
from collections.abc import Iterator

from bridges.errors import Problem
from bridges.host.client import HostLost, Part
from bridges.tools import IMAGE_MARKER
from driver.own.fitting import fitted
from driver.own.guests import Guests, faults_ending, killed_if_stuck
from driver.own.handle import Handle
from driver.session import Session
from vlnmon.formats import Json
from vlnmon.lab.guest import Guest
from vlnmon.model.events import Call, Reply


class Relay:
    def __init__(self, session: Session, guests: Guests) -> None:
        self._session = session
        self.guests = guests
        self._own = {tool.name for tool in session.condition.tools if tool.run is None}
        self._guest: Guest | None = None
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Load the lab's tools, with a new state, and have the bridge's calls come here. The clock has not started."""
        session = self._session
        if not self._own:
            yield
            return
        from driver.own.server import served  # its libraries take a second to import

        self._guest = self.guests.tools(session)
        self._guest.ask("begin", given=Handle(session, self._refuse, of_agent=False).given)
        with served(self.call, session.tools) as session.lease:
            yield

    def call(self, name: str, arguments: Json, call_id: str | None) -> list[Part]:
        """For a harness that logs the call itself."""
        with self._lock, self._session.timing(of_the_lab=False):
            return self._run(name, arguments, call_id)

    def logged_call(self, name: str, arguments: Json, _: str | None = None) -> list[Part]:
        session = self._session
        with self._lock, session.timing(of_the_lab=False):
            call_id = f"call_{next(self._numbers)}"
            session.log(Call(call_id, name, arguments))
            parts = self._run(name, arguments, call_id)
            session.log(Reply(call_id, [part.get("text", IMAGE_MARKER) for part in parts]))
            return parts

    def _run(self, name: str, arguments: Json, call_id: str | None) -> list[Part]:
        session = self._session
        if name not in self._own or session.over or self._guest is None:
            return session.placement.lease.call(name, arguments, call_id)

        def within(tool: str, given: Json) -> list[Part]:
            return self._refuse(tool, given) if tool in self._own else session.call_within(tool, given, call_id)

        with faults_ending(session), session.timing(of_the_lab=True), killed_if_stuck(self._guest, session):
            outcome = self._guest.ask("use", Handle(session, within, of_agent=False), tool=name, arguments=arguments)
            parts, refusal = map((outcome or {}).get, ("parts", "refusal"))
            is_for_a_model = not (session.method and session.method.is_a_python_agent)
            given = fitted(parts or []) if is_for_a_model else parts or []
            return session.placement.conclude(name, arguments, call_id, given, refusal)
        raise HostLost("The tool did not return.")

    @staticmethod
    def _refuse(tool: str, _: Json) -> list[Part]:
        raise Problem(f"One tool of yours cannot call another, {tool}, through the episode. Call its function.")
