"""An experiment's table, its downloads, and its plot."""

from urllib.parse import quote

import streamlit as st

from vlnmon.analysis.cells import COST, Cells, Row, setting_of
from vlnmon.export.paper_table import as_html
from vlnmon.export.table_formats import FORMAT_LABELS, FORMATS
from vlnmon.model import plain
from vlnmon.store.experiments import StoredExperiment
from vlnmon.ui.shell import refresh, visitor
from vlnmon.ui.shell.urls import api_path
from vlnmon.ui.widgets import bundle, text
from vlnmon.ui.widgets.cost_chart import Dot, success_against_cost
from vlnmon.views import markup
from vlnmon.views.paper_table import laid_out, measures_named
from vlnmon.views.tables import ruler


def draw(experiment: StoredExperiment) -> None:
    if not experiment.runs:
        return
    cells = Cells.of([result for _, result in experiment.cells])
    table = laid_out(cells, measures_named(cells, []))
    with st.container(horizontal=True, vertical_alignment="center"):
        links = _downloads(experiment.record.name)
        st.html(f'<div class="vm-line vm-downloads">{markup.tag("h3", "Table")}{links}</div>', width="content")
        if visitor.current().controls:
            with st.popover("Bundle", key="bundle", on_change="rerun") as opened:
                if opened.open:
                    bundle.offer(experiment.record.full_name, [result for _, result in experiment.cells])
    st.html(f'<div class="vm-wide">{as_html(table)}</div>')
    text.notes(table.notes)
    if refresh.painted():
        dots = (_dot(row, cells.varying) for row in cells.rows)
        success_against_cost(list(filter(None, dots)), "± s.d. over repeats", height=380)


def _downloads(name: str) -> str:
    url = f"{api_path()}/experiments/{quote(name)}/table"
    return "".join(
        markup.download(FORMAT_LABELS[form], f"{url}?format={form}", f"{name}.{suffix}")
        for form, suffix in FORMATS.items()
    )


def _dot(row: Row, varying: list[str]) -> Dot | None:
    cost = row.spread(COST).mean
    success = row.spread("success")
    if cost is None or success.mean is None:
        return None
    label = ", ".join(filter(None, (plain(setting_of(row, name)) for name in varying)))
    sd = success.sd or 0
    return Dot(label, ruler(row.runs[0]), cost, success.mean, [success.mean - sd, success.mean + sd])
