"""Results as the cells of a paper's table: repeats together, with the settings that vary set apart from the rest."""

from dataclasses import dataclass
from functools import cached_property

from bridges.tasks.task import Measure
from vlnmon.formats.loose import fields
from vlnmon.model import Result, RowName, Spend, format_episodes, plain
from vlnmon.model.caveats import Caveat, of_a_cell
from vlnmon.model.identity import FILE
from vlnmon.model.matching import files_that_vary, grouped, split_labels
from vlnmon.results.captions import briefing_of
from vlnmon.results.clustered import study_interval
from vlnmon.results.means import Spread

TASK, LABEL, GROUP = "task", "label", "group"


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    runs: list[Result]
    split: str | None
    absent: tuple[str, ...] = ()
    """Its repeats that are missing."""
    files: tuple[str, ...] = ()
    """Those that some rows read with other bytes than others."""
    named: RowName = RowName()

    @cached_property
    def settings(self) -> dict[str, object]:
        result = max(self.runs, key=lambda run: bool(run.scored))
        origin = result.origin
        terms = dict(result.identity.terms)
        keyed = {kind: fields(terms.pop(kind, None)) for kind in ("options", "extra")}
        if origin.by_people:
            terms = {"harness": origin.walkers, **terms}
        elif origin.by_a_harness:
            terms.update(briefing=briefing_of(result))
        extras = {f"{kind}.{key}": value for kind, own in keyed.items() for key, value in own.items()}
        if result.reported:
            return terms | {"split": self.split}
        if origin.kind == "absent":
            return terms
        marks = {path: mark for run in reversed(self.runs) for path, mark in run.identity.files.items()}
        extras |= {FILE + path: marks.get(path) for path in self.files}
        where = {"split": self.split, "world": origin.world, "language": origin.settings.language}
        return terms | extras | where | {"episodes": format_episodes(result.by_index)}

    @property
    def citation(self) -> str | None:
        return self.runs[0].origin.citation

    @property
    def n(self) -> int:
        """The repeats that have a score."""
        return sum(bool(run.scored) for run in self.runs)

    @cached_property
    def scored(self) -> int:
        return sum(len(run.scored) for run in self.runs)

    @property
    def replaced(self) -> bool:
        return any(run.replaced for run in self.runs)

    @cached_property
    def caveats(self) -> list[Caveat]:
        return of_a_cell(self.name, self.runs, self.absent)

    @property
    def broken(self) -> int:
        return sum(run.broken for run in self.runs)

    @property
    def unfinished(self) -> bool:
        return bool(self.absent) or any(run.not_run for run in self.runs)

    @property
    def spend(self) -> Spend:
        return sum((run.spend for run in self.runs), Spend())

    def lacking(self, metric: str) -> frozenset[int]:
        """The episodes that its mean of this leaves out."""
        partial = (run for run in self.runs if metric in run.totals.left_out)
        return frozenset(record.index for run in partial for record in run.scored if record.metrics[metric] is None)

    def spread(self, metric: str) -> Spread:
        return Spread.of(self.runs, metric)

    def interval(self, measure: Measure) -> list[float] | None:
        """Of a study, which has no repeats to give an s.d."""
        return study_interval(self.runs[0], measure) if self.is_a_study and measure.better else None

    @property
    def is_a_study(self) -> bool:
        return self.runs[0].is_of_several_people


@dataclass(frozen=True)
class Cells:
    rows: list[Row]
    varying: list[str]
    fixed: dict[str, object]

    @classmethod
    def of(cls, results: list[Result]) -> "Cells":
        label = split_labels(result.origin for result in results)
        files = tuple(sorted(files_that_vary(results)))
        rows = [
            Row(_name(group), _runs_of(group), label(group[0].origin), group[0].absent, files, group[0].row)
            for group in grouped(results)
        ]
        agents = [row for row in rows if row.runs[0].origin.by_a_harness]
        names = dict.fromkeys(name for row in (*agents, *rows) for name in row.settings)
        if all(row.runs[0].origin.body.has_usual_floor for row in rows):
            names.pop("floor", None)
        values = {name: _values(name, rows) for name in names}
        varying = [name for name, own in values.items() if len(own) > 1]
        has_both_gates = {"gated", "direct"} <= {_gate_of(row) for row in rows}
        for implied in ("code",) if has_both_gates else ("code", "first_stop"):
            if implied in varying and _tell_apart(rows, [name for name in varying if name != implied]):
                varying.remove(implied)
        if "rgb_resolution" in varying and all(map(_has_its_bodys_resolution, rows)):
            varying.remove("rgb_resolution")
        if not _tell_apart(rows, varying):
            varying.insert(0, "name")
        fixed = {
            name: value for name, own in values.items() if len(own) == 1 for value in own.values() if value is not None
        }
        return cls(rows, varying, fixed)


def setting_of(row: Row, name: str) -> object:
    own = {
        "name": row.name,
        TASK: row.runs[0].origin.task.title,
        LABEL: row.named.label or row.name,
        GROUP: row.named.group,
    }
    return own.get(name) or row.settings.get(name)


def as_text(setting: object) -> str:
    """Rows are told apart by what a reader sees."""
    return f"{setting:.12g}" if isinstance(setting, float) else plain(setting) or "–"


def _name(group: list[Result]) -> str:
    return ", ".join(each.name for each in group)


def _runs_of(group: list[Result]) -> list[Result]:
    return [run for each in group for run in each.repeats or [each]]


def _values(name: str, rows: list[Row]) -> dict[str, object]:
    """Those that differ. People and imports lack most settings, and that makes none of them vary."""
    having = (row for row in rows if name in row.settings or row.runs[0].origin.by_a_harness)
    return {as_text(value): value for value in (row.settings.get(name) for row in having)}


def _has_its_bodys_resolution(row: Row) -> bool:
    return row.settings.get("rgb_resolution") in (None, row.runs[0].origin.body.frame[0])


def _gate_of(row: Row) -> str | None:
    method = row.runs[0].origin.method
    return "gated" if method.is_gated else "direct" if method.direct else None


def _tell_apart(rows: list[Row], names: list[str]) -> bool:
    return len({tuple(as_text(setting_of(row, name)) for name in names) for row in rows}) == len(rows)
