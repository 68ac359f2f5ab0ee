"""Walk on from one step of an agent's episode."""

from bridges.errors import NotFound
from vlnmon.store import list_all
from vlnmon.ui.shell import refresh
from vlnmon.ui.takeover import panel
from vlnmon.ui.widgets import selection, text

with text.problems_shown():
    run = selection.chosen_run(list_all())
    if run is None or (index := selection.chosen_episode(run)) is None:
        raise NotFound("There is no episode to take over.")
    panel.draw(run, index)

refresh.keep_fresh()
