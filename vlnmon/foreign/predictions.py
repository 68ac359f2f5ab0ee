"""VLN-CE's predictions: R2R's JSON of paths by episode id, and RxR's line for each instruction."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bridges.actions import STOP
from bridges.body import R2R, RXR, SAME_HEADING, SAME_PLACE_M, Place, Pose, yaw
from bridges.episodes import Episode
from bridges.errors import Problem
from bridges.tasks.r2r_ce import points_of
from vlnmon.formats import dumps
from vlnmon.formats.users_files import as_id, read_text
from vlnmon.model import number

MAX_BYTES = 1_000_000_000
MAX_POINTS = 10_000
_SHAPE = 'It should be {"EPISODE_ID": [{"position": [x, y, z], "heading": h, "stop": false}, ...], ...}.'


@dataclass(frozen=True)
class PathPoint:
    position: list[float]
    heading: float | None
    stop: bool


def read_predictions(path: Path, episodes: Sequence[Episode]) -> dict[str, list[PathPoint]]:
    """By episode id. RxR's paths have no headings, and each stops at its end."""
    if path.stat().st_size > MAX_BYTES:
        raise Problem(f"{path} is larger than {MAX_BYTES / 1e9:g} GB, which is the limit for predictions.")
    text = read_text(path, "predictions")
    found: dict[str, list[PathPoint]] = {}
    try:
        is_of_rxr = '"instruction_id"' in text[:4096] + text[-4096:]
        for given, points in _of_rxr(text, episodes) if is_of_rxr else _of_r2r(text):
            if (episode := as_id(given)) in found:
                raise Problem(f"{path} has the episode id {episode} twice.")
            found[episode] = _points(points, f"{path}, episode id {episode[:40]}")
    except (ValueError, RecursionError) as error:
        raise Problem(f"{path} is not JSON: {error}.") from error
    except (KeyError, TypeError) as error:
        raise Problem(f"{path} is not VLN-CE's predictions. {_SHAPE}") from error
    if not found:
        raise Problem(f"{path} has no paths. {_SHAPE}")
    return found


def _of_r2r(text: str) -> Iterable[tuple[Any, Any]]:
    """As pairs, so that an id that is given twice is seen."""
    pairs = json.loads(text, object_pairs_hook=lambda pairs: dict(pairs) if "position" in dict(pairs) else tuple(pairs))
    if not isinstance(pairs, tuple):
        raise TypeError
    return pairs


def _of_rxr(text: str, episodes: Sequence[Episode]) -> Iterator[tuple[Any, Any]]:
    """An instruction's id is never its episode's, so one that the split lacks must not pass for that."""
    ids = {each.instruction_id or each.episode_id: each.episode_id for each in episodes}
    for line in map(json.loads, filter(str.strip, text.split("\n"))):
        path, given = line["path"], as_id(line["instruction_id"])
        yield (
            ids.get(given, f"instruction {given}"),
            [{"position": at, "stop": n == len(path)} for n, at in enumerate(path, 1)],
        )


def _points(given: Any, where: str) -> list[PathPoint]:
    if not isinstance(given, list) or not 1 <= len(given) <= MAX_POINTS:
        raise Problem(f"{where}: a path is a list of 1 to {MAX_POINTS:,} points. {_SHAPE}")
    points: list[PathPoint] = []
    for step, each in enumerate(given):
        position = each.get("position") if isinstance(each, dict) else None
        finite = [value for value in map(number, position) if value is not None] if isinstance(position, list) else []
        if len(finite) != 3 or finite != position or max(map(abs, finite)) > 1e6:
            raise Problem(f"{where}, point {step}: it has no position of three numbers.")
        if each.get("stop") not in (True, False):
            raise Problem(f"{where}, point {step}: it needs a stop of true or false, since success depends on that.")
        if points and points[-1].stop:
            raise Problem(f"{where}: the path goes on after its stop, at point {step}.")
        points.append(PathPoint(finite, number(each.get("heading")), bool(each["stop"])))
    return points


def write_predictions(walks: Iterable[tuple[str, list[Pose]]]) -> Iterator[str]:
    """Piece by piece, one episode at a time."""
    yield "{"
    for place, (episode_id, poses) in enumerate(walks):
        yield f"{', ' if place else ''}{dumps(episode_id)}: {dumps(list(map(_predicted, poses)))}"
    yield "}"


def write_rxrs(episode: Episode, poses: list[Pose]) -> str:
    """One line."""
    given = episode.instruction_id or episode.episode_id
    return dumps({"instruction_id": int(given) if given.isdecimal() else given, "path": points_of(poses)}) + "\n"


def _predicted(pose: Pose) -> dict[str, object]:
    heading = math.remainder(yaw(pose.rotation), math.tau)
    return {"position": pose.position, "heading": heading, "stop": pose.action == STOP}


def _offset(episode: Episode, first: PathPoint) -> tuple[float, float]:
    """From the start, in metres and radians."""
    turn = 0 if first.heading is None else math.remainder(first.heading - yaw(episode.start_rotation), math.tau)
    return math.dist(first.position, episode.start_position), abs(turn)


def starts_as(episode: Episode, first: PathPoint) -> bool:
    """Some programs leave the start out, so their first point is one action from it."""
    metres, turn = _offset(episode, first)
    turns = (0, *(math.radians(body.turn_angle) for body in (R2R, RXR))) if metres < SAME_PLACE_M else (0,)
    return metres < R2R.forward_step + SAME_PLACE_M and any(abs(turn - each) < SAME_HEADING for each in turns)


def places_along(episode: Episode, points: list[PathPoint]) -> list[Place]:
    """Without the start, and without a last point that only says STOP. With no headings, each faces as it moved."""
    places: list[Place] = [(episode.start_position, yaw(episode.start_rotation))]
    metres, turn = _offset(episode, points[0])
    for point in points[1:] if metres < SAME_PLACE_M and turn < SAME_HEADING else points:
        before, heading = places[-1]
        if point.position != before:
            heading = math.atan2(before[0] - point.position[0], before[2] - point.position[2])
        if not (point.stop and math.dist(point.position, before) < 1e-6):
            places.append((point.position, heading if point.heading is None else point.heading))
    return places[1:]
