"""Plotly figures: how each is drawn, and one that is made once and shown to many."""

from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from vlnmon.formats import Json


class FixedFigure(Figure):  # type: ignore[misc]
    """Streamlit asks for its dict at each rerun, and Plotly would copy all of it each time."""

    def __init__(self, figure: Json) -> None:
        super().__init__(figure)
        self._as_dict: Json = super().to_dict()

    def to_dict(self) -> dict[str, Any]:
        return self._as_dict


def plot(figure: FixedFigure | Json, height: int, **more: Any) -> Any:
    return st.plotly_chart(figure, height=height, selection_mode="points", config={"displayModeBar": False}, **more)
