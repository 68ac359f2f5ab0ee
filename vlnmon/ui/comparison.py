"""Two results side by side."""

import streamlit as st

from vlnmon.analysis import lookup
from vlnmon.analysis.compare import compare
from vlnmon.analysis.matching import joined
from vlnmon.analysis.results import Results
from vlnmon.export.scoreboard import comparison_cells, comparison_text
from vlnmon.ui import board, text
from vlnmon.ui.urls import page_url


def draw(known: dict[str, lookup.Source]) -> None:
    st.html(text.tag("h3", "Compare"))
    hint = "One result, or several shards"
    sides = [
        column.multiselect(side, known, placeholder=hint, key=side.lower(), bind="query-params")
        for side, column in zip("AB", st.columns(2), strict=True)
    ]
    if not all(sides):
        return
    a, b = (joined([lookup.load(known[name]) for name in names]) for names in sides)
    found = compare(a, b)
    left, right = st.columns(2, gap="medium")
    with left:
        square = [
            ("", "B passes", "B fails"),
            ("A passes", found["both"], found["only_a"]),
            ("A fails", found["only_b"], found["neither"]),
        ]
        st.html(text.table(square))
        for side in "ab":
            links = " ".join(_links(index, a, b) for index in found[f"only_{side}_episodes"])
            st.html(f"<p>{text.tag('b', f'Only {side.upper()} passes:')} {links or 'none'}</p>")
        board.notes(found["notes"])
    with right:
        facts = [tuple(row.values()) for row in comparison_cells(found)]
        st.html(text.table([fact for fact in facts if not fact[0].startswith(("Both", "Only"))]))
    board.downloads("comparison", lambda form: comparison_text(found, form))


def _links(index: int, a: Results, b: Results) -> str:
    runs = {side: run for side, each in (("A", a), ("B", b)) if (run := each.by_episode[index].run)}
    links = (text.link(side, page_url(source=run.source, run=run.name, episode=index)) for side, run in runs.items())
    return f'<span class="vm-chip">{index} {" ".join(links)}</span>'
