"""A run that plays a lab's code again, with each model call answered from an earlier run's log."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from bridges.errors import Problem
from bridges.guest.base_urls import BASE_URLS
from vlnmon.formats import SECRET, Json, learn_secrets, without_secrets
from vlnmon.model import Method, RunSettings, format_episodes, parse_episodes
from vlnmon.parts.lab_file import FILE, read_lab, write_lab
from vlnmon.runs.request import Local, local_request
from vlnmon.settings import settings
from vlnmon.store import StoredRun

NOWHERE = "http://replay.invalid"


def replay_request(run: StoredRun, given: Json, has_episodes: bool) -> tuple[RunSettings, Local]:
    """By default of all its scored episodes. It costs nothing, so it has no caps."""
    if run.origin.replay_of:
        raise Problem(f"{run.name} is a replay itself. Replay {run.origin.replay_of}.")
    entry = run.origin.method.harness
    if not (run.origin.ours and entry and entry.gateway and run.result.scores):
        raise Problem(
            f"{run.name} has nothing to replay: only a lab's own agent has, once scored, with the gateway on."
        )
    given = {key: value for key, value in given.items() if key not in ("max_episode_cost", "max_run_cost")}
    given |= {} if has_episodes else {"episodes": format_episodes(run.result.scores)}
    spec, local = local_request(**given)
    if not local.episode_ids and (lacking := set(parse_episodes(spec.episodes, 10**6)) - run.result.scores.keys()):
        raise Problem(f"{run.name} has no score of episode {format_episodes(lacking)}, so that cannot be replayed.")
    return spec, replace(local, replay_of=run.folder.path, variables=_with_no_key(run.origin.method))


def _with_no_key(method: Method) -> dict[str, str]:
    """Each key that there is, or that the code asks for, is a placeholder, and no base URL leads anywhere."""
    learn_secrets()
    scripts = b"".join(path.read_bytes() for path in map(Path, method.files) if path.is_file() and path.suffix == ".py")
    asked_for = (name.decode() for name in re.findall(rb"""["']([A-Z0-9_]*API_KEY[A-Z0-9_]*)["']""", scripts))
    secret = (
        name for name, value in os.environ.items() if re.search("KEY|AUTH", name) and without_secrets(value) != value
    )
    keys = [*(base.keys[0] for base in BASE_URLS.values()), *asked_for, *secret]
    nowhere = {name: re.sub("https://[^/]+", NOWHERE, base.default) for name, base in BASE_URLS.items()}
    return dict.fromkeys(keys, SECRET) | nowhere


def code_that_came_with(run: StoredRun) -> list[Path]:
    """Of an imported run: what its replay would run."""
    return sorted(path for path in _copy_of(run).rglob("*") if path.is_file())


@contextlib.contextmanager
def in_a_copy_of_its_code(run: StoredRun) -> Iterator[None]:
    """The working folder is that copy meanwhile. What else the run read is taken from the real one, if it is there."""
    here = {"VLNMON_OUTPUTS": str(settings().outputs), "VLNMON_DATA": str(settings().data)}
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, here):
        shutil.copytree(_copy_of(run), scratch, dirs_exist_ok=True)
        for name in map(Path, [*run.origin.method.files, *run.origin.files.read]):
            if name.is_file() and not (name.is_absolute() or ".." in name.parts or (scratch / name).exists()):
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / name).symlink_to(name.absolute())
        with contextlib.chdir(scratch):
            _use_our_python_for_a_missing_one()
            yield


def _use_our_python_for_a_missing_one() -> None:
    lab = read_lab()
    gone = (name for name, each in lab.harnesses.items() if not Path(each.interpreter or "").expanduser().exists())
    changed = {name: lab.harnesses[name].model_copy(update={"interpreter": None}) for name in gone}
    write_lab(FILE, lab.model_copy(update={"harnesses": lab.harnesses | changed}))


def _copy_of(run: StoredRun) -> Path:
    """An anonymous bundle may have changed the entries, and so their hash."""
    copies = [run.folder.code(run.origin.method), *run.folder.labs_files.glob("*/")]
    if not (found := next(filter(Path.is_dir, copies), None)):
        raise Problem(f"{run.name} came without its code, so it cannot be replayed.")
    return found
