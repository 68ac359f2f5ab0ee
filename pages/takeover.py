"""Walk on from one step of an agent's episode."""

from bridges.errors import NotFound
from vlnmon.artifacts.listing import list_all
from vlnmon.ui import refresh, selection, takeover, text

with text.problems_shown():
    run = selection.chosen_run(list_all())
    if run is None or (index := selection.chosen_episode(run)) is None:
        raise NotFound("There is no episode to take over.")
    takeover.draw(run, index)

refresh.keep_fresh()
