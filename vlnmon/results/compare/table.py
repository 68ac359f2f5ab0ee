"""Comparisons as a table for a reader, and as rows for a program."""

from functools import partial

from vlnmon.formats import Json, Table, TextRow, written
from vlnmon.formats.tables import in_table
from vlnmon.model import ends_to_four_places, format_episodes, four_places, plain
from vlnmon.results.compare.comparison import MCNEMAR, Comparison


def comparisons_text(found: list[Comparison], form: str) -> str:
    if found[1:]:
        return written(form, lambda: _of_several(found), lambda: list(map(comparison_row, found)))
    table = Table(["Measure", "Value"], list(comparison_facts(found[0]).items()), found[0].notes)
    return written(form, lambda: table, lambda: comparison_row(found[0]))


def comparison_row(found: Comparison) -> Json:
    row = {name: getattr(found, name) for name in ("a", "b", "paired", "both", "neither")}
    row |= {"only_a": len(found.only_a), "only_b": len(found.only_b)}
    row |= {"only_a_episodes": found.only_a, "only_b_episodes": found.only_b}
    row |= {"metric": found.differences[0].measure.name}
    row |= {name: getattr(found, name) for name in ("test", "p_value", "p_holm", "settings_that_differ", "notes")}
    for each in found.differences:
        name = f"measure_{each.measure.name}" if f"{each.measure.name}_a" in row else each.measure.name
        row |= {f"{name}_a": four_places(each.a), f"{name}_b": four_places(each.b)}
        row[f"{name}_difference"] = four_places(each.mean)
        row[f"{name}_difference_ci"] = ends_to_four_places(each.interval)
    return row


def comparison_facts(found: Comparison) -> TextRow:
    facts = {
        "A": found.a,
        "B": found.b,
        "Paired episodes": found.paired,
        "Both pass": found.both,
        "Only A passes": f"{len(found.only_a)}: {format_episodes(found.only_a)}".removesuffix(": "),
        "Only B passes": f"{len(found.only_b)}: {format_episodes(found.only_b)}".removesuffix(": "),
        "Both fail": found.neither,
    }
    for each in found.differences:
        heading, shown = each.measure.heading, partial(in_table, each.measure)
        facts[f"{heading} of A, of B"] = f"{shown(each.a)}, {shown(each.b)}"
        facts[f"{heading} of A less B, 95% CI"] = f"{shown(each.mean)} {shown(each.interval)}"
        facts.setdefault("McNemar p, exact" if found.test == MCNEMAR else f"{found.test}, p", _p(found.p_value))
    for key, pair in found.settings_that_differ.items():
        facts[f"Differs: {key}"] = " | ".join(plain(each) or "none" for each in pair)
    return {key: plain(value) for key, value in facts.items()}


def _p(value: float | None) -> str:
    return "–" if value is None else f"{value:.3g}"


def _of_several(found: list[Comparison]) -> Table:
    """A row for each pair. The cells of one experiment go without its name."""
    wholes = {name.partition(":")[0] for each in found for name in (each.a, each.b)}
    shared = f"{wholes.pop()}:" if len(wholes) == 1 else ""
    measure = found[0].differences[0].measure
    rows = [
        [
            *(each.a.removeprefix(shared), each.b.removeprefix(shared), str(each.paired)),
            *(in_table(measure, value) for value in (each.differences[0].mean, each.differences[0].interval)),
            *map(_p, (each.p_value, each.p_holm)),
        ]
        for each in found
    ]
    how = f"Holm's method adjusts each p for all {len(found)} comparisons. Each interval holds for its own pair alone."
    notes = [how, *dict.fromkeys(note for each in found for note in each.notes)]
    return Table(["A", "B", "Paired", f"{measure.heading} of A less B", "95% CI", "p", "p, Holm"], rows, notes)
