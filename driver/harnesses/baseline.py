"""Two agents with no model, which use the same tools: an upper and a lower bound."""

import cmath
import math
import random
from collections.abc import Callable
from itertools import takewhile

from bridges.actions import FORWARD, LEFT, RIGHT, STOP
from bridges.tasks.eqa import PADDING
from bridges.tools import Output, ToolCall
from driver.answers import Cause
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
    if not {"step", "goto"} & set(session.tool_names):
        return session.halt.end_by(Cause(Ending.TOOLS_UNAVAILABLE, "A baseline needs step or goto.", "Hide neither."))
    last, look = Output(executed=1), "observe" if "observe" in session.tool_names else "observe_waypoints"
    for turn in range(1, session.spec.max_turns + 1):
        if session.halt.is_set() or last.over:
            break
        meter.turns = turn
        if answers := session.job.split.task.answers:
            call = ToolCall("answer", {"letter": _letter(session, answers)}) if last.parts else ToolCall(look)
        elif "step" not in session.tool_names:
            call = _among_waypoints(session, last, next_move)
        elif last.executed and not last.held:
            call = ToolCall("observe")
        else:
            call = ToolCall("step", {"actions": [STOP] if last.held else next_move()[:ACTIONS_PER_MOVE]})
        last = session.call(call)
        session.recorder.raw({"name": call.name, "input": call.arguments, "reply": last.texts})
    return session.halt.end(Ending.TURN_CAP)


def _among_waypoints(session: Session, last: Output, next_move: Callable[[], list[int]]) -> ToolCall:
    """The one that leaves the least of the policy's own way to go, counting the way back to that twice."""
    if "waypoints" not in last.status:
        return ToolCall("observe_waypoints")
    body, actions, heading, way = session.job.body, next_move(), 0.0, [0j]
    for action in takewhile(lambda action: action != STOP, actions):
        heading += body.turn_of(action)
        way += [way[-1] + cmath.rect(body.forward_step, heading)] if action == FORWARD else []

    def left_from(number: str) -> float:
        offer = last.status["waypoints"][number]
        there = cmath.rect(offer["distance_m"], math.radians(offer["angle_deg"]))
        return float(min(2 * abs(there - point) - steps * body.forward_step for steps, point in enumerate(way[:16])))

    near = session.job.split.task.goal_radius * 2 / 3
    is_there = actions == [STOP] or (STOP in actions and len(way) * body.forward_step < near)
    best = None if is_there else min(last.status["waypoints"], key=left_from, default=None)
    return ToolCall("goto", {"waypoint": int(best)}) if best else ToolCall("stop")


def _letter(session: Session, answers: dict[str, int]) -> str:
    """The right one, or any that is no padding."""
    if session.spec.model == "shortest-path":
        [right] = session.placement.host.plan()
        return next(letter for letter, action in answers.items() if action == right)
    choices = zip(answers, session.placement.episode.choices or (), strict=False)
    return _dice(session).choice([letter for letter, words in choices if words != PADDING])


def _dice(session: Session) -> random.Random:
    return random.Random(f"{session.spec.extra.get('seed', 0) + (session.spec.seed or 0)}/{session.index}")


def _policy(session: Session) -> Callable[[], list[int]]:
    if session.spec.model == "shortest-path":
        return lambda: _way(session)
    dice = _dice(session)
    return lambda: dice.choices(list(RANDOM_WEIGHTS), list(RANDOM_WEIGHTS.values()), k=ACTIONS_PER_MOVE)


def _way(session: Session) -> list[int]:
    """Planning it is the env's time, as a tool's is."""
    session.watchdog.clock.tool_began()
    actions = session.placement.host.plan()
    session.watchdog.clock.tool_ended()
    return actions
