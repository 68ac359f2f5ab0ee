"""An experiment's table, its downloads, and its plot."""

from urllib.parse import quote

import streamlit as st

from vlnmon.formats import FORMATS, to_html
from vlnmon.model import COST, plain
from vlnmon.results import markup
from vlnmon.results.board.table import ruler
from vlnmon.results.lookup import cells_of
from vlnmon.results.paper.cells import Cells, Row, setting_of
from vlnmon.results.paper.parts import BY, broken_down
from vlnmon.results.paper.table import paper_table
from vlnmon.store import StoredExperiment
from vlnmon.ui.shell import refresh, visitor
from vlnmon.ui.shell.urls import api_path
from vlnmon.ui.widgets import bundle, text
from vlnmon.ui.widgets.cost_chart import Dot, success_against_cost


def draw(experiment: StoredExperiment) -> None:
    if not experiment.runs:
        return
    cells = Cells.of(cells_of(experiment))
    by = st.session_state.get("table_by")
    table = paper_table(broken_down(cells, by))
    with st.container(horizontal=True, vertical_alignment="center"):
        links = _downloads(experiment.record.name, by)
        st.html(f'<div class="vm-line vm-downloads">{markup.tag("h3", "Table")}{links}</div>', width="content")
        st.selectbox(
            "Break down", BY, None, key="table_by", placeholder="Break down by", label_visibility="collapsed", width=170
        )
        if visitor.current().controls:
            with st.popover("Bundle", key="bundle", on_change="rerun") as opened:
                if opened.open:
                    bundle.offer(experiment.record.full_name, cells_of(experiment))
    st.html(f'<div class="vm-wide">{to_html(table)}</div>')
    text.notes(table.notes)
    if refresh.painted():
        dots = (_dot(row, cells.varying) for row in cells.rows)
        success_against_cost(list(filter(None, dots)), "± s.d. over repeats", height=380)


def _downloads(name: str, by: str | None) -> str:
    url = f"{api_path()}/experiments/{quote(name)}/table"
    return "".join(
        markup.download(label, f"{url}?format={form}{f'&by={by}' if by else ''}", f"{name}.{suffix}")
        for form, (label, suffix) in FORMATS.items()
    )


def _dot(row: Row, varying: list[str]) -> Dot | None:
    cost = row.spread(COST.name).mean
    success = row.spread("success")
    if cost is None or success.mean is None:
        return None
    label = row.named.label or ", ".join(filter(None, (plain(setting_of(row, name)) for name in varying)))
    sd = success.sd or 0
    return Dot(label, ruler(row.runs[0]), cost, success.mean, [success.mean - sd, success.mean + sd])
