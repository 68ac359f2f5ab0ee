"""Tool calls that pass through the driver: where a lab has tools of its own, or the harness logs no calls.

A lab's tool runs in a guest, and not in the env host, which knows the goal. The host then counts it as one call.
"""

import contextlib
import itertools
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError

from bridges.errors import Problem
from bridges.host.client import HostLost
from bridges.tools import Output, ToolCall
from bridges.tools.free import MAX_METRES, VIEWS
from driver.own.fitting import fitted
from driver.own.guests import faults_ending, killed_if_stuck
from driver.own.handle import Handle, given_in
from driver.session import Session
from vlnmon.lab.guest import Guest, LabsBug
from vlnmon.model import Method
from vlnmon.model.events import Call, Reply

_PREDICTED = "observe_waypoints"
_WAYPOINTS = TypeAdapter(
    Annotated[list[tuple[FiniteFloat, Annotated[float, Field(ge=0, le=MAX_METRES)]]], Field(max_length=20)]
)


class Relay:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._method = session.method or Method()
        self._own = {
            tool.name: entry for tool, entry in zip(self._method.tool_schemas, self._method.labs_tools, strict=True)
        }
        self._guests: dict[str | None, Guest] = {}
        self._predictor: Guest | None = None
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Load the lab's tools, with a new state, and have the bridge's calls come here. The clock has not started."""
        session = self._session
        session.call = self._logged_call
        if not (self._own or self._method.predictor):
            yield
            return
        from driver.own.server import served  # its libraries take a second to import

        for interpreter in dict.fromkeys(each.interpreter for each in self._own.values()):
            self._guests[interpreter] = guest = session.guests.of_tools(session.halt, interpreter)
            session.guests.begin(guest, given_in(session, of_agent=False))
        self._predictor = session.guests.predictor(session.halt) if self._method.predictor else None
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
        if call.name not in self._own or session.over:
            self._predict_for(call)
            return session.placement.lease.call(call)
        guest = self._guests[self._own[call.name].interpreter]

        def within(inner: ToolCall) -> Output:
            if inner.name in self._own:
                cure = "Call its function."
                raise Problem(f"One tool of yours cannot call another, {inner.name}, through the episode. {cure}")
            self._predict_for(inner)
            return session.call_within(replace(inner, id=call.id))

        with faults_ending(halt), session.watchdog.timing(of_the_lab=True), killed_if_stuck(guest, halt):
            output = guest.ask("use", call, on_ask=Handle(session, within, of_agent=False)) or Output()
            is_for_a_model = not (session.method and session.method.is_a_python_agent)
            parts = fitted(output.parts) if is_for_a_model else output.parts
            return session.placement.host.conclude(call, Output(parts, refusal=output.refusal, of_the_lab=True))
        raise HostLost("The tool did not return.")

    def _predict_for(self, call: ToolCall) -> None:
        session, guest, host = self._session, self._predictor, self._session.placement.host
        if call.name != _PREDICTED or guest is None or session.over:
            return
        views = host.panorama(VIEWS)
        with (
            faults_ending(session.halt),
            session.watchdog.timing(of_the_lab=True),
            killed_if_stuck(guest, session.halt),
        ):
            found = guest.ask("predict", views)
            try:
                host.offer(_WAYPOINTS.validate_python(found))
            except ValidationError as error:
                wanted = "a list of up to 20 pairs of the degrees to the left and the metres"
                raise LabsBug(f"The predictor must give {wanted}, and gave {str(found)[:200]}.") from error
