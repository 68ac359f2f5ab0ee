"""A run, a person or a study as one kind of thing: scored walks, and what they were walks of."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from vlnmon.artifacts import scoring
from vlnmon.artifacts.events import read_log
from vlnmon.artifacts.files import Json, Stamp, stamp
from vlnmon.artifacts.layout import RunFolder
from vlnmon.artifacts.liveness import is_live
from vlnmon.artifacts.run import Run, Spend
from vlnmon.human.records import Records
from vlnmon.human.results import first_attempts
from vlnmon.human.results import walks as study_walks
from vlnmon.human.study import Study
from vlnmon.runs.remarks import other_models, remarks
from vlnmon.runs.standard import kept_protocol

_COMPARED = (
    *("max_turns", "tier", "rgb_resolution", "step_budget", "episode_timeout", "extra", "auto_observe"),
    *("cost_limit", "image_window", "skill"),
)


class Score(NamedTuple):
    episode: int
    episode_id: str | None
    metrics: dict[str, float | None]
    seconds: float | None
    run: RunFolder | None
    """Where its log is, for an agent's."""

    @property
    def passed(self) -> bool:
        return (self.metrics["success"] or 0) > 0.5


@dataclass(frozen=True)
class Results:
    name: str
    kind: str
    """One of agent, baseline, person and study."""
    world: str | None
    split: str | None
    hashes: Json
    settings: Json = field(default_factory=dict)
    scores: list[Score] = field(default_factory=list)
    """A study may have several of one episode, the earliest first."""
    asked: list[int] = field(default_factory=list)
    broken: int = 0
    """Episodes that were begun and have no score."""
    spend: Spend = Spend(0, 0, 0)
    standard: bool = False
    notes: tuple[str, ...] = ()
    other_models: tuple[str, ...] = ()
    """Those that answered in place of the one asked for."""

    @property
    def by_episode(self) -> dict[int, Score]:
        return {score.episode: score for score in reversed(self.scores)}


def of_run(folder: RunFolder) -> Results:
    return _of_run(folder, stamp(folder.summary), stamp(folder.path), is_live(folder))


@lru_cache(maxsize=256)
def _of_run(folder: RunFolder, *_: Stamp | bool | None) -> Results:
    run = Run(folder)
    begun = {*run.started, *run.records} - set(run.active)
    notes = [f"{run.name} is broken: {run.broken}"] * bool(run.broken)
    if retried := sum(record.get("attempt", 1) != 1 for record in run.scored):
        notes.append(f"{run.name}: {retried} of its episodes were played more than once; the last attempt counts.")
    if run.manifest and 0 < len(run.scored) < len(run.indices):
        notes.append(f"{run.name} is unfinished. It plays scene by scene, so its episodes so far are no fair sample.")
    notes += [f"{run.name}: {remark}" for remark in remarks(run)]
    dataset = run.config.get("dataset")
    return Results(
        name=run.name,
        kind="baseline" if folder.source == "baseline" else "agent",
        world="habitat" if dataset == "R2R-CE" else str(dataset) if dataset else None,
        split=str(run.config["split"]) if run.config.get("split") else None,
        hashes=run.hashes,
        settings=_settings(run),
        scores=_scores(run.scored, folder),
        asked=run.indices,
        broken=len(begun) - len(run.scored),
        spend=run.spend,
        standard=kept_protocol(run),
        notes=tuple(notes),
        other_models=tuple(sorted({name for names in other_models(run).values() for name in names})),
    )


def _settings(run: Run) -> Json:
    config, bare = run.config, run.config.get("bare")
    answered = sorted({str(model) for record in run.scored if (model := record["agent"].get("model"))})
    return {
        "harness": run.folder.source or (run.summary or {}).get("harness"),
        "model": config.get("model") or ", ".join(answered) or None,
        "condition": "waypoint" if config.get("wp_server") else "bare" if bare else "nav" if config else None,
        "briefing": str(run.hashes.get("briefing") or _briefing_hash(run))[:12] or None,
        "max_episode_cost": run.settings.get("max_episode_cost"),
        **{key: config.get(key) or None for key in _COMPARED},
    }


def _briefing_hash(run: Run) -> str:
    """For a run that recorded none: that of its first system prompt, less the instruction."""
    head = {
        k: v for index in run.started[:1] for e in read_log(run.folder.log(index), 0, 2).events for k, v in e.items()
    }
    prompt = str(head.get("system_prompt") or "").replace(str(head.get("instruction")), "")
    return hashlib.sha256(prompt.encode(errors="replace")).hexdigest() if prompt else ""


def of_person(records: Records) -> Results:
    summary, first, begun = records.summary, records.first(), {*records.latest, *records.unfinished()}
    name = records.name
    old = f"{name} was recorded by another program, which kept only the last try at each episode."
    return Results(
        name=name,
        kind="person",
        world=summary.get("world"),
        split=records.split,
        hashes=summary.get("hashes") or {},
        settings=_person_settings(first.values()),
        scores=_scores(first.values(), None),
        asked=sorted({*range(int(scoring.number(summary.get("split_size")) or 0)), *begun, *first}),
        broken=len(begun - first.keys()),
        notes=(old,) * any("attempt" not in record for record in first.values()),
    )


def of_study(study: Study) -> Results:
    walks = sorted((r for own in first_attempts(study).values() for r in own.values()), key=lambda r: r["tested_at"])
    return Results(
        name=f"study/{study.name}",
        kind="study",
        world=study.world,
        split=study.split,
        hashes=study.hashes,
        settings=_person_settings(walks),
        scores=_scores(walks, None),
        asked=sorted(index for indices in study.assigned.values() for index in indices),
        broken=sum(row["end_reason"] == "unfinished" for row in study_walks(study)),
    )


def _person_settings(records: Iterable[Json]) -> Json:
    sizes = sorted({size for record in records if isinstance(size := record.get("rgb_resolution"), int)})
    return {"condition": "bare", "rgb_resolution": sizes[0] if len(sizes) == 1 else sizes or None}


def _scores(records: Iterable[Json], run: RunFolder | None) -> list[Score]:
    return [
        Score(
            record["index"],
            None if record.get("episode_id") is None else str(record["episode_id"]),
            {key: scoring.metric(record, key) for key in scoring.HEADLINE},
            scoring.number(record.get("wall_sec")),
            run,
        )
        for record in records
        if scoring.metric(record, "success") is not None
    ]
