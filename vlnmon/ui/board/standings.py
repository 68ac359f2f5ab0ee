"""The Board page's table and charts."""

import html
from collections.abc import Callable
from typing import Literal

import streamlit as st

from vlnmon.formats import FORMATS
from vlnmon.formats.tables import on_the_scale
from vlnmon.model import Result
from vlnmon.results import lookup, markup
from vlnmon.results.board.standings import Standing, told_apart
from vlnmon.results.board.table import (
    board_cells,
    board_heading,
    board_notes,
    board_numbers,
    board_text,
    cost_caveat,
    ruler,
)
from vlnmon.runs.standard import kept_protocol
from vlnmon.store import RunFolder, stored_run
from vlnmon.ui.shell import urls
from vlnmon.ui.widgets import text
from vlnmon.ui.widgets.charts import MARKERS, plot
from vlnmon.ui.widgets.cost_chart import Dot, success_against_cost

NEWEST = 100
GRID_ROWS = 30
_SAID_ONCE = ("Effort", "Briefing", "Cost is")
"""Where all rows have the same in one of these, it stands below the table, which then has room for the figures."""
DOWNLOAD_ICON = ":material/download:"


def chosen(known: dict[str, lookup.Source]) -> list[Result]:
    with st.container(horizontal=True, vertical_alignment="center"):
        hint = f"The newest {NEWEST} runs, and all people" if len(known) > NEWEST else "All runs, people and studies"
        names = st.multiselect(
            "Show", known, placeholder=hint, key="show", bind="query-params", label_visibility="collapsed"
        )
        about = "Runs that kept the frozen protocol."
        standard = st.toggle("Standard board", key="standard_only", bind="query-params", help=about)
    sources = [known[name] for name in names or known]
    if standard:
        sources = [each for each in sources if isinstance(each, RunFolder) and kept_protocol(stored_run(each).result)]
    older = set([source for source in sources if isinstance(source, RunFolder)][NEWEST:])
    return [lookup.load(source) for source in sources if not (isinstance(source, RunFolder) and source in older)]


def table(rows: list[Standing]) -> None:
    downloads("board", lambda form: board_text(rows, form))  # above it, where its toolbar then covers nothing
    worded = board_cells(shown := told_apart(rows))
    formats = {board_heading(each): f"%.{on_the_scale(each, 0)[1]}f" for row in rows for each in row.result.measures}
    has_a_small_cost = any(0 < row.result.spend.usd < 0.01 for row in rows)
    formats |= {"Cost": "$%.4f" if has_a_small_cost else "dollar", "Time": "%.0f s"}
    cells = [
        {key: None if key in formats else cell for key, cell in words.items()}
        | {key: value for key, value in board_numbers(row).items() if key in words}
        | {"Cost is": cost_caveat(row.result)}
        for words, row in zip(worded, shown, strict=True)
    ]
    headings = [*worded[0], "Cost is"]
    headings.insert(headings.index("Cost") + 1, headings.pop())
    alike = {key: cells[0][key] for key in _SAID_ONCE if len({each[key] for each in cells}) == 1}
    headings = [each for each in headings if each not in alike]
    numbers = {heading: st.column_config.NumberColumn(format=form) for heading, form in formats.items()}
    columns = {
        "Name": st.column_config.TextColumn(pinned=True),
        "Cost is": st.column_config.TextColumn(width=80),
        **numbers,
    }
    height: int | Literal["content"] = "content" if len(rows) <= 25 else 780
    st.dataframe(cells, height=height, column_order=headings, column_config=columns, placeholder="–", row_height=30)
    st.html(markup.tag("p", "Scroll the table sideways for its other columns →", "vm-muted vm-when-narrow"))
    of_all = ", ".join(f"{key.lower()} {value}" for key, value in alike.items() if value not in ("", "–"))
    text.notes([*([f"All rows: {of_all}."] if of_all else []), *board_notes(shown)])


def downloads(name: str, render: Callable[[str], str]) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for form, (label, suffix) in FORMATS.items():
            file = f"{name}.{suffix}"
            st.download_button(label, render(form), file, key=f"{name}_{form}", on_click="ignore", icon=DOWNLOAD_ICON)


def cost_chart(rows: list[Standing]) -> None:
    dots = [
        Dot(row.result.name, ruler(row.result), cost, row.result.totals.exact_means.success or 0, interval)
        for row in rows
        if (cost := row.result.cost_of_an_episode) is not None and (interval := row.success_interval)
    ]
    success_against_cost(dots, "95% interval")


def episode_grid(results: list[Result]) -> None:
    """A cell for each scored episode; a click on an agent's opens its log."""
    st.html(markup.tag("h3", "Episodes: click one to read its log"))
    rulers = list(dict.fromkeys(ruler(each) for each in results if each.scored))
    chosen_ruler = st.selectbox("Split", rulers, label_visibility="collapsed", width=300) if rulers[1:] else None
    shown = [each for each in results if each.scored and chosen_ruler in (None, ruler(each))][:GRID_ROWS]
    if not shown:
        return
    cells = [(row, score) for row, each in enumerate(shown) for score in each.scores.values()]
    last = max(score.index for _, score in cells)
    traces = [
        {
            "x": [score.index for _, score in cells if score.passed == passed],
            "y": [row for row, score in cells if score.passed == passed],
            "marker": MARKERS[badge]
            | {"size": 12 if last < 40 else 7 if last < 120 else 3, "symbol": "square" if passed else "x"},
            **{"type": "scatter" if len(cells) < 5000 else "scattergl", "mode": "markers", "name": badge},
            "hovertemplate": f"Episode %{{x}}: {badge}<extra></extra>",
        }
        for badge, passed in (("pass", True), ("fail", False))
    ]
    names = {"tickvals": list(range(len(shown))), "ticktext": [html.escape(each.name) for each in shown]}
    layout = {
        "yaxis": names | {"range": [len(shown) - 0.5, -0.5], "zeroline": False, "fixedrange": True},
        "xaxis": {"zeroline": False, "tickformat": "d", "dtick": 1 if last < 12 else None},
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "showlegend": False,
    }
    height = 50 + 26 * max(len(shown), 3)
    picked = plot({"data": traces, "layout": layout}, height, key="board_grid", on_select="rerun")
    for point in picked.selection.points[:1]:
        row = int(point["y"])
        played = shown[row].by_index.get(int(point["x"])) if row < len(shown) else None
        if played and (where := urls.log_of(played)):
            urls.go_to("monitor", **where)
        st.caption("A person's walk has no log. To see it, open an agent's, and lay the person over its map.")
