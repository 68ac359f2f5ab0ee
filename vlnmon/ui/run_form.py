"""The fields of a run. They come from RunSpec and the table of harnesses, so a new harness needs nothing here."""

from typing import Any

import streamlit as st
from pydantic import ValidationError

from bridges.errors import Problem
from bridges.splits import Split
from bridges.tools import CONDITIONS
from vlnmon.artifacts.files import Json, loads
from vlnmon.runs.briefing import PLACEHOLDERS
from vlnmon.runs.harnesses import HARNESSES
from vlnmon.runs.spec import RunSpec
from vlnmon.splits import available_splits, default_split

DEFAULTS = RunSpec()
IN_URL: Json = {"bind": "query-params"}
"""The main fields survive a reload."""


def _help(name: str) -> str | None:
    return RunSpec.model_fields[name].description


def _number(label: str, name: str, **options: Any) -> int:
    """It has no bounds of its own: a widget would keep its old value in silence, where RunSpec names the fault."""
    return st.number_input(label, value=int(getattr(DEFAULTS, name)), help=_help(name), key=name, **options)


def split_field(in_use: Split | None = None) -> str | None:
    """None while the default has namesakes, and none of them has been chosen."""
    splits = available_splits()
    if in_use and "split" not in st.query_params and "split" not in st.session_state:
        st.session_state["split"] = in_use.name
    return st.selectbox(
        "Split",
        splits,
        list(splits).index(default) if (default := default_split()) in splits else None,
        help="`demo100` and `practice` are the built-in demo world. The others, from VLNMON_DATA, run on habitat.",
        key="split",
        **IN_URL,
    )


def main_fields() -> Json:
    harness = st.selectbox("Agent", HARNESSES, format_func=lambda key: HARNESSES[key].label, key="agent", **IN_URL)
    info = HARNESSES[harness]
    model: str | None
    if info.models:
        model = st.selectbox("Model", info.models, key=f"{info.key}_model", **IN_URL)
    else:
        hint = "Required" if info.needs_model else "The agent's default"
        model = st.text_input("Model", placeholder=hint, help=_help("model"), key=f"{info.key}_model", **IN_URL)
    split = split_field()
    left, right = st.columns(2)
    episodes = left.text_input("Episodes", DEFAULTS.episodes, help=_help("episodes"), key="episodes", **IN_URL)
    with right:
        max_turns = _number("Max turns", "max_turns", **IN_URL)
    return {"harness": harness, "model": model or None, "split": split, "episodes": episodes, "max_turns": max_turns}


def more_fields(harness: str) -> Json:
    info = HARNESSES[harness]
    placeholders = ", ".join(f"`{{{name}}}`" for name in PLACEHOLDERS)
    extras = ", ".join(f"`{key}`" for key in info.extras) or "none"
    cap: Json = {"value": None, "placeholder": "None"}
    return {
        "workers": _number("Workers", "workers"),
        "detach": st.toggle("Detach", help=_help("detach"), key="detach"),
        "standard": st.toggle("Standard protocol", help=_help("standard"), key="standard"),
        "max_episode_cost": st.number_input("Cap per episode ($)", help=_help("max_episode_cost"), **cap),
        "max_run_cost": st.number_input("Cap per run ($)", help=_help("max_run_cost"), **cap),
        "condition": st.selectbox("Condition", CONDITIONS, help=_help("condition"), key="condition"),
        "tier": st.selectbox("Tier", info.tiers, help=_help("tier"), key=f"{info.key}_tier"),
        "name": st.text_input("Name", help=_help("name"), key="name").strip() or None,
        "briefing": st.text_area("Briefing", help=f"{_help('briefing')} It may use {placeholders}.") or None,
        "extra": st.text_input(
            "Extra", placeholder="{}", help=f"{_help('extra')} As JSON. Its keys: {extras}.", key=f"{info.key}_extra"
        ),
        "rgb_resolution": _number("Resolution (px)", "rgb_resolution"),
        "step_budget": _number("Step budget", "step_budget"),
        "episode_timeout": _number("Episode timeout", "episode_timeout"),
    }


def to_spec(fields: Json) -> RunSpec:
    try:
        given = fields | {"extra": loads(fields["extra"].strip() or "{}")}
        return RunSpec(**{key: value for key, value in given.items() if value != getattr(DEFAULTS, key)})
    except ValidationError as error:
        first = error.errors()[0]
        raise Problem(f"{first['loc'][0]}: {first['msg']}.") from error
    except ValueError as error:
        raise Problem(f'Extra must be JSON, like {{"seed": 1}}: {error}.') from error
