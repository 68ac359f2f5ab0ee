"""The board and a comparison, in each format."""

from typing import Any

from bridges.errors import Problem
from vlnmon.artifacts.files import Json, dumps
from vlnmon.export.entries import plain
from vlnmon.export.tables import to_csv, to_latex, to_markdown, to_text
from vlnmon.runs.episode_list import format_episodes
from vlnmon.runs.forecast import duration

FORMATS = {"table": "txt", "json": "json", "csv": "csv", "latex": "tex", "markdown": "md"}
"""And the suffix of a download."""
_FOR_READERS = {"table": to_text, "latex": to_latex, "markdown": to_markdown}


def figure(value: Any, places: int = 3) -> str:
    if isinstance(value, list):
        return f"[{', '.join(figure(each, places) for each in value)}]"
    return "–" if value is None else f"{value:.{places}f}"


def board_cells(rows: list[Json]) -> list[dict[str, str]]:
    any_repeats = any(row["repeats"] for row in rows)
    return [_cells(row) | ({"SR over repeats": _repeats(row)} if any_repeats else {}) for row in rows]


def _cells(row: Json) -> dict[str, str]:
    people = row["attempt"] == "first"
    who = "first attempts" if people else " ".join(plain(row[key]) for key in ("model", "condition") if row[key])
    if row["other_models"]:
        who += f" (also {', '.join(map(plain, row['other_models']))})"
    return {
        "Name": row["name"],
        "Who": f"{row['kind']}: {who}" if row["kind"] != "agent" else who,
        "Split": plain(row["split"]) + (f" {row['split_hash'][:6]}" if isinstance(row["split_hash"], str) else ""),
        "SR": figure(row["success"]),
        "95% CI": figure(row["success_ci"], 2),
        "SPL": figure(row["spl"]),
        "nDTW": figure(row["ndtw"]),
        "Oracle": figure(row["oracle_success"]),
        "Dist. (m)": figure(row["distance_to_goal"], 2),
        "Cost": "–" if people else _cost(row),
        "Time": "–" if row["seconds"] is None else duration(row["seconds"]),
        "Scored": str(row["scored"]),
        "Broken": str(row["broken"]),
        "Not run": str(row["not_run"]),
    }


def whole_cost(row: Json) -> float | None:
    """What was reported, and what was estimated."""
    parts = [row[key] for key in ("cost_usd", "estimated_cost_usd") if row[key] is not None]
    return sum(parts) if parts else None


def _cost(row: Json) -> str:
    if (cost := whole_cost(row)) is None:
        return "unknown"
    more = "+" if row["attempts_of_unknown_cost"] else ""
    return f"${cost:,.2f}{more}{'' if row['estimated_cost_usd'] is None else ' (estimate)'}"


def _repeats(row: Json) -> str:
    spread = f"{figure(row['success_mean'])} ± {figure(row['success_sd'])} (n={len(row['repeats'])})"
    return spread if row["repeats"] else "–"


def comparison_cells(found: Json) -> list[dict[str, str]]:
    facts = {
        "A": found["a"],
        "B": found["b"],
        "Paired episodes": found["paired"],
        "Both pass": found["both"],
        "Only A passes": f"{found['only_a']}: {format_episodes(found['only_a_episodes'])}".removesuffix(": "),
        "Only B passes": f"{found['only_b']}: {format_episodes(found['only_b_episodes'])}".removesuffix(": "),
        "Both fail": found["neither"],
        "SR of A, of B": f"{figure(found['success_a'])}, {figure(found['success_b'])}",
        "McNemar p, exact": f"{found['p_value']:.3g}",
        "SPL of A less B, 95% CI": f"{figure(found['spl_difference'])} {figure(found['spl_difference_ci'])}",
    }
    for key, pair in found["settings_that_differ"].items():
        facts[f"Differs: {key}"] = " | ".join(plain(each) or "none" for each in pair)
    return [{"Measure": key, "Value": plain(value)} for key, value in facts.items()]


def board_text(rows: list[Json], form: str) -> str:
    notes = [note for row in rows for note in row["notes"]]
    return _text(form, rows, rows, board_cells(rows), notes)


def comparison_text(found: Json, form: str) -> str:
    return _text(form, found, [found], comparison_cells(found), found["notes"])


def _text(form: str, data: Any, rows: list[Json], cells: list[dict[str, str]], notes: list[str]) -> str:
    if form not in FORMATS:
        raise Problem(f"Unknown format {form!r}: choose from {', '.join(FORMATS)}.")
    if form in _FOR_READERS:
        return _FOR_READERS[form](cells, [plain(note) for note in notes]) if cells else ""
    return dumps(data, 1) + "\n" if form == "json" else to_csv([_interval_columns(row) for row in rows])


def _interval_columns(row: Json) -> Json:
    flat: Json = {}
    for key, value in row.items():
        ends = (
            dict(zip((f"{key}_low", f"{key}_high"), value or (None, None), strict=True))
            if key.endswith("_ci")
            else None
        )
        flat |= ends or {key: value}
    return flat
