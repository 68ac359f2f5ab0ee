"""A result as VLN-CE's predictions: by episode id, the start and each step of every scored episode."""

from collections.abc import Iterator

from bridges.errors import Problem
from vlnmon.analysis.moves import cut_poses
from vlnmon.formats.predictions import write_predictions
from vlnmon.model import Result, format_episodes
from vlnmon.store import Trace


def predictions(result: Result) -> Iterator[str]:
    """It is refused, if at all, before its first piece."""
    scored = {index: result.by_index[index] for index in result.scores}
    for index, played in scored.items():
        if damage := cut_poses(played):
            raise Problem(f"{damage}, so the path of episode {index} is not whole.")
    if lacking := [index for index, played in scored.items() if not Trace.of(played).pose_file.exists()]:
        raise Problem(f"Episodes {format_episodes(lacking)} have no poses. `vlnmon verify {result.name}` records them.")
    if nameless := [index for index, record in result.scores.items() if record.episode_id is None]:
        raise Problem(f"Episodes {format_episodes(nameless)} have no episode id, by which predictions are filed.")
    ids = (str(record.episode_id) for record in result.scores.values())
    return write_predictions(zip(ids, (Trace.of(played).poses() for played in scored.values()), strict=True))
