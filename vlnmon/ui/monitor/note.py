"""A reader's note on an episode: its words for everyone, and its editor."""

import streamlit as st

from vlnmon.formats import Json
from vlnmon.model import Note, plain
from vlnmon.results.episodes.notes import LONGEST_LABEL, Notes
from vlnmon.store import Trace
from vlnmon.ui.widgets import background, text

DRAFT: Json = {"persist_state": "session", "on_change": "ignore"}
"""It outlasts a closed editor, and leaving its field starts no rerun that could race the press of Save note."""


def show(notes: Notes, index: int) -> None:
    if notes.damage:
        text.message("error", "The notes cannot be shown", notes.damage)
    elif words := plain(notes.on(index).text).strip():
        text.message("info", "Note", words)
    if labeller := notes.on(index).labelled_by:
        text.notes([f"The label is by {plain(labeller)}."])


def editor(trace: Trace, note: Note) -> None:
    episode = f"{trace.folder.address}/{trace.index}"
    keys = f"label:{episode}", f"note:{episode}"
    now = plain(note.label), plain(note.text)
    opened_as: dict[str, str] = st.session_state.setdefault("notes_opened", {})
    for key, stored in zip(keys, now, strict=True):
        if key not in st.session_state or st.session_state[key] == opened_as.get(key) != stored:  # not edited
            st.session_state[key] = opened_as[key] = stored

    def save() -> None:
        """Only the fields that were edited, since somebody else may have set the others meanwhile."""
        label, words = (None if st.session_state[key] == opened_as[key] else st.session_state[key] for key in keys)
        background.press(trace.save_note, Note(label and label.strip(), words))
        if background.succeeded():
            opened_as.update({key: st.session_state[key] for key in keys})
            st.toast(f"The note on episode {trace.index} is saved.")

    with st.popover("Note", key="note", on_change="rerun") as opened, st.container(key="note_editor"):
        if opened.open:
            st.text_input("Label", max_chars=LONGEST_LABEL, key=keys[0], width=320, **DRAFT)
            st.text_area("Note", key=keys[1], **DRAFT)
            st.button("Save note", key=f"save:{episode}", on_click=save)
