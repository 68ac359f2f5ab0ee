"""StreamVLN's layout: a frame for every step, rendered again by replay, and `annotations.json`."""

import contextlib
import math
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from PIL import Image

from bridges.actions import FORWARD, STOP
from bridges.body import SAME_HEADING, SAME_PLACE_M, Pose, is_same_start, yaw
from bridges.errors import Conflict, Problem
from bridges.tools.conditions import Terms
from vlnmon.formats import Json, dumps
from vlnmon.formats.json_files import write_whole
from vlnmon.hosts import placing
from vlnmon.model import Played, Result
from vlnmon.model.metrics import is_same_score
from vlnmon.results.captions import full_source
from vlnmon.results.episodes.moves import executed, free_turns
from vlnmon.results.episodes.replay import split_of
from vlnmon.runs.checks import require_ready
from vlnmon.store import Trace


class Vln:
    walks = "images"
    about = (
        "`annotations.json` has an entry for each walk, as StreamVLN trains on it. Its `actions` begin with -1 and "
        "leave out the final STOP, and `video`/rgb has the frame after each. 1 is forward, 2 left and 3 right; 4 and 5 "
        "tilt the camera, and StreamVLN has no word for them. Its loader adds a STOP to every walk, also where "
        "`stopped` is false."
    )

    def __init__(self, width: int | None) -> None:
        self._width = width
        self._world = contextlib.ExitStack()
        self._opened_for: object = None
        self._place: Any = None

    def write(self, played: Played, folder: Path) -> Json:
        record = played.score
        assert record
        if played.origin.citation:
            raise Problem("It is as reported, and has no path.")
        if free_turns(played):
            raise Problem("It has turns by any angle, for which StreamVLN has no action.")
        path = Trace.of(played).poses() if played.origin.kind == "predictions" else []
        actions = _actions_along(path, played) if path else [action for action, _ in executed(played)]
        episode, host = self._placed(played)
        moves = [action for action in actions if action not in played.origin.task.endings]
        (folder / "rgb").mkdir()
        for number, action in enumerate([None, *moves], 1):
            seen = host.sense(action)
            if seen.end_reason and number <= len(moves):
                raise Problem("It has more steps than its budget.")
            name = str(number).zfill(max(3, len(str(len(moves) + 1))))  # the loader sorts them by name
            Image.fromarray(seen.rgb.as_array()).save(folder / "rgb" / f"{name}.jpg", quality=95)
        if (ending := actions[len(moves) :]) and (ending != [STOP] or not seen.end_reason):
            host.sense(ending[0])
        again = host.evaluate().metrics
        is_the_walk = (
            is_same_start(seen.pose, path[-1])
            if path
            else all(is_same_score(record.metrics.get(name, value), value) for name, value in again.items())
        )
        if not (is_the_walk and record.is_of(episode.episode_id)):
            raise Problem("Walked again, it does not end as it was recorded.")
        return {
            "id": int(episode.episode_id) if episode.episode_id.isdecimal() else episode.episode_id,
            "instructions": [record.instruction or episode.instruction],
            "actions": [-1, *moves],
            **{"stopped": bool(ending), "success": record.passed, "scene_id": episode.scene_id},
            **{"result": full_source(played), "index": played.index, "body": played.origin.body.mark},
        }

    def write_index(self, to: Path, walks: Iterator[tuple[Path, Json]]) -> None:
        entries = (
            f"{',' * bool(n)}\n{dumps({**walk, 'video': folder.as_posix()})}" for n, (folder, walk) in enumerate(walks)
        )
        write_whole(to / "annotations.json", chain("[", entries, "\n]\n"))

    def close(self) -> None:
        self._world.close()

    def _placed(self, played: Played) -> Any:
        origin, person = played.origin, played.score and played.score.person
        own = person.resolution if person else origin.settings.recorded("rgb_resolution")
        terms = Terms(self._width or int(str(own or origin.body.frame[0])), origin.settings.step_budget, origin.body)
        if (origin.split, origin.hashes, terms) != self._opened_for:
            self._world.close()
            try:
                split = split_of(Result(played.source, origin, []))
            except Problem as problem:
                raise Conflict(str(problem)) from problem
            require_ready(split, [played.index], writes=False)
            self._place = self._world.enter_context(placing(split, terms, played.index))
            self._opened_for = origin.split, origin.hashes, terms
        return self._place(played.index)


def _actions_along(path: list[Pose], played: Played) -> list[int]:
    """Of an imported path, whose every point must be one action from the last."""
    body, found = played.origin.body, []
    turning = {action: turn for action in played.origin.task.actions_of(body) if (turn := body.turn_of(action))}
    for before, after in pairwise(path):
        turned = math.remainder(yaw(after.rotation) - yaw(before.rotation), math.tau)
        moved = math.dist(before.position[::2], after.position[::2])
        turns = [
            action for action, turn in turning.items() if abs(turned - turn) < SAME_HEADING and moved < SAME_PLACE_M
        ]
        if not (turns or (abs(turned) < SAME_HEADING and moved < body.forward_step + SAME_PLACE_M)):
            raise Problem("Its path is not one of the body's steps and turns.")
        found += [STOP] if after.action == STOP else turns or [FORWARD]
    return found
