"""`vlnmon.Run`: a result as a script or a notebook gets it, in the dicts that its files hold."""

import base64
import html
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from vlnmon.foreign import paired
from vlnmon.formats import Json, Table, read_lines, to_html
from vlnmon.formats.records import write_record, write_totals
from vlnmon.formats.side_files import pose_lines, write_pose
from vlnmon.model import SETTINGS, Metrics, Result
from vlnmon.model.caveats import told
from vlnmon.results.board.standings import standings
from vlnmon.results.board.table import board_table
from vlnmon.results.exports import export
from vlnmon.results.markup import tag
from vlnmon.results.means import Spread
from vlnmon.results.measures import measured
from vlnmon.store import Trace


class TableRows(list[Json]):
    """A list of dicts, which a notebook shows as the table that the command prints."""

    def __init__(self, rows: Iterable[Json], table: Callable[[], Table]) -> None:
        super().__init__(rows)
        self._table = table

    def __reduce__(self) -> tuple[type, tuple[list[Json]]]:
        return list, (list(self),)

    def _repr_html_(self) -> str | None:
        return _with_notes(self._table()) if self else None


@dataclass(frozen=True, repr=False)
class Markup:
    """What a notebook shows as it is."""

    html: str

    def _repr_html_(self) -> str:
        return self.html


def _with_notes(table: Table) -> str:
    return to_html(table) + "".join(tag("p", note) for note in table.notes)


class Run:
    """As the files show it at one moment."""

    def __init__(self, result: Result, folder: Path | None = None) -> None:
        self._result = result
        self.name = result.name
        self.state = result.state
        self.folder = folder
        """None but for a single run."""
        self.settings = {name: deepcopy(result.origin.settings.recorded(name)) for name in SETTINGS}
        self.hashes = dict(result.origin.hashes)
        self.indices = list(result.by_index)

    def __repr__(self) -> str:
        return f"<Run {self.name}: {self.state}, {len(self._result.scored)} scored>"

    def _repr_html_(self) -> str:
        return _with_notes(board_table(standings([measured(self._result)])))

    def player(self, index: int) -> Markup:
        """For a notebook: an episode's log and player, with its pictures inside."""
        from vlnmon.results.report.pages import player_html

        page = html.escape(player_html(self._result, self._result.episode(index)))
        return Markup(
            f'<iframe sandbox="allow-scripts" srcdoc="{page}" style="width:100%;height:34rem;border:0"></iframe>'
        )

    def video(self, index: int) -> Markup:
        """For a notebook."""
        video = base64.b64encode(b"".join(export(self._result, index, "mp4"))).decode()
        return Markup(f'<video controls style="max-width:100%" src="data:video/mp4;base64,{video}"></video>')

    @cached_property
    def records(self) -> dict[int, Json]:
        stored = {index: write_record(each.record) for index, each in self._result.by_index.items() if each.record}
        return {index: {"metrics": {}, "agent": {}} | deepcopy(each) for index, each in stored.items()}

    @cached_property
    def aggregate(self) -> Json:
        result = measured(self._result)
        means = {name: Spread.of([*result.repeats] or [result], name).mean for name in result.totals.exact_means}
        unknown = {"stop_rate": None} if result.origin.citation else {}
        return write_totals(replace(result.totals, exact_means=Metrics(means))) | unknown

    @cached_property
    def caveats(self) -> list[str]:
        return told([measured(self._result)])

    def events(self, index: int) -> list[Json]:
        """An episode's whole log, each tool result with the names of its frames."""
        trace = self._trace(index)
        return paired(read_lines(trace.log).lines, trace.frame_names()) if trace else []

    def poses(self, index: int) -> list[Json]:
        """The start and each step of an episode; empty when none were recorded."""
        if (trace := self._trace(index)) is None:
            return []
        return list(map(write_pose, trace.poses())) if trace.by_person else pose_lines(trace.pose_file)

    def _trace(self, index: int) -> Trace | None:
        return Trace.of(self._result.by_index[index]) if index in self._result.by_index else None
