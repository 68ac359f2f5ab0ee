"""The fields of a run. They come from RunSettings and the table of harnesses, so a new harness needs nothing here."""

import streamlit as st
from pydantic import ValidationError

from bridges.errors import Problem
from bridges.registry import Registry
from bridges.tools.conditions import CONDITIONS
from vlnmon.formats import Json, loads
from vlnmon.harnesses.harness import Harness
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.model import SETTINGS, RunSettings, first_fault
from vlnmon.parts.by_name import conditions, harnesses, protocols
from vlnmon.parts.published import published
from vlnmon.runs.briefing import PLACEHOLDERS
from vlnmon.ui.widgets import text
from vlnmon.ui.widgets.split_field import body_field, split_field

DEFAULTS = RunSettings()
IN_URL: Json = {"bind": "query-params"}
"""The main fields survive a reload."""


def _help(name: str) -> str | None:
    return RunSettings.model_fields[name].description


def offered() -> tuple[Registry[Harness], list[str], str | None]:
    """The harnesses and conditions, and what is wrong with the lab's file if its own are left out."""
    try:
        return harnesses(), list(conditions()), None
    except Problem as problem:
        return HARNESSES, list(CONDITIONS), str(problem)


def main_fields() -> RunSettings:
    agents, _, fault = offered()
    harness = st.selectbox("Agent", agents, format_func=lambda key: agents[key].label, key="agent", **IN_URL)
    if fault:
        text.message("error", "Your own parts are left out", fault)
    entry = agents[harness]
    key = f"{entry.key or entry.name}_model"
    model: str | None
    if entry.models:
        model = st.selectbox("Model", entry.models, key=key, **IN_URL)
    else:
        hint = "Required" if entry.needs_model else "The agent's default"
        model = st.text_input("Model", placeholder=hint, help=_help("model"), key=key, **IN_URL)
    split = split_field()
    episodes = st.text_input("Episodes", DEFAULTS.episodes, help=_help("episodes"), key="episodes", **IN_URL)
    # No field has bounds of its own: a widget would keep its old value in silence, where RunSettings names the fault.
    turns = st.number_input("Max turns", value=DEFAULTS.max_turns, help=_help("max_turns"), key="max_turns", **IN_URL)
    return RunSettings(harness=harness, model=model or None, split=split, episodes=episodes, max_turns=turns)


def _key(name: str, harness: str) -> str:
    return f"{harness}_{name}" if name in ("tier", "extra", "options") else name


def more_fields(harness: str) -> None:
    """One for each setting that has a label. Those on how to run come first."""
    agents, names, fault = offered()
    entry = agents[harness]
    choices = {"condition": names, "tier": list(entry.tiers)}
    extras = "any" if entry.extras is None else ", ".join(f"`{key}`" for key in entry.extras) or "none"
    more_help = {"briefing": f"It may use {', '.join(f'`{{{name}}}`' for name in PLACEHOLDERS)}."}
    more_help.update(extra=f"JSON, with the keys: {extras}.")
    for name, setting in sorted(SETTINGS.items(), key=lambda each: each[1].role != "how"):
        default, label = getattr(DEFAULTS, name), setting.label
        kept: Json = {"help": f"{_help(name) or ''} {more_help.get(name, '')}".strip() or None}
        kept.update(key=_key(name, harness), persist_state="session")
        if label is None:
            continue
        if name in choices:
            st.selectbox(label, choices[name], **kept)
        elif name == "protocol":
            st.selectbox(label, published() if fault else protocols(), index=None, placeholder="None", **kept)
        elif name == "body":
            body_field(**kept)
        elif isinstance(default, bool):
            st.toggle(label, **kept)
        elif setting.range:
            step = 1 if isinstance(setting.range[0], int) else None
            shown = None if setting.hint or default is None else int(default)
            st.number_input(label, value=shown, step=step, placeholder=setting.hint or "None", **kept)
        else:
            (st.text_area if name == "briefing" else st.text_input)(label, placeholder=setting.hint, **kept)


def _more(harness: str) -> Json:
    return {name: st.session_state.get(_key(name, harness)) for name in RunSettings.model_fields}


def as_typed(main: RunSettings) -> str:
    return repr((main, _more(main.harness)))


def settings_in(main: RunSettings) -> RunSettings:
    """With the fields under More, from the session, since they are not drawn while it is folded."""
    given = {name: value for name, value in _more(main.harness).items() if value not in (None, "")}
    given |= main.model_dump(exclude_unset=True)
    try:
        given["extra"] = loads(str(given.get("extra", "")).strip() or "{}")
        given["options"] = loads(str(given.get("options", "")).strip() or "null")
        given["name"] = given.get("name", "").strip() or None
        changed = {
            key: value for key, value in given.items() if value != getattr(DEFAULTS, key) or key == "rgb_resolution"
        }
        # The standard protocol fills in whatever is left unset, so the episodes that are shown are always set.
        return RunSettings.model_validate(changed | {"episodes": main.episodes})
    except ValidationError as error:
        raise Problem("{}: {}.".format(*first_fault(error))) from error
    except ValueError as error:
        raise Problem(f'Extra and Options must be JSON, like {{"seed": 1}}: {error}.') from error
