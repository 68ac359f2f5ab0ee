"""Another method's episodes become a run. The env scores its paths; scores that come with none stand as reported."""

from dataclasses import replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from bridges.body import Body
from bridges.episodes import Episode
from bridges.errors import Problem
from bridges.host.client import HostClient
from bridges.splits import Split
from bridges.tools.conditions import Terms
from vlnmon.foreign.predictions import PathPoint, places_along, read_predictions, starts_as
from vlnmon.foreign.scores import read_scores
from vlnmon.formats import append_line, write_event
from vlnmon.formats.manifest import write_imports_manifest
from vlnmon.formats.summaries import write_imports_summary
from vlnmon.hosts import UNSEEN_FRAMES, env_host
from vlnmon.imports.staging import Imported, staged
from vlnmon.installed import find_split
from vlnmon.model import IMPORTED, Ending, Metrics, Origin, Record, RunSettings, format_episodes
from vlnmon.model.events import Closing, Notice, Opening
from vlnmon.parts.by_name import body_for
from vlnmon.runs.checks import require_ready, world_versions
from vlnmon.runs.provenance import ruler_hashes
from vlnmon.store import RunFolder, Trace, check_name, root


def import_predictions(path: Path, split_name: str | Path | None, name: str) -> Imported:
    if split_name is None:
        raise Problem("Predictions do not say which split they are of. Give it with --split.")
    split = find_split(split_name)
    if not split.task.has_routes:
        raise Problem(f"Predictions are of routes, and {split.name} is a split of {split.task.title}.")
    paths = read_predictions(path, split.episodes)
    episodes = [episode for episode in split.episodes if episode.episode_id in paths]
    if not episodes:
        raise Problem(f"{split.name} has none of the episode ids of {path}, such as {next(iter(paths))[:40]}.")
    if wrong := [each for each in episodes if not starts_as(each, paths[each.episode_id][0])]:
        raise Problem(
            f"{len(wrong)} of {len(episodes)} paths of {path} do not start where, or facing as, their episodes in "
            f"{split.name} do; the first has the id {wrong[0].episode_id}. They are of another split with the same ids."
        )
    require_ready(split, [episode.index for episode in episodes])
    origin = _origin(name, split, episodes, isinstance(split_name, Path), world_versions(split))
    with staged() as stage:
        (folder := RunFolder(stage.place(root(IMPORTED) / check_name(name, "import")))).path.mkdir()
        write_imports_manifest(folder.manifest, origin)
        folder.import_mark.touch()
        by_scene = sorted(episodes, key=lambda episode: episode.scene_id)
        with env_host(split, Terms(UNSEEN_FRAMES, body=origin.body), [by_scene[0].index]) as host:
            records = [_scored(host.client, origin.body, folder, each, paths[each.episode_id]) for each in by_scene]
        write_imports_summary(folder.summary, name, records)
    counts = {
        f"{len(paths) - len(episodes)} paths are of no episode of {split.name}, and are left out.": len(paths),
        f"{len(split.episodes) - len(episodes)} episodes of {split.name} have no path.": len(split.episodes),
    }
    return Imported([f"{IMPORTED}/{name}"], [note for note, count in counts.items() if count > len(episodes)])


def import_scores(path: Path, files: list[Path], split_name: str | Path | None, name: str) -> Imported:
    if split_name is None:
        raise Problem("These scores do not say which split they are of. Give it with --split.")
    (split := find_split(split_name)).require_unique_ids("the episodes of these scores")
    records, others = read_scores(files, split)
    if not records:
        raise Problem(f"{path} has no scores of an episode of {split.name}.")
    episodes = [split.episodes[record.index] for record in records]
    origin = _origin(name, split, episodes, isinstance(split_name, Path), {})
    with staged() as stage:
        (folder := RunFolder(stage.place(root(IMPORTED) / check_name(name, "import")))).path.mkdir()
        write_imports_manifest(folder.manifest, replace(origin, citation=f"the scores in {path.name}"))
        write_imports_summary(folder.summary, name, records)
        folder.import_mark.touch()
    notes = [f"{others} scores are of no episode of {split.name}, and are left out."] if others else []
    return Imported([f"{IMPORTED}/{name}"], notes)


def _origin(name: str, split: Split, episodes: list[Episode], by_path: bool, versions: dict[str, str]) -> Origin:
    indices = [episode.index for episode in episodes]
    return Origin(
        kind="predictions",
        settings=RunSettings(harness="predictions", model=name, split=split.name, episodes=format_episodes(indices)),
        world=split.world,
        hashes=ruler_hashes(split, indices),
        episodes=indices,
        created_at=datetime.now().astimezone().isoformat(timespec="seconds"),
        versions={"vlnmon": version("vlnmon")} | versions,
        split_file=str(split.path) if by_path else None,
        body=body_for(split, None),
        task=split.task,
    )


def _scored(host: HostClient, body: Body, folder: RunFolder, episode: Episode, points: list[PathPoint]) -> Record:
    placed = host.place(episode.index, Terms(UNSEEN_FRAMES, body=body))
    stops = points[-1].stop
    poses, flags = placed.host.follow(places_along(episode, points), stops)
    verdict = placed.host.evaluate()
    record = Record.of(
        episode,
        Metrics.of(verdict.metrics),
        ending=Ending.STOP.value if stops else None,
        steps=verdict.steps,
        called_stop=stops,
        flags=[*placed.flags, *flags],
    )
    Trace(folder, episode.index).save_replayed(placed, poses)
    told = Notice(f"An imported path of {len(points)} points. It came with no log and no frames.")
    with folder.log(episode.index).open("xb") as log:
        for event in (Opening.of(episode, 1), told, Closing(record.metrics, record)):
            append_line(log, write_event(event))
    return record
