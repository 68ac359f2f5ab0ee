"""What the Monitor page's log fetches. Scripts should read `textlog`, whose shape is fixed."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from vlnmon.api.replies import StrictJson
from vlnmon.api.runs import Folder, Index
from vlnmon.artifacts import frames
from vlnmon.artifacts.events import read_log
from vlnmon.artifacts.files import Json
from vlnmon.export.entries import entries, gaps

router = APIRouter()

Cursor = Annotated[str, Query(pattern=r"^[0-9.]*:[0-9]{1,12}:[0-9]{1,12}$")]
"""The log's identity, then how many of its lines, and how many events, the reader has."""


@router.get("/runs/{run}/episode/{index}/feed")
def feed(folder: Folder, index: Index, cursor: Cursor = ":0:0") -> Response:
    """The display entries after `cursor`; ask again with the new one. When `identity` changes, they start over."""
    identity, lines, count = cursor.split(":")
    log, seen = read_log(folder.log(index), int(lines)), int(count)
    events = log.events
    if log.identity != identity or not all(map(_stands_alone, events)):
        log = read_log(folder.log(index)) if int(lines) else log
        seen = seen if log.identity == identity else 0
        events = frames.paired(log.events, frames.frame_names(folder, index))[seen:]
    seen += len(events)
    return StrictJson(
        {
            "entries": [vars(entry) for entry in entries(events)],
            "identity": log.identity,
            "cursor": f"{log.identity}:{log.next_offset}:{seen}",
            "gaps": gaps(log.next_offset - seen, log.unfinished),
        }
    )


def _stands_alone(event: Json) -> bool:
    """Older logs name no frames and may have no ids, so their calls can be paired only from the start."""
    if event.get("kind") == "tool_result":
        return bool(event.get("tool_use_id")) and isinstance(event.get("frames"), list)
    return event.get("kind") != "tool_use" or bool(event.get("id"))
