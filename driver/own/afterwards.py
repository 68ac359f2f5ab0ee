"""A lab's `after`, which runs when an episode that counts has ended."""

from typing import NoReturn

from bridges.errors import Problem
from bridges.host import Verdict
from bridges.tools import ToolCall
from driver.own.guests import killed_if_stuck
from driver.own.handle import Handle, given_in
from driver.session import Session
from vlnmon.model import Ending


def call_afters(session: Session, ending: Ending, verdict: Verdict) -> None:
    """An agent's runs in the agent's process, with its `episode.state`, and any other in that of the tools."""
    method, guests = session.method, session.guests
    assert method
    for entry in method.afters:
        of_agent = entry is method.harness and method.is_a_python_agent
        with session.watchdog.timing(of_the_lab=True):
            guest = guests.agent(session.halt) if of_agent else guests.of_tools(session.halt, None)
            guests.begin(guest, given_in(session, of_agent))
            with killed_if_stuck(guest, session.halt):
                told = ending.value, verdict.metrics if entry.feedback else None
                guest.ask("after", entry.after, *told, on_ask=Handle(session, _refuse, of_agent))
    session.halt.end(Ending.GAVE_UP)


def _refuse(call: ToolCall) -> NoReturn:
    raise Problem(f"The episode has ended, so `after` cannot call {call.name}.")
