"""The settings that repeat an earlier run, ours or AgentCanvas's."""

from pathlib import Path

from bridges.errors import Problem
from vlnmon.formats import Json
from vlnmon.formats.secrets import SECRET
from vlnmon.lab.parts import name_of
from vlnmon.model import format_episodes
from vlnmon.store import StoredRun, find_run

_OF_THAT_RUN_ALONE = {"name", "detach", "standard"}
_OURS_FOR = {"cost_limit": "max_episode_cost"}


def settings_from(name: str | Path, given: Json) -> tuple[Json, list[str]]:
    """With those that are `given` in place of its own, and what of it cannot be repeated."""
    run = StoredRun(find_run(name))
    if run.damage:
        raise Problem(f"{run.name} cannot be repeated: {run.damage}")
    origin = run.origin
    if not origin.by_a_harness:
        raise Problem(f"{run.name} is {origin.kind}, and has no settings to repeat.")
    settings = origin.settings.model_dump(exclude_unset=True, exclude=_OF_THAT_RUN_ALONE)
    settings.setdefault("episodes", format_episodes(run.result.by_index))
    if origin.split_file:
        settings.update(split=origin.split_file)
    if (own := origin.method.harness) and own.python and name_of(own.python) == origin.settings.harness:
        settings.update(harness=own.python)
    cautions = [] if origin.own else _of_another_program(run, settings)
    given = {key: value for key, value in given.items() if value is not None}
    if "episode_ids" in given:
        del settings["episodes"]
    if "body" in given:
        settings.pop("rgb_resolution", None)
    settings.update(earlier_bodies=[origin.body])
    settings |= given | {"extra": settings.get("extra", {}) | given.get("extra", {})}
    if SECRET in str(settings["extra"]):
        raise Problem("A password is never stored. Give its address again, with --extra.")
    return settings, cautions


def _of_another_program(run: StoredRun, settings: Json) -> list[str]:
    """Adds the briefing from its log."""
    others = {key: value for key, value in run.origin.other_settings.items() if value}
    settings |= {ours: others.pop(theirs) for theirs, ours in _OURS_FOR.items() if theirs in others}
    cautions = [f"The tools' descriptions are vlnmon's, and not those that {run.name} had."]
    if run.logged_briefing:
        settings.update(briefing=run.logged_briefing)
        others.pop("skill", None)  # its text is in the briefing
    else:
        cautions.append(f"The logs of {run.name} do not hold its briefing, so the built-in one is used: it is another.")
    return cautions + [f"{run.name} had {key} {value}, which vlnmon does not." for key, value in others.items()]
