"""The paper's table, laid out once for every format: its headings, figures, best values and marks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bridges.errors import Problem
from vlnmon.analysis.cells import COST, Cells, Row, as_text, setting_of
from vlnmon.model import words
from vlnmon.model.identity import FILE, hash_of_text
from vlnmon.model.matching import scored_alike
from vlnmon.model.metrics import all_of_rxr

UNFINISHED = "†"
BROKEN = "‡"
REPORTED = "§"
REPLACED = "¶"
_HEADINGS = {"tier": "Effort", "rgb_resolution": "Resolution"}
_LONGEST_VALUE = 60


@dataclass(frozen=True)
class Measure:
    name: str
    heading: str
    better: int = 1
    """1 for higher, -1 for lower, and 0 where neither is."""
    in_percent: bool = True

    @property
    def title(self) -> str:
        return self.heading + {1: "↑", -1: "↓", 0: ""}[self.better]

    def shown(self, value: float) -> str:
        return f"{100 * value:.1f}" if self.in_percent else f"{value:.2f}"


MEASURES = (
    Measure("path_length", "TL", 0, in_percent=False),
    Measure("distance_to_goal", "NE", -1, in_percent=False),
    Measure("oracle_success", "OSR"),
    Measure("success", "SR"),
    Measure("spl", "SPL"),
    Measure("ndtw", "nDTW"),
    Measure("sdtw", "SDTW"),
    Measure("steps_taken", "Steps", 0, in_percent=False),
    Measure(COST, "Cost", -1, in_percent=False),
)


@dataclass(frozen=True)
class Entry:
    text: str
    sd: str = ""
    marks: str = ""
    best: bool = False


@dataclass(frozen=True)
class PaperTable:
    headings: list[str]
    """Of the settings, at the left."""
    groups: list[str]
    """Each stands over the measures once. A table with no `columns` has one, with no words."""
    measures: list[Measure]
    rows: list[list[Entry]]
    notes: list[str]


def measures_named(cells: Cells, names: Sequence[str]) -> list[Measure]:
    known = {word.lower(): each for each in MEASURES for word in (each.name, each.heading)}
    if unknown := [name for name in names if name.lower() not in known]:
        raise Problem(f"Unknown metric {unknown[0]!r}: choose from {', '.join(each.heading for each in MEASURES)}.")
    means = (run.totals.exact_means for row in cells.rows for run in row.runs)
    usual = "nDTW SDTW TL NE OSR SR SPL" if all_of_rxr(means) else "TL NE OSR SR SPL nDTW"
    return [known[name.lower()] for name in names or usual.split()]


def laid_out(
    cells: Cells, measures: list[Measure], rows: Sequence[str] = (), columns: Sequence[str] = ()
) -> PaperTable:
    """A setting that varies, and is given for neither, joins the rows: no two cells are ever merged."""
    across = settings_named(cells, columns)
    down = [name for name in dict.fromkeys([*settings_named(cells, rows), *cells.varying]) if name not in across]
    down = down or ([] if across else ["name"])
    placed = {(_shown(row, down), _shown(row, across)): row for row in cells.rows}
    groups = list(dict.fromkeys(group for _, group in placed))
    labels = list(dict.fromkeys(label for label, _ in placed))
    if rows:
        firsts = [list(dict.fromkeys(values)) for values in zip(*labels, strict=True)]
        labels.sort(key=lambda label: [seen.index(value) for seen, value in zip(firsts, label, strict=True)])
    best = {measure: _best(cells.rows, measure) for measure in measures}
    body = [
        [
            *map(Entry, label),
            *(_entry(placed.get((label, group)), each, best[each]) for group in groups for each in measures),
        ]
        for label in labels
    ]
    over = [
        ", ".join(f"{_heading(name)} {value}" for name, value in zip(across, group, strict=True)) for group in groups
    ]
    return PaperTable(list(map(_heading, down)), over, measures, body, _notes(cells, measures))


def _heading(setting: str) -> str:
    return (
        setting.removeprefix(FILE) if setting.startswith(FILE) else _HEADINGS.get(setting, words(setting).capitalize())
    )


def settings_named(cells: Cells, names: Sequence[str]) -> list[str]:
    known = {"name": "name", "effort": "tier"} | {name: name for row in cells.rows for name in row.settings}
    if unknown := [name for name in names if name not in known]:
        raise Problem(f"Unknown setting {unknown[0]!r}. Those that vary here: {', '.join(cells.varying) or 'none'}.")
    return [known[name] for name in names]


def _shown(row: Row, names: list[str]) -> tuple[str, ...]:
    return tuple(_in_short(setting_of(row, name)) for name in names)


def _in_short(value: object) -> str:
    """Two long values stay two."""
    text = as_text(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 10]}... {hash_of_text(text)[:4]}"


def _best(rows: list[Row], measure: Measure) -> set[Row]:
    """Among the rows with a first score for each of the same episodes, as shown. Where all are equal, none is."""
    rivals: dict[object, dict[Row, float]] = defaultdict(dict)
    for row in rows if measure.better else []:
        takes_part = not (row.citation or row.unfinished or row.broken or row.replaced)
        if takes_part and (mean := row.spread(measure.name).mean) is not None:
            walked = tuple(map(row.settings.get, ("split", "world", "episodes")))
            rivals[walked][row] = measure.better * float(measure.shown(mean))
    unequal = (own for own in rivals.values() if len(set(own.values())) > 1)
    return {row for own in unequal for row, value in own.items() if value == max(own.values())}


def _entry(row: Row | None, measure: Measure, best: set[Row]) -> Entry:
    if row is None:
        return Entry("")
    spread = row.spread(measure.name)
    applies = {UNFINISHED: row.unfinished, BROKEN: row.broken, REPORTED: row.citation and spread.mean is not None}
    applies[REPLACED] = row.replaced
    marks = "".join(mark for mark, holds in applies.items() if holds)
    text = "–" if spread.mean is None else measure.shown(spread.mean)
    return Entry(text, "" if spread.sd is None else measure.shown(spread.sd), marks, row in best)


def _notes(cells: Cells, measures: list[Measure]) -> list[str]:
    counts = sorted({row.n for row in cells.rows if row.n}) or [0]
    cited = dict.fromkeys(f"{row.settings['model']}, {row.citation}" for row in cells.rows if row.citation)
    repeats = f"{counts[0]} to {counts[-1]}" if counts[1:] else str(counts[0])
    in_percent = ", ".join(each.heading for each in measures if each.in_percent)
    units = {"TL": "TL in metres", "NE": "NE in metres", "Cost": "Cost in US dollars for an episode"}
    how = [f"{in_percent} in percent" if in_percent else "", *(units.get(each.heading, "") for each in measures)]
    measured = [row for row in cells.rows if row.runs[0].played]
    stated = {name: f"{_heading(name).lower()} {_in_short(value)}" for name, value in cells.fixed.items()}
    of_all = [name for name in stated if all(name in row.settings for row in measured)]
    fixed = ", ".join(stated[name] for name in of_all)
    of_some = ", ".join(said for name, said in stated.items() if name not in of_all)
    said = {
        f"Mean ± s.d. over {repeats} repeats.": any(row.n > 1 and scored_alike(row.runs) for row in cells.rows),
        f"{'; '.join(filter(None, how))}.": any(how),
        f"All rows{' but the reported ones' if cited else ''}: {fixed}.": measured and fixed,
        f"The rows that have such settings: {of_some}.": of_some,
        f"{UNFINISHED} Unfinished: over the episodes scored so far.": any(row.unfinished for row in cells.rows),
        f"{BROKEN} Has broken episodes, which are left out.": any(row.broken for row in cells.rows),
        f"{REPLACED} Some of its first scores were replaced by later attempts.": any(
            row.replaced for row in cells.rows
        ),
        f"{REPORTED} As reported, and not measured here: {'; '.join(cited)}.": cited,
    }
    about = defaultdict(list)
    for name, caveat in (each for row in cells.rows for each in row.caveats):
        about[caveat].append(name)
    caveats = (f"{', '.join(names)}: {caveat}" for caveat, names in about.items())
    return [*(note for note, holds in said.items() if holds), *caveats]
