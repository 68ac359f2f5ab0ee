"""Each episode's scores with no path, as StreamVLN, ETPNav, Open-Nav, NaVILA and NaVid write them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from bridges.errors import Problem
from bridges.splits import Split
from bridges.tasks.task import PERCENT
from vlnmon.formats import Json, loose, read_text
from vlnmon.formats.json_files import require_readable
from vlnmon.formats.users_files import as_id
from vlnmon.model import Metrics, Record

_OURS = {"os": "oracle_success", "ne": "distance_to_goal", "steps": "steps_taken"}


def files_of_scores(path: Path) -> list[Path]:
    """NaVid writes a file for each episode, and ETPNav one for each process. Empty for anything else."""
    if path.is_dir():
        return sorted([*path.glob("stats_*.json"), *path.glob("log/stats_*.json")])
    with path.open("rb") as file:
        head = file.read(1 << 16)
    is_json = path.suffix.lower() in (".json", ".jsonl")
    return [path] if is_json and b'"success"' in head and not re.search(rb'"(position|path)"', head) else []


def read_scores(files: list[Path], split: Split) -> tuple[list[Record], int]:
    """Those of the split's episodes, and how many others there are."""
    if len({re.sub(r"_r\d+_w\d+$", "", file.stem) for file in files if file.name.startswith("stats_ep")}) > 1:
        raise Problem(f"{files[0].parent} has the scores of several checkpoints or splits. Import one of its files.")
    by_id: dict[str, Json] = {}
    for file in files:
        for given, scores in _entries(file):
            if by_id.setdefault(as_id(given), scores) != scores:
                raise Problem(f"{file} has the episode id {as_id(given)} twice, with other scores.")
    records = []
    for episode in (each for each in split.episodes if each.episode_id in by_id):
        given = {_OURS.get(key, key): value for key, value in by_id[episode.episode_id].items()}
        where = f"The scores of the episode id {episode.episode_id}"
        if PurePath(str(given.get("scene_id", episode.scene_id))).stem != PurePath(episode.scene_id).stem:
            raise Problem(f"{where} are of another scene than in {split.name}, so they are of another split.")
        metrics = Metrics.of({each.name: given[each.name] for each in split.task.measures if each.name in given})
        rates = (metrics[each.name] or 0 for each in split.task.measures if each.unit == PERCENT)
        has_text = any(isinstance(given[name], str) for name in metrics)
        if has_text or metrics.success not in (0, 1) or not all(0 <= rate <= 1 for rate in rates):
            raise Problem(f"{where} must be numbers: a success of 0 or 1, and rates from 0 to 1.")
        records.append(Record.of(episode, metrics))
    return records, len(by_id) - len(records)


def _entries(file: Path) -> Iterator[tuple[object, Json]]:
    """One object or several, each an episode's or by episode id. Those of means have no id, and are passed over."""
    require_readable(file.name, file.stat().st_size)
    text, at = read_text(file, "file of scores").strip(), 0
    while at < len(text):
        try:
            found, at = json.JSONDecoder().raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            raise Problem(f"{file} is not JSON: {error}.") from error
        while text[at : at + 1].isspace():
            at += 1
        for each in map(loose.fields, found if isinstance(found, list) else [found]):
            if "success" in each and (given := each.get("episode_id", each.get("id"))) is not None:
                yield given, each
            yield from ((key, own) for key, own in each.items() if "success" in loose.fields(own))
