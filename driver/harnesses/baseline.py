"""Two agents with no model, which use the same tools: an upper and a lower bound."""

import random
from collections.abc import Callable

from bridges.actions import FORWARD, LEFT, RIGHT, STOP
from bridges.tools import Output, ToolCall
from driver.session import Session
from vlnmon.model import Ending
from vlnmon.model.events import Ready

ACTIONS_PER_MOVE = 8
RANDOM_WEIGHTS = {STOP: 2, FORWARD: 68, LEFT: 15, RIGHT: 15}


def play(session: Session) -> None:
    session.begin(options={"actions_per_move": ACTIONS_PER_MOVE, **session.spec.extra})
    meter = session.meter
    meter.model = session.spec.model
    meter.cost_usd = 0.0
    next_move = _policy(session)
    session.log(Ready(meter.model, {"tools": session.tool_names}))
    last = Output(executed=1)
    for turn in range(1, session.spec.max_turns + 1):
        if session.halt.is_set() or last.over:
            break
        meter.turns = turn
        if last.executed and not last.held:
            call = ToolCall("observe")
        else:
            call = ToolCall("step", {"actions": [STOP] if last.held else next_move()})
        last = session.call(call)
        session.recorder.raw({"name": call.name, "input": call.arguments, "reply": last.texts})
    session.halt.end(Ending.TURN_CAP)


def _policy(session: Session) -> Callable[[], list[int]]:
    if session.spec.model == "shortest-path":
        return lambda: _way(session)[:ACTIONS_PER_MOVE]
    seed = session.spec.extra.get("seed", 0) + (session.spec.seed or 0)
    dice = random.Random(f"{seed}/{session.index}")
    return lambda: dice.choices(list(RANDOM_WEIGHTS), list(RANDOM_WEIGHTS.values()), k=ACTIONS_PER_MOVE)


def _way(session: Session) -> list[int]:
    """Planning it is the env's time, as a tool's is."""
    session.watchdog.clock.tool_began()
    actions = session.placement.host.plan()
    session.watchdog.clock.tool_ended()
    return actions
