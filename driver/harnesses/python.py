"""A lab's function or class, in a process of its own."""

from driver.own.guests import killed_if_stuck
from driver.own.handle import Handle
from driver.session import Session
from vlnmon.model import Ending
from vlnmon.model.events import Ready


def play(session: Session) -> None:
    assert session.method and session.method.harness
    session.begin(options=session.method.harness.model_dump(exclude_none=True) | {"extra": session.spec.extra})
    session.meter.model = session.spec.model
    handle = Handle(session, session.relay.logged_call, of_agent=True)
    guest = session.relay.guests.agent(session)
    guest.ask("begin", given=handle.given)
    session.log(Ready(session.spec.model, {"tools": session.tool_names}))
    with session.timing(of_the_lab=True), killed_if_stuck(guest, session):
        guest.ask("play", handle)
    session.end(Ending.GAVE_UP)
