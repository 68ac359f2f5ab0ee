"""Choosing among numbered waypoints in a panorama."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from bridges.actions import STOP, listed
from bridges.body import OUT_OF_MOVES
from bridges.tools import Output, Refused, ToolCall
from bridges.tools.frames import STRIP_SUFFIX
from bridges.tools.free import VIEWS
from bridges.tools.toolbox import Tool, Toolbox

MOVES = 30
PREDICTOR = "open directions 1"
"""The built-in one's name in a run's identity. Its number changes with what it predicts."""
SIDES = {"Left": 90, "Front": 0, "Right": -90, "Back": 180}
"""In the strip's order."""


@dataclass
class Waypoints:
    predicted: list[tuple[float, float]] | None = None
    """By a lab's predictor, for the next look."""
    offered: dict[int, tuple[float, float]] = field(default_factory=dict)
    offered_at: object = None
    moves: int = 0

    @property
    def counters(self) -> dict[str, int]:
        return {"moves_used": self.moves, "moves_remaining": MOVES - self.moves}


def side_of(degrees: float) -> str:
    return min(SIDES, key=lambda side: abs(math.remainder(degrees - SIDES[side], 360)))


def _observe(box: Toolbox, call: ToolCall) -> Output:
    from bridges.tools.drawing import strip
    from bridges.tools.predictor import open_directions

    walk, state, views = box.walk, box.state(Waypoints), box.panorama(VIEWS)
    found, state.predicted = state.predicted, None
    found = open_directions([(turn, depth) for turn, _, depth in views], walk.body) if found is None else found
    in_order = sorted(((math.remainder(turn, 360), far) for turn, far in found), key=lambda each: (135 - each[0]) % 360)
    state.offered, state.offered_at = dict(enumerate(in_order, 1)), (walk.steps, walk.heading)
    marks = [(number, side_of(turn), turn, far) for number, (turn, far) in state.offered.items()]
    pictures = {side: next(rgb for turn, rgb, _ in views if turn == degrees % 360) for side, degrees in SIDES.items()}
    tiles = [
        (side, pictures[side], [(n, turn - SIDES[side], far) for n, its, turn, far in marks if its == side])
        for side in SIDES
    ]
    told = {
        str(n): {"direction": side, "angle_deg": round(turn, 1) + 0, "distance_m": round(far, 2)}
        for n, side, turn, far in marks
    }
    status = {
        "waypoints": told,
        "action_options": list(state.offered),
        "steps_taken_total": walk.steps,
        **state.counters,
    }
    return box.sensed(Output([box.picture(strip(tiles, walk.body), STRIP_SUFFIX)], status))


def _goto(box: Toolbox, call: ToolCall) -> Output:
    walk, state, number = box.walk, box.state(Waypoints), call.arguments.get("waypoint")
    if state.offered_at != (walk.steps, walk.heading) or not state.offered:
        raise Refused("There are no waypoints to choose from: any move voids the numbers. Call observe_waypoints.")
    if type(number) not in (int, float) or number not in state.offered:
        raise Refused(f"waypoint must be {listed(state.offered)}.")
    turn, far = state.offered[number]
    steps = walk.move(turn, far)
    state.offered, state.moves = {}, state.moves + 1
    if state.moves >= MOVES and walk.can_move:
        walk.spent = OUT_OF_MOVES
    status = {"moved_to": int(number), "direction": side_of(turn), "distance_m": round(far, 2), **state.counters}
    return box.after_a_move(Output(status=status, executed=steps))


def _stop(box: Toolbox, call: ToolCall) -> Output:
    box.walk.act(STOP)
    return box.after_a_move(Output(executed=1))


TOOLS = (
    Tool(
        "observe_waypoints",
        lambda terms, task: (
            "Return one strip of four pictures (Left, Front, Right, Back) with a numbered circle on each place that "
            "you can go to, and each number's direction, angle to the left and distance. Uses no steps."
        ),
        _observe,
    ),
    Tool(
        "goto",
        lambda terms, task: (
            "Turn to a waypoint of the last strip and walk there. Any move voids the numbers, so call "
            "observe_waypoints before each. "
            + (f"You have {MOVES}." if task.answers else f"The episode ends with the {MOVES}th, so stop before that.")
        ),
        _goto,
        lambda terms, task: {
            "type": "object",
            "properties": {"waypoint": {"type": "integer"}},
            "required": ["waypoint"],
        },
    ),
    Tool("stop", lambda terms, task: "Issue STOP, which ends the episode where you stand.", _stop),
)
