"""A Plotly figure that is made once and shown to many."""

from typing import Any

from plotly.graph_objects import Figure

from vlnmon.formats import Json


class FixedFigure(Figure):  # type: ignore[misc]
    """Streamlit asks for its dict at each rerun, and Plotly would copy all of it each time."""

    def __init__(self, traces: list[Json], layout: Json) -> None:
        super().__init__(traces, layout)
        self._as_dict: Json = super().to_dict()

    def to_dict(self) -> dict[str, Any]:
        return self._as_dict
