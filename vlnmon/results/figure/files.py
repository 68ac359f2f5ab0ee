"""A figure, a video or a sheet of failures, by the suffix of its file."""

from collections.abc import Callable

from bridges.errors import Problem
from vlnmon.model import Result
from vlnmon.results.player.floor_map import WalkMap

PICTURES = ("pdf", "svg", "png")
VIDEO = "mp4"


def drawn(results: list[Result], index: int | None, suffix: str, notify: Callable[[str], object] = str) -> bytes:
    """With no episode it is the sheet of failures. `notify` is told if the scene is not at hand."""
    from vlnmon.results.figure.paper import failed_views, figure, sheet
    from vlnmon.results.figure.plan import Overview
    from vlnmon.results.figure.scenery import scenery_of
    from vlnmon.results.figure.video import video, video_without_a_map

    if suffix not in (offered := PICTURES if index is None else (*PICTURES, VIDEO)):
        raise Problem(f"This is drawn as {', '.join('.' + each for each in offered)}, not {'.' + suffix!r}.")
    if index is None and len(results) != 1:
        raise Problem(f"A sheet of failures is of one result, and these are {len(results)}.")
    alone = results[0].episode(index) if suffix == VIDEO and index is not None and not results[1:] else None
    if alone and not WalkMap.of(alone):
        return video_without_a_map(alone)
    views = failed_views(results[0]) if index is None else [Overview.of(results, index)]
    with scenery_of(results[0], [view.first.played.index for view in views]) as scenery:
        if scenery.why_not:
            notify(f"The scene is not at hand, so this has the floor plan and the stored frames. {scenery.why_not}")
        if index is None:
            return sheet(results[0], views, scenery, suffix)
        return video(views[0], scenery) if suffix == VIDEO else figure(views[0], scenery, suffix)
