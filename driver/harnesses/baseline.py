"""Two agents with no model, which use the same tools: an upper and a lower bound."""

import json
import random
from collections.abc import Callable

from bridges.tools import IMAGE_MARKER
from bridges.worlds.body import FORWARD, LEFT, RIGHT, STOP
from driver.session import Session
from vlnmon.formats import Json
from vlnmon.model import Ending
from vlnmon.model.events import Call, Ready, Reply

ACTIONS_PER_MOVE = 8
RANDOM_WEIGHTS = {STOP: 2, FORWARD: 68, LEFT: 15, RIGHT: 15}


def play(session: Session) -> None:
    session.begin(options={"actions_per_move": ACTIONS_PER_MOVE, **session.spec.extra})
    meter = session.meter
    meter.model = session.spec.model
    meter.cost_usd = 0.0
    next_move = _policy(session)
    session.log(Ready(meter.model, {"tools": session.tool_names}))
    status: Json = {}
    for turn in range(1, session.spec.max_turns + 1):
        if session.halt.is_set() or status.get("episode_over"):
            break
        meter.turns = turn
        if status.get("stop_withheld"):
            status = _call(session, turn, "step", {"actions": [STOP]})
        elif not status or "executed" in status:
            status = _call(session, turn, "observe", {}) | {"observed": True}
        else:
            status = _call(session, turn, "step", {"actions": next_move()})
    session.end(Ending.TURN_CAP)


def _policy(session: Session) -> Callable[[], list[int]]:
    if session.spec.model == "shortest-path":
        return lambda: session.plan()[:ACTIONS_PER_MOVE]
    seed = session.spec.extra.get("seed", 0) + (session.spec.seed or 0)
    dice = random.Random(f"{seed}/{session.index}")
    return lambda: dice.choices(list(RANDOM_WEIGHTS), list(RANDOM_WEIGHTS.values()), k=ACTIONS_PER_MOVE)


def _call(session: Session, turn: int, name: str, arguments: Json) -> Json:
    call_id = f"call_{turn}"
    session.log(Call(call_id, name, arguments))
    parts = session.lease.call(name, arguments, call_id)
    session.raw({"id": call_id, "name": name, "input": arguments, "reply": parts})
    session.log(Reply(call_id, [part.get("text", IMAGE_MARKER) for part in parts]))
    return dict(json.loads(parts[-1].get("text", "{}")))
