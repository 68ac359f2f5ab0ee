"""An episode as the player takes it: all that it needs to show any step without asking again."""

import contextlib

from bridges.errors import Problem
from bridges.tools.frames import DEPTH_SUFFIX, step_of
from bridges.worlds.body import SUCCESS_M, Pose
from vlnmon.analysis.moves import cut_poses, executed
from vlnmon.formats import Json
from vlnmon.model import Played
from vlnmon.model.events import Reply
from vlnmon.store import Trace
from vlnmon.views.floor_map import NO_MAP, FloorMap, WalkMap
from vlnmon.views.map_paths import SIZE, outline, path_of, pixels


def walk_for_player(played: Played, others: dict[str, list[Pose]] | None = None, beside: Played | None = None) -> Json:
    walk = WalkMap.of(played, others, beside)
    frames = [[step_of(name), name] for name in frames_seen(played)]
    if walk is None:
        why = NO_MAP if played.record else "The map appears when the episode starts."
        return {"steps": _steps_without_poses(played), "frames": frames, "floors": {}, "legend": {}, "notes": [why]}
    plans = [walk.at(step) for step in range(len(walk.poses))]
    floors = {plan.level: plan for plan in plans}
    named = ("Walked", "Walked, approximate", "Reference", "Collision", *walk.others)
    cut = cut_poses(played)
    return {
        "steps": [_step(pose, plan) for pose, plan in zip(walk.poses, plans, strict=True)],
        "frames": frames,
        "floors": {str(level): _floor(plan) for level, plan in floors.items()},
        "legend": {each.name: each.colour for plan in floors.values() for each in plan.shapes if each.name in named},
        "notes": [*walk.cautions, *([f"{cut}, so the path ends early."] if cut else [])],
        "size": SIZE,
        "success_m": SUCCESS_M,
    }


def frames_seen(played: Played) -> list[str]:
    """Another program's folder may also hold those of an earlier attempt, so there the log tells."""
    trace = Trace.of(played)
    if played.origin.own:
        names = trace.frame_names()
    else:
        names = [name for event in trace.events() if isinstance(event, Reply) for name in event.frames]
    return [name for name in names if not name.endswith(DEPTH_SUFFIX)]


def _steps_without_poses(played: Played) -> list[Json]:
    moves = []
    with contextlib.suppress(Problem):
        moves = executed(played)
    return [{"call": None}, *({"call": call} for _, call in moves)]


def _step(pose: Pose, plan: FloorMap) -> Json:
    [at] = pixels(plan, [(pose.position[0], pose.position[2])])
    drawn = {"at": at, "marker": outline(plan, plan.marker), "floor": str(plan.level)}
    return {"call": pose.call, "distance": pose.distance_to_goal, **drawn}


def _floor(plan: FloorMap) -> list[Json]:
    return [
        {"name": shape.name, "is_marker": shape is plan.marker, "path": path_of(plan, shape)} for shape in plan.shapes
    ]
