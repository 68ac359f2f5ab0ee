"""The actions that the env carried out in a walk, from what the walk has left."""

from collections.abc import Iterator

from bridges.actions import RIGHT
from bridges.body import Body
from bridges.errors import Problem
from bridges.tools.answering import ANSWER, letter_in
from bridges.tools.builtin import LOOK_AROUND, STEP
from vlnmon.formats.loose import fields
from vlnmon.model import Played
from vlnmon.model.events import Call, Event, Reply
from vlnmon.store import Trace


def _steps_after_calls(events: list[Event]) -> Iterator[tuple[Call, int]]:
    """Each tool call that was answered, and the number of steps taken when it was."""
    waiting: dict[str | None, Call] = {}
    steps = 0
    for event in events:
        if isinstance(event, Call):
            waiting[event.id] = event
        elif isinstance(event, Reply) and event.call in waiting:
            steps = max(steps, event.status.steps or 0)
            yield waiting.pop(event.call), steps


def cut_poses(played: Played) -> str | None:
    """What is wrong with poses that end before the walk did."""
    trace = Trace.of(played)
    steps = played.score.steps_taken if played.score else None
    if steps is None or not trace.pose_file.exists() or (kept := len(trace.poses())) > steps:
        return None
    return f"{trace.pose_file.parent.name}/{trace.pose_file.name} is damaged: {kept} of {steps + 1:g} poses can be read"


def executed(played: Played) -> list[tuple[int, str | None]]:
    """Each action that the env carried out, with the id of its call: from recorded poses, or else from the log."""
    trace = Trace.of(played)
    if played.origin.kind == "predictions":
        raise Problem("An imported path has positions, and no actions.")
    if played.origin.keeps_poses and (poses := trace.poses()) and not cut_poses(played):
        return [(pose.action, pose.call) for pose in poses if pose.action is not None]
    events = trace.events()
    body = played.origin.body
    known_actions = list(played.origin.task.actions_of(body))
    answered = list(_steps_after_calls(events))
    known = {call.id for call, _ in answered}
    total = int(played.record.steps_taken or 0) if played.record else 0
    # The call that ends an episode may have run and got no result.
    unanswered = [(event, total) for event in events if isinstance(event, Call) and event.id not in known]
    done: list[tuple[int, str | None]] = []
    for call, steps in answered + unanswered:
        count = max(0, steps - len(done))
        if call.tool in ("goto", "move", "go_to_pixel") and count:
            raise Problem(
                "its moves went through a waypoint model or free turns, and without its poses cannot be replayed"
            )
        done += [(action, call.id) for action in _asked_for(call, body)[:count] if action in known_actions]
    answers = played.origin.task.answers
    said = (fields(each.input).get("letter") for each in events if isinstance(each, Call) and each.tool == ANSWER.name)
    letters = [letter for text in said if (letter := letter_in(str(text), dict.fromkeys(answers, "")))]
    return done + [(answers[letter], None) for letter in letters[-1:]]


def free_turns(played: Played) -> list[float | None]:
    """For each of those actions, the heading that the body was turned to before it. Empty if it never was."""
    faced = (
        [pose.faced for pose in Trace.of(played).poses()[1:]] if played.origin.ours and not cut_poses(played) else []
    )
    return faced if any(each is not None for each in faced) else []


def _asked_for(call: Call, body: Body) -> list[int]:
    if call.tool == LOOK_AROUND.name:
        return [RIGHT] * body.turns_for(360)
    return call.actions or [] if call.tool == STEP.name else []
