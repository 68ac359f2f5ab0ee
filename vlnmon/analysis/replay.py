"""Play a result's executed actions in the env again, and check its scores."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bridges.errors import Problem
from bridges.host.client import HostClient, Placement
from bridges.splits import Split
from bridges.tools.conditions import LOOK_AROUND, STEP
from bridges.worlds.body import RIGHT, STOP, Body, Pose, yaw
from bridges.worlds.habitat.navmeshes import navmesh_hashes
from vlnmon import installed
from vlnmon.formats import closing_record
from vlnmon.installed import env_host, find_split
from vlnmon.model import Metrics, Played, Record, Result
from vlnmon.model.events import Call, Event, Reply
from vlnmon.runs.checks import require_ready
from vlnmon.store import Trace

TOLERANCE = 1e-4
_SMALL_FRAMES = 64


def split_of(result: Result, name: str | Path | None = None) -> Split:
    origin = result.origin
    if not (name or origin.split):
        raise Problem(f"{result.name} does not say which split it ran on.")
    split = find_split(name, origin.split_hash) if name else installed.split_of(origin)
    if any(origin.hashes.get(key, value) != value for key, value in split.hashes.items()):
        raise Problem(f"The split {split.name} here is not the one that {result.name} ran on: their hashes differ.")
    for floor, value in navmesh_hashes(split, split.episodes).items():
        if origin.hashes.get(floor, value) != value:
            raise Problem(f"The {floor} here is not the one that {result.name} ran on: their hashes differ.")
    return split


def steps_after_calls(events: list[Event]) -> Iterator[tuple[Call, int]]:
    """Each tool call that was answered, and the number of steps taken when it was."""
    waiting: dict[str | None, Call] = {}
    steps = 0
    for event in events:
        if isinstance(event, Call):
            waiting[event.id] = event
        elif isinstance(event, Reply) and event.call in waiting:
            steps = max(steps, event.status.steps or 0)
            yield waiting.pop(event.call), steps


def cut_poses(played: Played) -> str | None:
    """What is wrong with poses that end before the walk did."""
    trace = Trace.of(played)
    steps = played.score.metrics.steps_taken if played.score else None
    if steps is None or not trace.pose_file.exists() or (kept := len(trace.poses())) > steps:
        return None
    return f"{trace.pose_file.parent.name}/{trace.pose_file.name} is damaged: {kept} of {steps + 1:g} poses can be read"


def executed(played: Played) -> list[tuple[int, str | None]]:
    """Each action that the env carried out, with the id of its call: from recorded poses, or else from the log."""
    trace = Trace.of(played)
    if played.origin.kind == "predictions":
        raise Problem("An imported path has positions, and no actions.")
    if played.origin.keeps_poses and (poses := trace.poses()) and not cut_poses(played):
        return [(pose.action, pose.call) for pose in poses if pose.action is not None]
    events = trace.events()
    body = played.origin.body
    answered = list(steps_after_calls(events))
    known = {call.id for call, _ in answered}
    total = int(played.record.metrics.steps_taken or 0) if played.record else 0
    # The call that ends an episode may have run and got no result.
    unanswered = [(event, total) for event in events if isinstance(event, Call) and event.id not in known]
    done: list[tuple[int, str | None]] = []
    for call, steps in answered + unanswered:
        count = max(0, steps - len(done))
        if call.tool == "goto" and count:
            raise Problem("its moves went through a waypoint model, and cannot be replayed")
        done += [(action, call.id) for action in _asked_for(call, body)[:count] if action in body.actions]
    return done


def _asked_for(call: Call, body: Body) -> list[int]:
    if call.tool == LOOK_AROUND.name:
        return [RIGHT] * body.turns_for(360)
    return call.actions or [] if call.tool == STEP.name else []


def verify(result: Result, split_name: str | Path | None = None) -> Iterator[tuple[Played, str | None]]:
    """Each scored episode, and what is wrong with it, if anything. A run that kept no poses gets them, and its map."""
    if result.damage or not result.scored:
        raise Problem(f"{result.name} has no scores to check. {result.damage or ''}".strip())
    split = split_of(result, split_name)
    if outside := [index for index in result.scores if not 0 <= index < len(split.episodes)]:
        raise Problem(f"Episode {outside[0]} of {result.name} is outside the split {split.name}.")
    require_ready(split, result.scores, writes=False)
    for played in result.played:
        if played.origin.own and played.broken and (logged := closing_record(Trace.of(played).log)) and logged.metrics:
            yield played, "its log has a score, and the summary has none"
    scored = [(each, each.score) for each in result.played if each.score]
    by_scene = sorted(scored, key=lambda pair: split.episodes[pair[0].index].scene_id)
    with env_host(split, _SMALL_FRAMES, by_scene[0][0].index, body=result.origin.body) as host:
        for played, record in by_scene:
            try:
                _check(played, record, host.client)
                yield played, None
            except Problem as problem:
                yield played, str(problem)


def _check(played: Played, record: Record, host: HostClient) -> None:
    placed = host.place(played.index, _SMALL_FRAMES, played.origin.settings.step_budget, body=played.origin.body)
    if not record.is_of(placed.episode.episode_id):
        raise Problem(f"its id is {record.episode_id}, and the split has {placed.episode.episode_id} there")
    poses = _walked_again(played, placed)
    replayed = Metrics.of(placed.evaluate().metrics)
    wrong = [
        f"{name} is recorded as {record.metrics[name]}, and replays as {value}"
        for name, value in replayed.items()
        if (played.origin.own or name in record.metrics) and not _same(record.metrics[name], value)
    ]
    if wrong:
        raise Problem("; ".join(wrong))
    if played.origin.keeps_poses and (damage := cut_poses(played)):
        raise Problem(f"its score holds, by the calls in its log, but {damage}")
    if not played.origin.keeps_poses:
        Trace.of(played).save_replayed(placed, poses)


def _walked_again(played: Played, placed: Placement) -> list[Pose]:
    if played.origin.kind == "predictions":
        steps = Trace.of(played).poses()[1:]
        path = [(pose.position, yaw(pose.rotation)) for pose in steps if pose.action != STOP]
        return placed.follow(path, stops=len(path) < len(steps))[0]
    moves = executed(played)
    poses = placed.act([action for action, _ in moves], frame=False).poses
    return [placed.start, *(replace(pose, call=call) for pose, (_, call) in zip(poses, moves, strict=True))]


def _same(a: float | None, b: float | None) -> bool:
    return a == b if a is None or b is None else math.isclose(a, b, abs_tol=TOLERANCE)
