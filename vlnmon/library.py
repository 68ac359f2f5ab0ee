"""`vlnmon.Run`: a result as a script or a notebook gets it, in the dicts that its files hold."""

from copy import deepcopy
from typing import cast

from vlnmon.formats import Json, loose, paired, read_lines
from vlnmon.formats.records import write_discarded, write_record, write_totals
from vlnmon.formats.side_files import pose_lines, write_pose
from vlnmon.model import Record, Result
from vlnmon.model.metrics import mean
from vlnmon.model.result import Badge
from vlnmon.store import RunFolder, StoredRun, Trace


class Run:
    """As the files show it at one moment. What only a run's own folder has is None or empty for other results."""

    def __init__(self, folder: RunFolder | Result) -> None:
        run = StoredRun(folder) if isinstance(folder, RunFolder) else None
        result = run.result if run else cast(Result, folder)
        self._result = result
        self.name = result.name
        self.state = result.state
        self.broken = result.damage
        self.indices = list(result.by_index)
        self.started = [index for index, played in result.by_index.items() if played.begun]
        self.records = {index: _as_stored(each.record) for index, each in result.by_index.items() if each.record}
        self.scored = list(map(_as_stored, result.scored))
        self.aggregate = write_totals(result.totals)
        self.left_out = result.totals.left_out
        self.seconds_each = mean(record.seconds for record in result.scored)
        self.spend = result.spend

        self.folder = run.folder if run else None
        self.side = run.folder.side if run else None
        self.progress = run.progress if run else None
        self.live = run.live if run else False
        self.active = run.active if run else []
        self.discarded = list(map(write_discarded, run.discarded)) if run and run.summary else []
        self.manifest = run.manifest if run else None
        self.settings = loose.fields((self.manifest or {}).get("settings"))
        self.hashes = loose.fields((self.manifest or {}).get("hashes")) if run else result.origin.hashes
        self.config = deepcopy(run.summary.config) if run and run.summary else {}
        self.summary: Json | None = None
        if run and run.summary:
            episodes = [self.records[index] for index in sorted({*run.summary.records, *run.retested})]
            self.summary = _with(run.summary.stored, "config", "run_stats") | {"episodes": episodes}
            if run.retested:
                self.summary["aggregate"] = self.aggregate
                self.summary["run_stats"] = loose.fields(self.summary["run_stats"]) | {"discarded": self.discarded}

    def __repr__(self) -> str:
        return f"<Run {self.name}: {self.state}, {len(self.scored)} scored>"

    def badges(self) -> dict[int, Badge]:
        return self._result.badges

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
        if self.folder:
            return Trace(self.folder, index)
        return Trace.of(self._result.by_index[index]) if index in self._result.by_index else None


def _with(stored: Json, *objects: str) -> Json:
    """Scripts count on these being there."""
    return stored | {key: stored.get(key) or {} for key in objects}


def _as_stored(record: Record) -> Json:
    return _with(write_record(record), "metrics", "agent")
