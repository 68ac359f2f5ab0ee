"""Which run and episode the page shows. The URL is the only record: `/?source=S&run=R&episode=I`."""

import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import streamlit as st

from bridges.errors import NotFound
from vlnmon.store import Listed, RunFolder, StoredRun, is_live, list_all, root, run_folder, stored_run

NEWEST_PROBED = 10
OF_ONE_RUN = ("cause", "search", "over")
"""The filters and what is laid over the map, which stay behind when another run is shown."""


def listed() -> list[Listed]:
    """One listing serves all the viewers of one half second."""
    return _listed(int(time.monotonic() * 2))


@lru_cache(maxsize=1)
def _listed(_: int) -> list[Listed]:
    return list_all()


def chosen_run(listed: list[Listed]) -> StoredRun | None:
    """With no run in the URL, a live one, else the newest; None when there are no runs."""
    source = st.query_params.get("source")
    name = st.query_params.get("run")
    if name is not None:
        sources = [each.source for each in listed if each.folder.name == name]
        return stored_run(run_folder(source or next(iter(sources), "claude-sdk"), name))
    if source is not None:
        root(source)
        if not (listed := [each for each in listed if each.source == source]):
            raise NotFound(f"There are no {source} runs.")
    live = [each.folder for each in listed[:NEWEST_PROBED] if is_live(each.folder)]
    # By name, since two live runs take turns at being the newest.
    return stored_run(max(live, key=lambda folder: folder.name, default=listed[0].folder)) if listed else None


def chosen_episode(run: StoredRun) -> int | None:
    """The pinned one, else the one being played, else the last that was; None for a run with no episodes."""
    if not pinned():
        return run.followed
    asked = st.query_params["episode"]
    if asked not in map(str, run.result.by_index):
        raise NotFound(f"Run {run.name} has no episode {asked[:40]!r}.")
    return int(asked)


def pinned() -> bool:
    return "episode" in st.query_params


def chosen_step() -> int | None:
    asked = st.query_params.get("step", "")
    return int(asked) if asked.isdecimal() and len(asked) < 9 else None


def show(folder: RunFolder, episode: int | None = None, step: int | None = None) -> None:
    """With no episode, follow the active one."""
    if any(st.query_params.get(key, value) != value for key, value in _address(folder).items()):
        _forget(*OF_ONE_RUN)
    _write(**_address(folder), episode=episode, step=step)


def show_latest() -> None:
    _listed.cache_clear()
    _forget("source", "run", "episode", "step", *OF_ONE_RUN)


def chooser(label: str, names: Iterable[str], shown: str, on_pick: Callable[[str], None], **looks: Any) -> None:
    """A new widget whenever the URL names another, so that the two never disagree."""
    key, choices = f"{label}:{shown}", list(dict.fromkeys(names))
    st.selectbox(
        label, choices, choices.index(shown), key=key, on_change=lambda: on_pick(st.session_state[key]), **looks
    )


def in_url(folder: RunFolder, name: str, now: object) -> dict[str, Any]:
    """The arguments of a widget that belongs to this run. It follows the URL's value, `now`, and writes to it."""
    key = f"{name}:{folder.address}"
    followed = st.session_state.setdefault("followed", {})
    if key not in st.session_state or followed.get(key) != now:
        st.session_state[key] = followed[key] = now
    return {"key": key, "on_change": lambda: _write(**_address(folder), **{name: st.session_state[key] or None})}


def _address(folder: RunFolder) -> dict[str, str | None]:
    return {"source": folder.source, "run": folder.name}


def _write(**query: Any) -> None:
    _forget(*(key for key, value in query.items() if value is None))
    st.query_params.update({key: value for key, value in query.items() if value is not None})


def _forget(*keys: str) -> None:
    for key in keys:
        st.query_params.pop(key, None)
