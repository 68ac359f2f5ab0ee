"""Why the Board's results failed, which episodes are hard, and what a smaller budget would have given."""

import html

import streamlit as st

from vlnmon.model import Played, Result, counted
from vlnmon.results import markup
from vlnmon.results.failures.budgets import BUDGETS, IS_A_BOUND, success_within
from vlnmon.results.failures.groups import GROUPINGS, Group, failures, unsolved
from vlnmon.results.failures.table import by_source, failure_cells, failure_notes, hard_episodes, title
from vlnmon.ui.shell.urls import log_of, page_url
from vlnmon.ui.widgets import text
from vlnmon.ui.widgets.charts import plot

MOST_RUNS = 8
MOST_LINKS = 30
MOST_CURVES = 12


def draw(results: list[Result]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.tag("h3", "Why episodes fail"), width="content")
        chosen = st.segmented_control(
            "By",
            GROUPINGS,
            default="cause",
            format_func=title,
            key="by",
            bind="query-params",
            label_visibility="collapsed",
        )
    by = chosen or "cause"
    if groups := failures(results, by):
        head = "".join(markup.tag("th", heading) for heading in [*failure_cells(groups[0], by), "Their logs"])
        rows = "".join(_row(group, by) for group in groups)
        st.html(f'<div class="vm-wide"><table class="vm-failures"><tr>{head}</tr>{rows}</table></div>')
    text.notes(failure_notes(results, by))
    for heading, own in hard_episodes(unsolved(results)).items():
        links = _links([each.tries[0] for each in own], 10 * MOST_LINKS)
        st.html(f'<p class="vm-links">{markup.tag("b", f"{heading}:")} {links}</p>')


def _row(group: Group, by: str) -> str:
    runs = list(by_source(group.failed).items())
    logs = [f"<div>{markup.tag('span', f'{run} ({len(own)}):', 'vm-muted')} {_links(own)}</div>" for run, own in runs]
    folded = markup.tag("summary", f"and {counted(len(runs) - MOST_RUNS, 'more run')}", "vm-muted")
    more = f"<details>{folded}{''.join(logs[MOST_RUNS:])}</details>" if runs[MOST_RUNS:] else ""
    cells = "".join(markup.tag("td", cell) for cell in failure_cells(group, by).values())
    return f'<tr>{cells}<td class="vm-links">{"".join(logs[:MOST_RUNS])}{more}</td></tr>'


def _links(played: list[Played], most: int = MOST_LINKS) -> str:
    places = ((str(each.index), log_of(each)) for each in played[:most])
    links = [markup.link(index, page_url(**where)) if where else index for index, where in places]
    return " ".join([*links, "…"] if played[most:] else links)


def budget_chart(results: list[Result]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.tag("h3", "Success within a budget of"), width="content")
        chosen = st.segmented_control("Budget", BUDGETS, default="steps", key="budget", label_visibility="collapsed")
    budget = chosen or "steps"
    curves = {each.name: curve for each in results if (curve := success_within(each, budget))}
    if not curves:
        st.caption(f"None of these has a success with a record of its {budget}.")
        return
    end = 1.05 * max(curve[-1][0] for curve in curves.values())
    traces = [
        {
            "x": [0, *(amount for amount, _ in curve), end],
            "y": [0, *(rate for _, rate in curve), curve[-1][1]],
            **{"name": html.escape(name), "mode": "lines", "line": {"shape": "hv"}, "showlegend": True},
        }
        for name, curve in list(curves.items())[:MOST_CURVES]
    ]
    axes = {
        "xaxis": {"title": f"{budget.capitalize()} in an episode"},
        "yaxis": {"title": "SR", "rangemode": "tozero", "tickformat": ".0%"},
    }
    plot({"data": traces, "layout": axes | {"margin": {"l": 0, "r": 0, "t": 0, "b": 0}}}, 300, key="budget_chart")
    notes = [IS_A_BOUND]
    if len(curves) < len(results):
        notes.append(f"A result has no curve unless it has a success with a record of its {budget}.")
    if len(curves) > MOST_CURVES:
        notes.append(f"The first {MOST_CURVES} results are drawn.")
    text.notes(notes)
