"""What stands under a paper's table."""

from collections import defaultdict

from bridges.tasks.task import PERCENT, Measure
from vlnmon.model import scored_alike
from vlnmon.model.caveats import Caveat
from vlnmon.results.paper.cells import Cells
from vlnmon.results.paper.names import heading_of, in_short

UNFINISHED = "†"
BROKEN = "‡"
REPORTED = "§"
REPLACED = "¶"


def notes_of(cells: Cells, measures: list[Measure]) -> list[str]:
    rows = cells.rows
    counts = sorted({row.n for row in rows if row.n and not row.runs[0].origin.by_people}) or [0]
    cited = any(row.citation for row in rows)
    repeats = f"{counts[0]} to {counts[-1]}" if counts[1:] else str(counts[0])
    in_percent = ", ".join(each.heading for each in measures if each.unit == PERCENT)
    how = [f"{in_percent} in percent" if in_percent else ""]
    how += [f"{each.heading} in {each.unit}" for each in measures if each.unit not in ("", PERCENT)]
    measured = [row for row in rows if row.runs[0].played]
    stated = {name: f"{heading_of(name).lower()} {in_short(value)}" for name, value in cells.fixed.items()}
    of_all = [name for name in stated if all(name in row.settings for row in measured)]
    fixed = ", ".join(stated[name] for name in of_all)
    of_some = ", ".join(said for name, said in stated.items() if name not in of_all)
    said = {
        f"Mean ± s.d. over {repeats} repeats.": any(row.n > 1 and scored_alike(row.runs) for row in rows),
        "In brackets, a study's 95% interval, over people and episodes.": any(
            row.interval(each) for row in rows for each in measures if each.is_a_rate
        ),
        f"{'; '.join(filter(None, how))}.": any(how),
        f"All rows{' but the reported ones' if cited else ''}: {fixed}.": measured and fixed,
        f"The rows that have such settings: {of_some}.": of_some,
        f"{UNFINISHED} Unfinished: over the episodes scored so far.": any(row.unfinished for row in rows),
        f"{BROKEN} Has broken episodes, which are left out.": any(row.broken for row in rows),
        f"{REPLACED} Some of its first scores were replaced by later attempts.": any(row.replaced for row in rows),
        f"{REPORTED} As reported, and not measured here.": cited,
    }
    about: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for caveat in () if row.named.cite and row.citation else row.caveats:  # its mark and its citation say it
            name = row.named.label if row.named.label and caveat.about == row.name else caveat.about
            about[caveat.text] += [name] * (name not in about[caveat.text])
    caveats = (
        f"{', '.join(names)}: {text}" if names[1:] else str(Caveat(names[0], text)) for text, names in about.items()
    )
    return [*(note for note, holds in said.items() if holds), *caveats]
