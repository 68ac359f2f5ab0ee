"""Every export of a result, by the suffix of its file."""

from collections.abc import Iterable, Iterator

from bridges.errors import Conflict, Problem
from vlnmon.foreign.predictions import write_predictions, write_rxrs
from vlnmon.formats import to_csv
from vlnmon.model import Played, Result, format_episodes
from vlnmon.results.episodes.moves import cut_poses
from vlnmon.results.episodes.replay import split_of
from vlnmon.results.episodes.rows import episode_rows
from vlnmon.results.figure.files import VIDEO, drawn
from vlnmon.store import Trace

LOGS = {"pdf": "Log as PDF", "html": "Log as HTML"}
OF_EPISODE = (*LOGS, VIDEO, "svg")
OF_RUN = {"html": "Run report", "csv": "Episodes as CSV", "json": "VLN-CE predictions", "jsonl": "RxR predictions"}


def export(result: Result, index: int | None, suffix: str) -> Iterable[bytes]:
    """In pieces. Each library is imported when its format is asked for."""
    if suffix not in (offered := OF_RUN if index is None else OF_EPISODE):
        what = "Without --episode, a run" if index is None else "An episode"
        raise Problem(f"{what} is exported as {', '.join('.' + each for each in offered)}, not {'.' + suffix!r}.")
    if index is not None:
        return [_of_episode(result, result.episode(index), suffix)]
    if not result.summarised:
        raise Conflict(f"{result.name} has no readable summary. {result.damage or ''}".strip())
    return map(str.encode, _of_all(result, suffix))


def _of_all(result: Result, suffix: str) -> Iterable[str]:
    from vlnmon.results.report.pages import report_html

    if suffix == "html":
        return [report_html(result)]
    return [to_csv(episode_rows(result))] if suffix == "csv" else _predictions(result, as_rxrs=suffix == "jsonl")


def _of_episode(result: Result, played: Played, suffix: str) -> bytes:
    if suffix == "pdf":
        from vlnmon.results.log.pdf import log_pdf

        return log_pdf(result, played)
    if suffix == "html":
        from vlnmon.results.report.pages import log_html

        return log_html(result, played).encode()
    return drawn([result], played.index, suffix)


def _predictions(result: Result, as_rxrs: bool) -> Iterator[str]:
    """The start and each step of every scored episode. It is refused, if at all, before its first piece."""
    if not result.origin.task.has_routes:
        raise Problem(f"Predictions are of routes, and {result.name} is of {result.origin.task.title}.")
    if len(result.scored) > len(result.scores):
        raise Problem(
            f"{result.name} has several walks of an episode, and predictions have one. Name one run or person."
        )
    scored = {index: result.by_index[index] for index in result.scores}
    for index, played in scored.items():
        if damage := cut_poses(played):
            raise Problem(f"{damage}, so the path of episode {index} is not whole.")
    if lacking := [index for index, played in scored.items() if not Trace.of(played).pose_file.exists()]:
        raise Problem(f"Episodes {format_episodes(lacking)} have no poses. `vlnmon verify {result.name}` records them.")
    if nameless := [index for index, record in result.scores.items() if record.episode_id is None]:
        raise Problem(f"Episodes {format_episodes(nameless)} have no episode id, by which predictions are filed.")
    if as_rxrs:
        episodes = split_of(result).episodes
        return (write_rxrs(episodes[played.index], Trace.of(played).poses()) for played in scored.values())
    ids = (str(record.episode_id) for record in result.scores.values())
    return write_predictions(zip(ids, (Trace.of(played).poses() for played in scored.values()), strict=True))
