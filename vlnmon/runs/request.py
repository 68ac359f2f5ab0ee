"""What the command and Python may ask for beyond a run's settings: files and code, which no link may name."""

import inspect
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bridges.body import Body
from bridges.errors import Problem
from bridges.splits import SUFFIXES, stem_of
from vlnmon.formats.users_files import read_episode_ids, read_instructions
from vlnmon.lab.notebook import is_from_a_cell, written_out
from vlnmon.lab.strays import GUEST_MARK
from vlnmon.model import RunSettings, first_fault
from vlnmon.model.method import is_target
from vlnmon.parts.by_name import name_of
from vlnmon.runs.briefing import read_briefing


@dataclass(frozen=True)
class Local:
    briefing_file: Path | None = None
    split_file: Path | None = None
    agent: str | None = None
    """`file.py:name`, in place of a harness's name."""
    ray: str | None = None
    """The address of the cluster that plays it, or `local` for a private one."""
    episode_ids: tuple[str, ...] = ()
    earlier_bodies: tuple[Body, ...] = ()
    """Those of the runs that this one goes on from."""
    replay_of: Path | None = None
    """The folder of the run from whose logs each model call is answered."""
    variables: dict[str, str] = field(default_factory=dict)
    """For the lab's code, in place of ours."""
    terminal: tuple[int, ...] = ()
    """To debug: descriptors of the command's own input and outputs, for the lab's code."""
    subset: str | None = None
    """How its episodes were picked from another run's."""


NAMES_ONLY = Local()


class WrongSetting(Problem):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"The setting {name}: {cause}.")
        self.name = name
        self.cause = cause


def split_or_path(given: str | Path | None) -> str | Path | None:
    return Path(given) if str(given).endswith(SUFFIXES) and given else given


def local_request(
    ray: str | None = None,
    episode_ids: str | Path | Iterable[object] | None = None,
    earlier_bodies: Iterable[Body] = (),
    **given: Any,
) -> tuple[RunSettings, Local]:
    """A setting that is None is left out. `briefing` is a text or a Path, and `instructions` a dict or a path."""
    if GUEST_MARK in os.environ:
        raise Problem('An agent\'s file starts a run as it is imported. Put that under `if __name__ == "__main__":`.')
    given = {key: value for key, value in given.items() if value is not None}
    if callable(given.get("harness")):
        given.update(harness=_target_of(given["harness"]))
    split_file = split if isinstance(split := split_or_path(given.get("split")), Path) else None
    briefing_file = briefing if isinstance(briefing := given.get("briefing"), Path) else None
    agent = harness if is_target(harness := str(given.get("harness"))) else None
    if harness.endswith(".py"):
        raise WrongSetting("harness", f"Name the function or the class too, as in {harness}:play")
    if split_file:
        given.update(split=stem_of(split_file))
    if briefing_file:
        given.update(briefing=read_briefing(briefing_file))
    if isinstance(instructions := given.get("instructions"), str | Path):
        given.update(instructions=read_instructions(Path(instructions)))
    if episode_ids is not None and "episodes" in given:
        raise Problem("Give the episodes by index or by id, and not both.")
    ids = read_episode_ids(Path(episode_ids)) if isinstance(episode_ids, str | Path) else episode_ids or ()
    if agent:
        given.update(harness=name_of(agent))
    if not isinstance(episodes := given.get("episodes", ""), str):
        given.update(episodes=",".join(map(str, episodes if isinstance(episodes, Iterable) else [episodes])))
    try:
        spec = RunSettings.model_validate(given)
    except ValidationError as error:
        where, cause = first_fault(error)
        raise WrongSetting(where.partition(" > ")[0], cause) from error
    return spec, Local(briefing_file, split_file, agent, ray, tuple(map(str, ids)), tuple(earlier_bodies))


def _target_of(agent: Any) -> str:
    if is_from_a_cell(agent):
        return written_out(agent)
    file = Path(getattr(inspect.getmodule(agent), "__file__", None) or "")
    name = getattr(agent, "__qualname__", "")
    if not (file.is_file() and name.isidentifier()):
        raise Problem(
            "An agent runs in a process of its own, so it must be a function or a class at the top of a file."
        )
    return f"{agent.__module__ if '.' in agent.__module__ else os.path.relpath(file)}:{name}"
