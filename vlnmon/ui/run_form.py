"""The fields of a run. They come from RunSpec and the table of harnesses, so a new harness needs nothing here."""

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
    episodes = st.text_input("Episodes", DEFAULTS.episodes, help=_help("episodes"), key="episodes", **IN_URL)
    # No field has bounds of its own: a widget would keep its old value in silence, where RunSpec names the fault.
    max_turns = st.number_input(
        "Max turns", value=DEFAULTS.max_turns, help=_help("max_turns"), key="max_turns", **IN_URL
    )
    return {"harness": harness, "model": model or None, "split": split, "episodes": episodes, "max_turns": max_turns}


def _key(name: str, harness: str) -> str:
    return f"{harness}_{name}" if name in ("tier", "extra") else name


def more_fields(harness: str) -> None:
    info = HARNESSES[harness]
    placeholders = ", ".join(f"`{{{name}}}`" for name in PLACEHOLDERS)
    extras = ", ".join(f"`{key}`" for key in info.extras) or "none"

    def kept(name: str, more_help: str = "") -> Json:
        return {
            "help": f"{_help(name) or ''} {more_help}".strip() or None,
            "key": _key(name, harness),
            "persist_state": "session",
        }

    def number(label: str, name: str) -> None:
        st.number_input(label, value=int(getattr(DEFAULTS, name)), **kept(name))

    number("Workers", "workers")
    st.toggle("Detach", **kept("detach"))
    st.toggle("Standard protocol", **kept("standard"))
    st.number_input("Cap per episode ($)", value=None, placeholder="None", **kept("max_episode_cost"))
    st.number_input("Cap per run ($)", value=None, placeholder="None", **kept("max_run_cost"))
    st.selectbox("Condition", CONDITIONS, **kept("condition"))
    st.selectbox("Tier", info.tiers, **kept("tier"))
    st.text_input("Name", **kept("name"))
    st.text_area("Briefing", **kept("briefing", f"It may use {placeholders}."))
    st.text_input("Extra", placeholder="{}", **kept("extra", f"JSON, with the keys: {extras}."))
    number("Resolution (px)", "rgb_resolution")
    number("Step budget", "step_budget")
    number("Episode timeout", "episode_timeout")


def more_values(harness: str) -> Json:
    """From the session, since the fields are not drawn while More is folded."""
    defaults = DEFAULTS.model_dump() | {"extra": ""}
    values = {name: st.session_state.get(_key(name, harness), default) for name, default in defaults.items()}
    return values | {"name": (values["name"] or "").strip() or None, "briefing": values["briefing"] or None}


def to_spec(fields: Json) -> RunSpec:
    try:
        given = fields | {"extra": loads(fields["extra"].strip() or "{}")}
        return RunSpec(**{key: value for key, value in given.items() if value != getattr(DEFAULTS, key)})
    except ValidationError as error:
        first = error.errors()[0]
        raise Problem(f"{first['loc'][0]}: {first['msg']}.") from error
    except ValueError as error:
        raise Problem(f'Extra must be JSON, like {{"seed": 1}}: {error}.') from error
