"""What the Monitor page's components fetch. Scripts should read `textlog`, whose shape is fixed.

A page polls the feed alone. Its two stamps say when the walk, or the run's standing, is worth asking for again.
"""

import contextlib
import threading
from pathlib import Path
from typing import Annotated

from cachetools import TTLCache, cached
from fastapi import APIRouter, Query, Response

from bridges.errors import NotFound, Problem
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tasks.task import Task
from vlnmon.api.reading import Folder, Index
from vlnmon.api.replies import StrictJson
from vlnmon.foreign import paired, stands_alone
from vlnmon.formats import by_file, dumps, read_event, read_lines, read_manifest, read_task, stamp
from vlnmon.results.episodes.notes import Notes
from vlnmon.results.log.entries import entries, gaps
from vlnmon.results.player.overlays import laid_over
from vlnmon.results.player.walk import walk_for_player
from vlnmon.results.progress import by_badge, heading_html, totals_html
from vlnmon.store import RunFolder, Trace, stored_run

router = APIRouter()

Cursor = Annotated[str, Query(pattern=r"^[0-9.]*:[0-9]{1,12}:[0-9]{1,12}$")]
"""The log's identity, then how many of its lines, and how many events, the reader has."""
SHARED_SEC = 1
"""For how long an answer serves all who ask for it, while its files stay as they are."""
STAMPS_SHARED_SEC = 0.1


@router.get("/runs/{run}/episode/{index}/feed")
def feed(folder: Folder, index: Index, cursor: Cursor = ":0:0", limit: Annotated[int, Query(ge=1)] = 10**9) -> Response:
    """The display entries after `cursor`; ask again with the new one. When `identity` changes, they start over."""
    identity, *counts = cursor.split(":")
    start, seen = map(int, counts)
    trace = Trace(folder, index)
    log = read_lines(trace.log, start, start + limit)
    if log.identity != identity and (start or seen):
        start = seen = 0
        log = read_lines(trace.log, 0, limit)
    events = log.lines
    end = min(start + limit, log.next_offset)
    if not all(map(stands_alone, events)):
        whole = read_lines(trace.log)
        seen = seen if whole.identity == log.identity else 0
        log = whole
        events = paired(log.lines, trace.frame_names())[seen:]
        end = log.next_offset
    seen += len(events)
    return StrictJson(
        {
            "entries": [vars(entry) for entry in entries(list(map(read_event, events)), _task(folder.manifest))],
            "identity": log.identity,
            "cursor": f"{log.identity}:{end}:{seen}",
            "gaps": gaps(end - seen, log.unfinished),
            "more": end < log.next_offset,
            **_stamps(folder, index),
        }
    )


@router.get("/runs/{run}/episode/{index}/walk")
def walk(folder: Folder, index: Index, over: Annotated[list[str], Query()] = []) -> Response:  # noqa: B006
    """The episode's map, steps and frames, with the walks of the results in `over` laid on it."""
    return Response(_walk(folder, index, tuple(over), _walks_stamp(folder, index)), media_type=StrictJson.media_type)


@router.get("/runs/{run}/standing")
def standing(folder: Folder) -> Response:
    """The run's state, badges and totals, and the episode that is being played."""
    return Response(_standing(folder, _runs_stamp(folder)), media_type=StrictJson.media_type)


@by_file(256)
def _task(manifest: Path) -> Task:
    """A poll must not cost what reading the whole run does. A damaged manifest is named beside the log."""
    with contextlib.suppress(Problem):
        return read_task(read_manifest(manifest) or {})
    return R2R_CE


@cached(TTLCache(256, STAMPS_SHARED_SEC), lock=threading.Lock())
def _stamps(folder: RunFolder, index: int) -> dict[str, str]:
    return {"walk": _walks_stamp(folder, index), "standing": _runs_stamp(folder)}


def _walks_stamp(folder: RunFolder, index: int) -> str:
    trace = Trace(folder, index)
    return str(hash((stamp(trace.log) or 0, stamp(trace.pose_file) or 0)))


def _runs_stamp(folder: RunFolder) -> str:
    return str(hash(tuple(stamp(path) or 0 for path in (folder.path, folder.summary, folder.progress))))


@cached(TTLCache(32, SHARED_SEC), condition=threading.Condition())
def _walk(folder: RunFolder, index: int, over: tuple[str, ...], as_of: str) -> str:
    result = stored_run(folder).result
    if index not in result.by_index:
        raise NotFound(f"Run {folder.name} has no episode {index}.")
    others, left_out = laid_over(result, index, list(over))
    found = walk_for_player(result.by_index[index], others)
    identity = read_lines(Trace(folder, index).log, 0, 0).identity
    return dumps(vars(found) | {"notes": [*found.notes, *left_out], "stamp": as_of, "log": identity})


@cached(TTLCache(32, SHARED_SEC), condition=threading.Condition())
def _standing(folder: RunFolder, as_of: str) -> str:
    run = stored_run(folder)
    badges = by_badge(run.result.badges)
    parts = [totals_html(run)]
    if run.followed is not None:
        parts.append(heading_html(run, run.followed, Notes.of(folder), pinned=False))
    return dumps({"state": run.state, "followed": run.followed, "badges": badges, "parts": parts, "stamp": as_of})
