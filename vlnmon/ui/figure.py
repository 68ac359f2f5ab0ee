"""A Plotly figure that is made once and shown to many."""

from typing import Any

from plotly.graph_objects import Figure

from vlnmon.artifacts.files import Json


class FixedFigure(Figure):
    """Streamlit asks for its dict at each rerun, and Plotly would copy all of it each time."""

    def __init__(self, traces: list[Json], layout: Json) -> None:
        super().__init__(traces, layout)
        self._as_dict = super().to_dict()

    def to_dict(self) -> dict[str, Any]:
        return self._as_dict
