"""Tool calls that pass through the driver: where a lab has tools of its own, or the harness logs no calls.

A lab's tool runs in a guest, and not in the env host, which knows the goal. The host then counts it as one call.
"""

import contextlib
import itertools
import threading
from collections.abc import Iterator
from dataclasses import replace

from bridges.errors import Problem
from bridges.host.client import HostLost
from bridges.tools import Output, ToolCall
from driver.own.fitting import fitted
from driver.own.guests import faults_ending, killed_if_stuck
from driver.own.handle import Handle, given_in
from driver.session import Session
from vlnmon.lab.guest import Guest
from vlnmon.model.events import Call, Reply


class Relay:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._own = {tool.name for tool in session.job.terms.condition.labs_tools}
        self._guest: Guest | None = None
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Load the lab's tools, with a new state, and have the bridge's calls come here. The clock has not started."""
        session = self._session
        session.call = self._logged_call
        if not self._own:
            yield
            return
        from driver.own.server import served  # its libraries take a second to import

        self._guest = session.guests.tools(session.halt)
        self._guest.ask("begin", given_in(session))
        with served(self._call, session.tools) as session.lease:
            yield

    def _call(self, call: ToolCall) -> Output:
        with self._lock, self._session.watchdog.timing(of_the_lab=False):
            return self._run(call)

    def _logged_call(self, call: ToolCall) -> Output:
        session = self._session
        with self._lock, session.watchdog.timing(of_the_lab=False):
            session.log(Call(call_id := f"call_{next(self._numbers)}", call.name, call.arguments))
            output = self._run(replace(call, id=call_id))
            session.log(Reply(call_id, output.texts))
            return output

    def _run(self, call: ToolCall) -> Output:
        session, halt = self._session, self._session.halt
        if call.name not in self._own or session.over or self._guest is None:
            return session.placement.lease.call(call)

        def within(inner: ToolCall) -> Output:
            if inner.name in self._own:
                cure = "Call its function."
                raise Problem(f"One tool of yours cannot call another, {inner.name}, through the episode. {cure}")
            return session.call_within(replace(inner, id=call.id))

        with faults_ending(halt), session.watchdog.timing(of_the_lab=True), killed_if_stuck(self._guest, halt):
            output = self._guest.ask("use", call, on_ask=Handle(session, within, of_agent=False)) or Output()
            is_for_a_model = not (session.method and session.method.is_a_python_agent)
            parts = fitted(output.parts) if is_for_a_model else output.parts
            return session.placement.host.conclude(call, Output(parts, refusal=output.refusal, of_the_lab=True))
        raise HostLost("The tool did not return.")
