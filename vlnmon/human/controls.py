"""A seat's controls, as a page lays them out and explains them."""

from bridges.body import Body
from bridges.tasks.task import Task
from vlnmon.formats import Json
from vlnmon.human.seat import Seat


def keys_of(task: Task, body: Body) -> str:
    """The arrows are told as a model is told of them."""
    told = (
        f"{each.symbol} {each.told.format(body=body)}."
        if each.keys.startswith("Arrow")
        else f"{each.keys.split()[0].upper()}: {each.label.lower()}."
        for each in task.actions_of(body).values()
        if each.keys and not each.ends
    )
    ending = "A letter's key answers, Enter confirms" if task.answers else "Enter asks to STOP, Enter again confirms"
    return f"{' '.join(told)} {ending}, Esc cancels."


def layout(seat: Seat) -> Json | None:
    """None unless there is a walk to show."""
    walk = seat.walk
    if walk is None or seat.state[0] != "ready":
        return None
    pad = sorted(seat.moves, key=lambda action: "←↑→".find(action.symbol or "?") % 4)
    return {
        "moment": walk.moment,
        "scored": walk.metrics is not None,
        "frame": walk.body.frame,
        "actions": list(map(vars, pad)),
        "letters": list(seat.task.answers)[: len(walk.episode.choices or ())],
    }
