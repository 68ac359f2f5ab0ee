"""An episode as the player takes it: all that it needs to show any step without asking again."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from bridges.body import Pose
from bridges.errors import Problem
from bridges.tools.frames import MAP_SUFFIX, SHOWN_PREFIX, STRIP_SUFFIX, is_what_it_faced, step_of
from vlnmon.formats import Json
from vlnmon.formats.loose import fields
from vlnmon.model import Played
from vlnmon.model.events import Call, Event, Reply, Shown
from vlnmon.results.episodes.moves import cut_poses, executed
from vlnmon.results.player.drawing import SIZE, outline, path_of, pixels
from vlnmon.results.player.floor_map import LEFT_THE_ROUTE, NO_MAP, WalkMap
from vlnmon.store import Trace


@dataclass
class Playable:
    frames: list[tuple[int, str]]
    """Each with the step at which it was seen."""
    shown: list[tuple[int, str, str]]
    """The method's own pictures, in the same way, and with their captions."""
    chosen: dict[str, str]
    """For each strip of waypoints, where it went from there."""
    steps: list[Json] = field(default_factory=list)
    floors: dict[str, list[Json]] = field(default_factory=dict)
    legend: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    size: int = SIZE
    success_m: float | None = None
    left_at: int | None = None
    """The step at which a failed walk left the route."""


def walk_for_player(
    played: Played, others: dict[str, list[Pose]] | None = None, beside: Played | None = None
) -> Playable:
    trace = Trace.of(played)
    more = (f"{SHOWN_PREFIX}0001*", f"*{MAP_SUFFIX}", f"*{STRIP_SUFFIX}")
    has_more = any(next(trace.attempt.live(trace.index).glob(each), None) for each in more)
    events = trace.events() if has_more else []
    found = Playable([(step_of(name), name) for name in frames_seen(played)], list(_shown(events)), _chosen(events))
    if (walk := WalkMap.of(played, others, beside)) is None:
        found.notes.append(NO_MAP if played.record else "The map appears when the episode starts.")
        found.steps.append({"call": None})
        with contextlib.suppress(Problem):
            found.steps += ({"call": call} for _, call in executed(played))
        return found
    named = ("Walked", "Walked, approximate", "Reference", "View points", "Collision", LEFT_THE_ROUTE, *walk.others)
    for step, pose in enumerate(walk.poses):
        plan = walk.at(step)
        [at] = pixels(plan, [(pose.position[0], pose.position[2])])
        drawn = {"at": at, "marker": outline(plan, plan.marker), "floor": (floor := str(plan.level))}
        found.steps.append({"call": pose.call, "distance": pose.distance_to_goal, **drawn})
        if floor not in found.floors:
            shapes = plan.shapes
            found.floors[floor] = [
                {"name": s.name, "is_marker": s is plan.marker, "path": path_of(plan, s)} for s in shapes
            ]
            found.legend |= {each.name: each.colour for each in shapes if each.name in named}
    cut = [f"{damage}, so the path ends early." for damage in filter(None, [cut_poses(played)])]
    given = [letter for letter, action in played.origin.task.answers.items() if action == walk.poses[-1].action]
    answer = [f"Answered: {''.join(given) or 'nothing'}. The right answer is {walk.route.answer}."]
    return replace(
        found,
        notes=[*walk.cautions, *cut, *(answer if walk.route.answer and played.score else [])],
        success_m=walk.radius,
        left_at=walk.left_at,
    )


def frames_seen(played: Played) -> list[str]:
    """Another program's folder may also hold those of an earlier attempt, so there the log tells."""
    trace = Trace.of(played)
    if played.origin.ours:
        names = trace.frame_names()
    else:
        names = [name for event in trace.events() if isinstance(event, Reply) for name in event.frames]
    return [name for name in names if is_what_it_faced(name)]


def _shown(events: list[Event]) -> Iterator[tuple[int, str, str]]:
    for event in events:
        if isinstance(event, Shown):
            yield event.step, event.picture, event.caption
        for name in event.frames if isinstance(event, Reply) else ():
            yield from [(step_of(name), name, f"Its map at step {step_of(name)}")] if name.endswith(MAP_SUFFIX) else []


def _chosen(events: list[Event]) -> dict[str, str]:
    calls = {event.id: event for event in events if isinstance(event, Call)}
    strip, found = "", {}
    for reply in (event for event in events if isinstance(event, Reply) and not event.status.refused):
        strip = next((name for name in reply.frames if name.endswith(STRIP_SUFFIX)), strip)
        if (call := calls.get(str(reply.call))) and call.tool == "goto":
            found[strip] = f"went to {fields(call.input).get('waypoint')}"
    return found
