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
    label_key = f"label:{episode}"
    text_key = f"note:{episode}"

    def save() -> None:
        label = st.session_state[label_key].strip()
        draft = Note(label, st.session_state[text_key], note.labelled_by if label == note.label else None)
        background.press(trace.save_note, draft)
        if Notes.of(trace.folder).on(trace.index) == draft:
            st.toast(f"The note on episode {trace.index} is saved.")

    with st.popover("Note", key="note", on_change="rerun") as opened, st.container(key="note_editor"):
        if opened.open:
            st.text_input("Label", plain(note.label), max_chars=LONGEST_LABEL, key=label_key, width=320, **DRAFT)
            st.text_area("Note", plain(note.text), key=text_key, **DRAFT)
            st.button("Save note", key=f"save:{episode}", on_click=save)
