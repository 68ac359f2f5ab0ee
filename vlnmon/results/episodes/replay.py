"""Play a result's executed actions in the env again, and check its scores."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bridges.actions import STOP
from bridges.body import Pose, yaw
from bridges.errors import Problem
from bridges.host.client import HostClient, Placement
from bridges.splits import Split
from bridges.tools.conditions import Terms
from bridges.worlds.registry import floor_hashes
from vlnmon import installed
from vlnmon.formats import closing_record
from vlnmon.hosts import UNSEEN_FRAMES, env_host
from vlnmon.installed import find_split
from vlnmon.model import Metrics, Played, Record, Result
from vlnmon.model.metrics import is_same_score
from vlnmon.results.episodes.moves import cut_poses, executed, free_turns
from vlnmon.runs.checks import require_ready
from vlnmon.store import RunFolder, Trace, stored_run


def split_of(result: Result, name: str | Path | None = None) -> Split:
    origin = result.origin
    if not (name or origin.split):
        raise Problem(f"{result.name} does not say which split it ran on.")
    split = find_split(name, origin.split_hash) if name else installed.split_of(origin)
    if any(origin.hashes.get(key, value) != value for key, value in split.hashes.items()):
        raise Problem(f"The split {split.name} here is not the one that {result.name} ran on: their hashes differ.")
    for floor, value in floor_hashes(split, split.episodes).items():
        if origin.hashes.get(floor, value) != value:
            raise Problem(f"The {floor} here is not the one that {result.name} ran on: their hashes differ.")
    return split


def verify(result: Result, split_name: str | Path | None = None) -> Iterator[tuple[Played, str | None]]:
    """Each scored episode, and what is wrong with it, if anything. A run that kept no poses gets them, and its map."""
    if result.damage or not result.scored:
        raise Problem(f"{result.name} has no scores to check. {result.damage or ''}".strip())
    if result.origin.citation:
        raise Problem(f"{result.name} is as reported, and has no walks to replay.")
    split = split_of(result, split_name)
    if outside := [index for index in result.scores if not 0 <= index < len(split.episodes)]:
        raise Problem(f"Episode {outside[0]} of {result.name} is outside the split {split.name}.")
    require_ready(split, result.scores, writes=False)
    for played in result.played:
        if played.origin.ours and played.broken and (logged := closing_record(Trace.of(played).log)) and logged.metrics:
            yield played, "its log has a score, and the summary has none"
    scored = [(each, each.score) for each in result.played if each.score]
    by_scene = sorted(scored, key=lambda pair: split.episodes[pair[0].index].scene_id)
    with env_host(split, Terms(UNSEEN_FRAMES, body=result.origin.body), [by_scene[0][0].index]) as host:
        for played, record in by_scene:
            try:
                _check(played, record, host.client)
                yield played, None
            except Problem as problem:
                yield played, str(problem)


def require_true_aggregates(result: Result) -> None:
    for folder in {played.folder for played in result.played if played.origin.ours}:
        stored = stored_run(RunFolder(folder))
        if stored.summary and not stored.live and (stale := ", ".join(stored.summary.stale_totals)):
            raise Problem(f"The episodes replay as recorded, but the stored aggregate is not their mean: {stale}.")


def _check(played: Played, record: Record, host: HostClient) -> None:
    placed = host.place(played.index, Terms(UNSEEN_FRAMES, played.origin.settings.step_budget, played.origin.body))
    if not record.is_of(placed.episode.episode_id):
        raise Problem(f"its id is {record.episode_id}, and the split has {placed.episode.episode_id} there")
    poses = _walked_again(played, placed)
    replayed = Metrics.of(placed.host.evaluate().metrics)
    recorded = [each.name for each in played.origin.task.measures]
    wrong = [
        f"{name} is recorded as {record.metrics[name]}, and replays as {value}"
        for name, value in replayed.items()
        if (name in record.metrics or (played.origin.ours and name in recorded))
        and not is_same_score(record.metrics[name], value)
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
        return placed.host.follow(path, stops=len(path) < len(steps))[0]
    moves = executed(played)
    poses = placed.host.act([action for action, _ in moves], frame=False, faced=free_turns(played)).poses
    return [placed.start, *(replace(pose, call=call) for pose, (_, call) in zip(poses, moves, strict=True))]
