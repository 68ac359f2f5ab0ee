"""Play a run's executed actions in the env again, and check its scores."""

import math
from collections.abc import Iterator

from bridges.errors import Problem
from bridges.host.client import HostClient
from bridges.host.process import HostProcess
from bridges.splits import Split
from bridges.worlds.body import ACTIONS, RIGHT, STEP_BUDGET
from vlnmon.artifacts import scoring, tracks
from vlnmon.artifacts.events import closing_record
from vlnmon.artifacts.files import Json
from vlnmon.artifacts.frames import result_status, short_name
from vlnmon.artifacts.run import Run
from vlnmon.runs.checks import require_ready
from vlnmon.settings import settings
from vlnmon.splits import find_split

TOLERANCE = 1e-4
_SMALL_FRAMES = 64


def split_of(run: Run, name: str | None = None) -> Split:
    if not (name or run.config.get("split")):
        raise Problem(f"Run {run.name} does not say which split it ran on.")
    split = find_split(name or str(run.config["split"]), run.hashes)
    if any(run.hashes.get(key, value) != value for key, value in split.hashes.items()):
        raise Problem(f"The split {split.name} here is not the one that {run.name} ran on: their hashes differ.")
    return split


def steps_after_calls(events: list[Json]) -> Iterator[tuple[Json, int]]:
    """Each tool call that was answered, and the number of steps taken when it was."""
    waiting, steps = {}, 0
    for event in events:
        if event.get("kind") == "tool_use":
            waiting[event["id"]] = event
        elif event.get("kind") == "tool_result" and event["tool_use_id"] in waiting:
            total = result_status(event).get("steps_taken_total")
            steps = max(steps, total) if type(total) is int else steps
            yield waiting.pop(event["tool_use_id"]), steps


def executed(run: Run, index: int) -> list[tuple[int, str | None]]:
    """Each action that the env carried out, with the id of its call: from our own poses, or else from the log."""
    if run.manifest and (poses := run.poses(index)):
        return [(pose["action"], pose.get("call")) for pose in poses[1:]]
    events = run.events(index)
    answered = list(steps_after_calls(events))
    known = {call["id"] for call, _ in answered}
    total = int(scoring.metric(run.records[index], "steps_taken") or 0) if index in run.records else 0
    # The call that ends an episode may have run and got no result.
    unanswered = [(event, total) for event in events if event.get("kind") == "tool_use" and event["id"] not in known]
    done: list[tuple[int, str | None]] = []
    for call, steps in answered + unanswered:
        name, given, count = short_name(call.get("name")), call.get("input"), max(0, steps - len(done))
        if name == "goto" and count:
            raise Problem("its moves went through a waypoint model, and cannot be replayed")
        asked = given.get("actions") if name == "step" and isinstance(given, dict) else None
        actions = [RIGHT] * min(count, 24) if name == "look_around" else asked if isinstance(asked, list) else []
        done += [(action, call["id"]) for action in actions[:count] if action in ACTIONS]
    return done


def verify(run: Run, split_name: str | None = None) -> Iterator[tuple[int, str | None]]:
    """Each scored episode, and what is wrong with it, if anything. Another program's run gets its poses and map."""
    if run.broken or not run.scored:
        raise Problem(f"Run {run.name} has no scores to check. {run.broken or ''}".strip())
    split = split_of(run, split_name)
    if outside := [record["index"] for record in run.scored if not 0 <= record["index"] < len(split.episodes)]:
        raise Problem(f"Episode {outside[0]} of {run.name} is outside the split {split.name}.")
    records = sorted(run.scored, key=lambda record: split.episodes[record["index"]].scene_id)
    require_ready(split, [record["index"] for record in records], writes=False)
    for index in sorted(set(run.started) - {record["index"] for record in records}) if run.manifest else []:
        if not run.live and (closing_record(run.folder.log(index)) or {}).get("metrics"):
            yield index, "its log has a score, and the summary has none"
    with HostProcess(split, settings().habitat_python, _SMALL_FRAMES, records[0]["index"]) as host:
        for record in records:
            try:
                _check(run, record, host.client)
                yield record["index"], None
            except Problem as problem:
                yield record["index"], str(problem)


def wrong_totals(run: Run) -> list[str]:
    """vlnmon never reads a stored aggregate, but a script may."""
    summary = run.summary or {}
    stored = summary["aggregate"] if isinstance(summary.get("aggregate"), dict) else {}
    return [key for key, value in scoring.aggregate(summary.get("episodes", [])).items() if stored.get(key) != value]


def _check(run: Run, record: Json, host: HostClient) -> None:
    index, budget = record["index"], int(scoring.number(run.config.get("step_budget")) or STEP_BUDGET)
    placed, moves = host.place(index, _SMALL_FRAMES, budget), executed(run, index)
    if str(record.get("episode_id", placed.episode.episode_id)) != placed.episode.episode_id:
        raise Problem(f"its id is {record['episode_id']}, and the split has {placed.episode.episode_id} there")
    poses = placed.act([action for action, _ in moves], frame=False)["poses"]
    metrics = placed.evaluate()["metrics"]
    pairs = {
        key: (scoring.metric(record, key), scoring.number(metrics[key]))
        for key in metrics
        if run.manifest or key in record["metrics"]
    }
    if wrong := [f"{key} is recorded as {a}, and replays as {b}" for key, (a, b) in pairs.items() if not _same(a, b)]:
        raise Problem("; ".join(wrong))
    if not run.manifest:
        calls = [{"call": call} for _, call in moves]
        tracks.save_replayed(run.side, placed, [placed.start, *map(dict.__or__, poses, calls)])


def _same(a: float | None, b: float | None) -> bool:
    return a == b if a is None or b is None else math.isclose(a, b, abs_tol=TOLERANCE)
