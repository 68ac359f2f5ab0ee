"""What the Monitor page's log fetches. Scripts should read `textlog`, whose shape is fixed."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from vlnmon.api.reading import Folder, Index
from vlnmon.api.replies import StrictJson
from vlnmon.formats import paired, read_event, read_lines
from vlnmon.formats.pairing import stands_alone
from vlnmon.store import Trace
from vlnmon.views.log import entries, gaps

router = APIRouter()

Cursor = Annotated[str, Query(pattern=r"^[0-9.]*:[0-9]{1,12}:[0-9]{1,12}$")]
"""The log's identity, then how many of its lines, and how many events, the reader has."""


@router.get("/runs/{run}/episode/{index}/feed")
def feed(folder: Folder, index: Index, cursor: Cursor = ":0:0") -> Response:
    """The display entries after `cursor`; ask again with the new one. When `identity` changes, they start over."""
    identity, lines, count = cursor.split(":")
    log = read_lines(folder.log(index), int(lines))
    seen = int(count)
    events = log.lines
    if log.identity != identity or not all(map(stands_alone, events)):
        log = read_lines(folder.log(index)) if int(lines) else log
        seen = seen if log.identity == identity else 0
        events = paired(log.lines, Trace(folder, index).frame_names())[seen:]
    seen += len(events)
    return StrictJson(
        {
            "entries": [vars(entry) for entry in entries(list(map(read_event, events)))],
            "identity": log.identity,
            "cursor": f"{log.identity}:{log.next_offset}:{seen}",
            "gaps": gaps(log.next_offset - seen, log.unfinished),
        }
    )
