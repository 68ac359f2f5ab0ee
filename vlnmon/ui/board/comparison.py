"""Two results side by side."""

import streamlit as st

from bridges.tasks.r2r_ce import SUCCESS
from vlnmon.formats import dumps, loads
from vlnmon.model import Result, hash_of_text, joined, plain
from vlnmon.results import lookup, markup
from vlnmon.results.captions import full_source
from vlnmon.results.compare.comparison import compare
from vlnmon.results.compare.pairing import paired_up
from vlnmon.results.compare.table import comparison_facts, comparisons_text
from vlnmon.results.measures import columns_of
from vlnmon.results.player.walk import walk_for_player
from vlnmon.store import RunFolder
from vlnmon.ui.board.standings import downloads
from vlnmon.ui.shell.urls import figure_url, frame_url, log_of, page_url
from vlnmon.ui.widgets import components, text

_DRAWN = {"pdf": "Figure of both (PDF)", "mp4": "Video of both"}


def draw(known: dict[str, lookup.Source]) -> None:
    st.html(markup.tag("h3", "Compare"))
    hint = "One result, or several shards"
    sides = [
        column.multiselect(side, known, placeholder=hint, key=side.lower(), bind="query-params")
        for side, column in zip("AB", st.columns(2), strict=True)
    ]
    if not all(sides):
        return
    a, b = paired_up(*(joined([lookup.load(known[name]) for name in names]) for names in sides))
    tested = {each.name: each.label for each in columns_of([a, b], ranked=True)}
    metric = st.selectbox("Measure to test", tested, list(tested).index(SUCCESS.name), tested.__getitem__, width=300)
    found = compare(a, b, metric)
    left, right = st.columns(2, gap="medium")
    with left:
        passes = ("A passes", found.both, len(found.only_a))
        fails = ("A fails", len(found.only_b), found.neither)
        st.html(markup.table([("", "B passes", "B fails"), passes, fails]))
        for side, episodes in (("A", found.only_a), ("B", found.only_b)):
            links = " ".join(_links(index, a, b) for index in episodes)
            st.html(f"<p>{markup.tag('b', f'Only {side} passes:')} {links or 'none'}</p>")
        text.notes(found.notes)
    with right:
        facts = comparison_facts(found).items()
        st.html(markup.table([fact for fact in facts if not fact[0].startswith(("Both", "Only"))]))
    downloads("comparison", lambda form: comparisons_text([found], form))
    _side_by_side(a, b, [*found.only_a, *found.only_b])


def _side_by_side(a: Result, b: Result, differing: list[int]) -> None:
    """The episodes on which they differ come first."""
    indices = list(dict.fromkeys([*sorted(differing), *sorted(a.scores.keys() & b.scores.keys())]))
    labels = {index: f"Episode {index}: A {a.badges[index]}, B {b.badges[index]}" for index in indices}
    index = st.selectbox("Play side by side", indices, format_func=labels.__getitem__, width=300)
    ours, theirs = a.by_index[index], b.by_index[index]
    text.notes([plain(a.scores[index].instruction)])
    both = [full_source(ours), full_source(theirs)]
    links = (markup.download(label, figure_url(suffix, both, ours.index)) for suffix, label in _DRAWN.items())
    st.html(f'<div class="vm-line vm-downloads">{"".join(links)}</div>')
    sides = [
        {
            "title": f"{side}: {own.source}",
            "index": own.index,
            "frame": frame_url(RunFolder(own.folder)),
            "walk": vars(walk_for_player(own, beside=other)),
        }
        for side, own, other in (("A", ours, theirs), ("B", theirs, ours))
    ]
    shows = dumps([ours.folder, theirs.folder, index])
    components.player("side_by_side", shows=hash_of_text(shows), sides=loads(dumps(sides)), step=None)


def _links(index: int, a: Result, b: Result) -> str:
    """To each side's log, with the other side laid over its map."""
    sides = {"A": (a.by_index[index], b.by_index[index]), "B": (b.by_index[index], a.by_index[index])}
    links = (
        markup.link(side, page_url(**where, over=full_source(other)))
        for side, (own, other) in sides.items()
        if (where := log_of(own))
    )
    return f'<span class="vm-chip">{index} {" ".join(links)}</span>'
