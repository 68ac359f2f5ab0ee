"""The figure of an episode, and the sheet of a result's failures. `figure.typ` lays both out."""

import io
import math
from collections import defaultdict
from itertools import accumulate, pairwise
from pathlib import Path

from bridges.body import yaw
from bridges.errors import Problem
from bridges.host.top_view import Bounds
from vlnmon.formats import Json
from vlnmon.model import Result, counted
from vlnmon.model.caveats import told
from vlnmon.results.failures.causes import failure_of
from vlnmon.results.figure.plan import GOAL, PENS, REFERENCE, DrawnWalk, Overview, Pen, scale_bar
from vlnmon.results.figure.scenery import Scenery
from vlnmon.results.player.floor_map import Point, flat
from vlnmon.results.typesetting import typeset

TEMPLATE = Path(__file__).with_name("figure.typ")
STRIP = 4
_CARD_SHAPE = 4 / 3


class Pictures(dict[str, bytes]):
    def add(self, jpeg: bytes) -> str:
        self[name := f"{len(self)}.jpg"] = jpeg
        return name

    def top_view(self, scenery: Scenery, shown: DrawnWalk, level: float, bounds: Bounds) -> Json | None:
        if (picture := scenery.top_view(shown.played, level, bounds)) is None:
            return None
        picture.save(file := io.BytesIO(), "JPEG", quality=92, subsampling=0)
        return {"file": self.add(file.getvalue()), "bounds": bounds}


def figure(view: Overview, scenery: Scenery, suffix: str) -> bytes:
    """The strip of frames is of the first walk."""
    first, pictures = view.first, Pictures()
    bounds = view.bounds(*((1.2, 2) if len(view.levels) == 1 else (0.7, 2)))
    grounds = [pictures.top_view(scenery, first, level, bounds) for level in view.levels]
    frames = scenery.frames(view, first, _evenly_along(first))
    marks = {step: "abcdefgh"[place] for place, step in enumerate(sorted(frames))}
    route = first.walk.route
    keys = {"Reference path": vars(REFERENCE)} if route.reference_path else {}
    goal = "Object" if route.view_points else f"Goal, {first.walk.radius:g} m radius"
    data = {
        "panels": [_panel(view, *each, bounds, marks) for each in zip(view.levels, grounds, strict=True)],
        "lines": [*((each.caption, vars(each.pen)) for each in view.walks), *keys.items()],
        "goal": goal if view.goals else None,
        "frames": [{"mark": mark, "step": step, "file": pictures.add(frames[step])} for step, mark in marks.items()],
        "instruction": _asked(view),
        "scripted": any(each.played.origin.scripted for each in view.walks),
    }
    return typeset(TEMPLATE, data, pictures, suffix)


def failed_views(result: Result) -> list[Overview]:
    if not (failed := [each for each in result.played if each.badge == "fail"]):
        raise Problem(f"{result.name} has no failed episode.")
    return [Overview([DrawnWalk.of(each.source, each, PENS[0])]) for each in failed]


def sheet(result: Result, views: list[Overview], scenery: Scenery, suffix: str) -> bytes:
    """Each floor of a scene is rendered once, and each card shows its part of that."""
    pictures, cards = Pictures(), dict[int, Json]()
    by_floor = defaultdict(list)
    for place, view in enumerate(views):
        level = view.level_of(view.first.path[_telling_step(view.first)])
        by_floor[view.first.walk.route.scene_id, round(level * 2)].append((place, view, level))
    for _, own in sorted(by_floor.items()):
        lefts, tops, rights, bottoms = zip(*(view.bounds(_CARD_SHAPE, _CARD_SHAPE) for _, view, _ in own), strict=True)
        whole = min(lefts), min(tops), max(rights), max(bottoms)
        ground = pictures.top_view(scenery, own[0][1].first, own[0][2], whole)
        cards |= {place: _card(view, level, ground, scenery, pictures) for place, view, level in own}
    title = f"{result.name}: {counted(len(views), 'failure')} of {len(result.scored)}"
    data = {
        "title": title,
        "notes": told([result]),
        "paged": suffix == "pdf",
        "cards": [cards[n] for n in sorted(cards)],
    }
    return typeset(TEMPLATE, data, pictures, suffix)


def _asked(view: Overview) -> str:
    right = view.first.walk.route.answer
    return view.instruction + (f"\nThe right answer is {right}." if right else "")


def _telling_step(shown: DrawnWalk) -> int:
    return len(shown.path) - 1 if shown.walk.left_at is None else shown.walk.left_at


def _card(view: Overview, level: float, ground: Json | None, scenery: Scenery, pictures: Pictures) -> Json:
    shown, step = view.first, _telling_step(view.first)
    seen_at, frame = max(scenery.frames(view, shown, [step]).items(), default=(step, None))
    if shown.walk.left_at is not None:
        what = f"Left the route at step {step} (!)."
    else:
        what = f"{'Kept to the route, and ended' if shown.walk.route.reference_path else 'Ended'} at step {step} (!)."
    what += f" The frame is of step {seen_at}." * (seen_at != step) + " The path is approximate." * bool(
        shown.walk.cautions
    )
    what += f" It answered {shown.answer}." if shown.answer else ""
    return {
        "title": f"{shown.name}, episode {shown.played.index}: {failure_of(shown.played)}",
        "what": what,
        "panel": _panel(view, level, ground, view.bounds(_CARD_SHAPE, _CARD_SHAPE), {step: "!"}),
        "frame": frame and pictures.add(frame),
        "instruction": _asked(view),
    }


def _evenly_along(shown: DrawnWalk) -> list[int]:
    """By the way that was walked. At each place it is the last step, which looks where the walk went on."""
    walked = list(accumulate((math.dist(*pair) for pair in pairwise(shown.path)), initial=0.0))
    goals = (walked[-1] * place / (STRIP - 1) for place in range(1, STRIP))
    return sorted({0, *(max(step for step, own in enumerate(walked) if own <= goal + 1e-6) for goal in goals)})


def _panel(view: Overview, level: float, ground: Json | None, bounds: Bounds, marks: dict[int, str]) -> Json:
    def here(points: list[list[float]]) -> list[Point]:
        return flat([point for point in points if view.level_of(point) == level])

    def drawn(points: list[list[float]], pen: Pen) -> list[Json]:
        return [{"points": part, **vars(pen)} for part in view.on(level, points)]

    first, route = view.first, view.first.walk.route
    tied = ((mark, first.walk.poses[step]) for step, mark in marks.items())
    return {
        "title": view.title_of(level),
        "bounds": bounds,
        "ground": ground,
        "floor": [] if ground else first.walk.outline(level),
        "reference": drawn(route.reference_path, REFERENCE),
        "lines": [line for each in view.walks for line in drawn(each.path, each.pen)],
        "starts": here(first.path[:1]),
        "ends": [{"at": at, "colour": each.pen.colour} for each in view.walks for at in here(each.path[-1:])],
        "goals": here(view.goals),
        "radius": 0 if route.view_points else first.walk.radius,
        "view_points": here(route.view_points),
        "goal_pen": vars(GOAL),
        "marks": [
            {"text": mark, "at": at, "heading": yaw(pose.rotation)}
            for mark, pose in tied
            for at in here([pose.position])
        ],
        "scale": scale_bar(bounds),
    }
