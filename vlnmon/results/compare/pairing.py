"""Two results, episode by episode. Imported predictions pair by episode id, also with a run on another split."""

from dataclasses import replace
from pathlib import PurePath

from bridges.body import is_same_start
from bridges.errors import Problem
from bridges.splits import RULER_HASHES
from vlnmon.model import GEOMETRY, Played, Result, format_episodes
from vlnmon.model.matching import mismatch, require_alike
from vlnmon.results.episodes.facts import start_of


def paired_up(a: Result, b: Result) -> tuple[Result, Result]:
    """The two, with an episode under the same index in both."""
    if mismatch(a, b) and not (a.reported or b.reported):
        if b.origin.kind == "predictions":
            b = _on_the_episodes_of(a, b)
        elif a.origin.kind == "predictions":
            a = _on_the_episodes_of(b, a)
    require_alike(a, b)
    return a, b


def _on_the_episodes_of(other: Result, paths: Result) -> Result:
    theirs = {str(each.score.episode_id): each for each in other.played[::-1] if each.score}
    pairs = [
        (each, theirs[key]) for each in paths.played if each.score and (key := str(each.score.episode_id)) in theirs
    ]
    if not pairs:
        raise Problem(f"{paths.name} and {other.name} share no episode id.")
    if unlike := [played.index for own, played in pairs if not _is_one_episode(own, played)]:
        raise Problem(
            f"Episode {format_episodes(unlike[:10])} of {other.name} has the id of one of {paths.name}, and another "
            "scene or start. They are of two splits that share ids, and cannot be paired."
        )
    ruler = {name: other.origin.hashes.get(name) for name in (*RULER_HASHES, GEOMETRY)}
    settings = paths.origin.settings.model_copy(update={"split": other.origin.split})
    return replace(
        paths,
        origin=replace(paths.origin, settings=settings, hashes=paths.origin.hashes | ruler),
        played=[own for own, _ in pairs],
        places={own.index: played.index for own, played in pairs},
    )


def _is_one_episode(a: Played, b: Played) -> bool:
    """As far as their files tell."""
    scenes = {PurePath(str(each.record.scene_id)).name for each in (a, b) if each.record and each.record.scene_id}
    ours, theirs = start_of(a), start_of(b)
    return len(scenes) < 2 and (ours is None or theirs is None or is_same_start(ours, theirs))
