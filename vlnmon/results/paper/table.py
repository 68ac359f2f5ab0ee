"""The paper's table for a reader, with its best values and its marks, and its rows for a program."""

from collections import defaultdict
from collections.abc import Sequence

from bridges.errors import Problem
from bridges.tasks import known_measures
from bridges.tasks.task import Measure
from vlnmon.formats import Json
from vlnmon.formats.tables import Cited, Table, TableFigure, in_table, written
from vlnmon.model import Result
from vlnmon.model.identity import WHO
from vlnmon.results.measures import columns_of, measure_named
from vlnmon.results.paper.cells import GROUP, LABEL, TASK, Cells, Row, setting_of
from vlnmon.results.paper.names import heading_of, shown_of, under_labels, words_of
from vlnmon.results.paper.notes import BROKEN, REPLACED, REPORTED, UNFINISHED, notes_of
from vlnmon.results.paper.parts import broken_down

_ARROWS = {"higher": "↑", "lower": "↓", None: ""}


Names = str | Sequence[str] | None
"""A text has commas between them."""


def table_text(
    results: list[Result],
    form: str,
    metrics: Names = None,
    rows: Names = None,
    columns: Names = None,
    by: str | None = None,
) -> str:
    if not results:
        raise Problem("There is nothing to show.")
    chosen = metrics, rows, columns
    return written(
        form, lambda: paper_table(broken_down(Cells.of(results), by), *chosen), lambda: table_rows(results, *chosen, by)
    )


def table_rows(
    results: list[Result], metrics: Names = None, rows: Names = None, columns: Names = None, by: str | None = None
) -> list[Json]:
    """One for each cell. No figure is rounded, or in percent."""
    cells = broken_down(Cells.of(results), by)
    measures = _measures(cells.rows, metrics)
    named = _settings_named(cells, [*_listed(rows), *_listed(columns)])
    return [_row(row, [*named, *cells.varying], measures) for row in cells.rows]


def _row(row: Row, settings: list[str], measures: list[Measure]) -> Json:
    spreads = {each.name: row.spread(each.name) for each in measures}
    return {
        **{name: setting_of(row, name) for name in settings},
        **row.named.model_dump(exclude_none=True),
        "n": row.n,
        **{f"{name}_{part}": value for name, spread in spreads.items() for part, value in vars(spread).items()},
        **{f"{each.name}_ci": row.interval(each) for each in measures if row.is_a_study},
        "scored": row.scored,
        "broken": row.broken,
        "unfinished": row.unfinished,
        "spent_usd": row.spend.usd if row.spend.any_known else None,
        "attempts_of_unknown_cost": row.spend.unknown,
        "runs": [run.name for run in row.runs],
        "citation": row.citation,
        "replaced": row.replaced,
        TASK: row.runs[0].origin.task.name,
        "caveats": list(map(str, row.caveats)),
    }


def _listed(names: Names) -> list[str]:
    return (names if isinstance(names, str) else " ".join(names or [])).replace(",", " ").split()


def _measures(rows: list[Row], names: Names) -> list[Measure]:
    runs = [run for row in rows for run in row.runs]
    return [measure_named(name, runs) for name in _listed(names)] or columns_of(runs)


def paper_table(cells: Cells, metrics: Names = None, rows: Names = None, columns: Names = None) -> Table:
    """A setting that varies, and is given for neither, joins the rows: no two cells are ever merged.

    Tasks that count a success differently never share a column.
    """
    across = _settings_named(cells, _listed(columns))
    if len({row.runs[0].origin.task.success.label for row in cells.rows}) > 1:
        across = list(dict.fromkeys([TASK, *across]))
    of_tasks = _fixed_by_the_task(cells) if TASK in across else {}
    wanted = dict.fromkeys(
        [*_settings_named(cells, _listed(rows)), *(each for each in cells.varying if each not in of_tasks)]
    )
    down = [name for name in wanted if name not in across] or ([] if across else ["name"])
    if any(row.named.label or row.named.cite for row in cells.rows):
        down = under_labels(cells, _settings_named(cells, _listed(rows)), down, across)
    placed = {((row.named.group or "", *words_of(row, cells, down)), shown_of(row, across)): row for row in cells.rows}
    groups: dict[tuple[str, ...], list[Measure]] = {}
    for (_, group), row in placed.items():
        alike = [each for each in cells.rows if TASK not in across or shown_of(each, [TASK]) == shown_of(row, [TASK])]
        groups[group] = groups.get(group) or _those_of(alike, _measures(alike, metrics), only_its_own=TASK in across)
    labels = list(dict.fromkeys(label for label, _ in placed))
    firsts = [list(dict.fromkeys(values)) for values in zip(*labels, strict=True)][: None if rows else 1]
    labels.sort(key=lambda label: [seen.index(value) for seen, value in zip(firsts, label, strict=False)])
    starts = {str(label[0]): place for place, label in reversed(list(enumerate(labels)))}
    shown = [(group, measure) for group, measures in groups.items() for measure in measures]
    best = {measure: _best(cells.rows, measure) for measure in dict.fromkeys(measure for _, measure in shown)}
    body: list[list[str | Cited | TableFigure]] = [
        [*label[1:], *(_entry(placed.get((label, group)), each, best[each]) for group, each in shown)]
        for label in labels
    ]
    over = [(", ".join(map(_over, across, group)), len(measures)) for group, measures in groups.items()]
    titles = [each.heading + _ARROWS[each.better] for _, each in shown]
    notes = [*notes_of(cells, list(best)), *_of_each_task(of_tasks)]
    return Table([*map(heading_of, down), *titles], body, notes, over, {place: each for each, place in starts.items()})


def _those_of(rows: list[Row], measures: list[Measure], only_its_own: bool) -> list[Measure]:
    """A task's group has no column for another task's measure."""
    lacking = known_measures().keys() - {each.name for row in rows for each in row.runs[0].measures}
    return [each for each in measures if not (only_its_own and each.name in lacking)] or measures


def _over(setting: str, value: str) -> str:
    return value if setting == TASK else f"{heading_of(setting)} {value}"


def _fixed_by_the_task(cells: Cells) -> dict[str, dict[str, str]]:
    """The settings that vary only from task to task, each with its values."""
    pairs = {name: dict.fromkeys(shown_of(row, [TASK, name]) for row in cells.rows) for name in cells.varying}
    found = {name: {pair[0]: pair[1] for pair in own} for name, own in pairs.items()}
    return {name: own for name, own in found.items() if len(own) == len(pairs[name]) and name not in WHO}


def _of_each_task(settings: dict[str, dict[str, str]]) -> list[str]:
    tasks = dict.fromkeys(task for own in settings.values() for task in own)
    said = (
        (task, [f"{heading_of(name).lower()} {own[task]}" for name, own in settings.items() if own[task] != "–"])
        for task in tasks
    )
    return [f"{task}: {', '.join(values)}." for task, values in said]


def _settings_named(cells: Cells, names: Sequence[str]) -> list[str]:
    known = (
        {name: name for name in ("name", TASK, LABEL, GROUP)}
        | {"effort": "tier"}
        | {name: name for row in cells.rows for name in row.settings}
    )
    if unknown := [name for name in names if name not in known]:
        raise Problem(f"Unknown setting {unknown[0]!r}. Those that vary here: {', '.join(cells.varying) or 'none'}.")
    return [known[name] for name in names]


def _best(rows: list[Row], measure: Measure) -> set[Row]:
    """Among the rows with a first score for each of the same episodes, as shown. Where all are equal, none is."""
    rivals: dict[object, dict[Row, float]] = defaultdict(dict)
    for row in rows if measure.better else []:
        takes_part = not (row.citation or row.unfinished or row.broken or row.replaced)
        if takes_part and (mean := row.spread(measure.name).mean) is not None:
            walked = *map(row.settings.get, ("split", "world", "episodes")), row.lacking(measure.name)
            rivals[walked][row] = float(in_table(measure, mean)) * (1 if measure.better == "higher" else -1)
    unequal = (own for own in rivals.values() if len(set(own.values())) > 1)
    return {row for own in unequal for row, value in own.items() if value == max(own.values())}


def _entry(row: Row | None, measure: Measure, best: set[Row]) -> TableFigure:
    if row is None:
        return TableFigure("")
    spread = row.spread(measure.name)
    applies = {UNFINISHED: row.unfinished, BROKEN: row.broken, REPORTED: row.citation and spread.mean is not None}
    applies[REPLACED] = row.replaced
    marks = "".join(mark for mark, holds in applies.items() if holds)
    sd = "" if spread.sd is None else in_table(measure, spread.sd)
    interval = row.interval(measure) if measure.is_a_rate else None
    return TableFigure(
        in_table(measure, spread.mean), sd, marks, row in best, in_table(measure, interval) if interval else ""
    )
