"""A lab's function or class, in a process of its own."""

from driver.own.direct import DirectCalls
from driver.own.guests import killed_if_stuck
from driver.own.handle import Handle, given_in
from driver.session import Session
from vlnmon.model import Ending
from vlnmon.model.events import Ready


def play(session: Session) -> None:
    assert session.method and session.method.harness
    session.begin(options=session.method.harness.model_dump(exclude_none=True) | {"extra": session.spec.extra})
    session.meter.model = session.spec.model
    has_only_built_in_tools = session.method.direct and not (session.method.labs_tools or session.method.predictor)
    handle = Handle(session, DirectCalls(session) if has_only_built_in_tools else session.call, of_agent=True)
    guest = session.guests.agent(session.halt)
    session.guests.begin(guest, given_in(session, of_agent=True))
    session.log(Ready(session.spec.model, {"tools": session.tool_names}))
    with session.watchdog.timing(of_the_lab=True), killed_if_stuck(guest, session.halt):
        guest.ask("play", on_ask=handle)
    session.halt.end(Ending.GAVE_UP)
