"""A run that keeps a protocol: its settings are filled in from that, and what contradicts it is refused."""

from bridges.body import Body
from bridges.errors import Problem
from bridges.tasks import TASKS
from bridges.tasks.task import Task
from bridges.tools.aids import PANORAMA
from bridges.tools.conditions import BARE
from vlnmon.formats import Json
from vlnmon.model import Method, RunSettings
from vlnmon.model.own_body import BodyEntry
from vlnmon.parts.by_name import bodies, condition_of, protocol_named, protocols
from vlnmon.parts.published import STANDARD

_LIMITS = ("rgb_resolution", "depth_resolution", "step_budget", "max_turns", "episode_timeout")
_WAYPOINTS = ("depth", PANORAMA, "move")
_RESTS_ON = {"clearance": ("depth",), "depth_at": ("depth",), "go_to_pixel": ("depth", "move")}
_RESTS_ON |= {"map": ("depth", "pose"), "goto": _WAYPOINTS, **{name: (name,) for name in (*_WAYPOINTS, "pose")}}
"""The senses and actions that each part of a condition uses."""


def body_of(name: str) -> Body:
    entry = protocol_named(name)
    return (
        entry.body.named(name) if isinstance(entry.body, BodyEntry) else bodies()[entry.body or TASKS[entry.task].body]
    )


def fixed_by(name: str) -> Json:
    entry, body = protocol_named(name), body_of(name)
    limits = {key: value for key in _LIMITS if (value := getattr(entry, key)) is not None}
    return {"body": body.name, "rgb_resolution": body.frame[0], "depth_resolution": None} | limits


def pinned(request: RunSettings) -> RunSettings:
    if request.protocol == STANDARD:
        return request.model_copy(update={"protocol": None, "standard": True})
    if (name := request.protocol) is None:
        return request
    if request.standard:
        raise Problem(f"A run keeps one protocol: {name} or the standard one.")
    for key, value in (fixed := fixed_by(name)).items():
        if request.recorded(key) not in (None, value):
            raise Problem(
                f"The protocol {name} fixes {key} at {value or 'its default'}. Leave it out, or name no protocol."
            )
    usual = name if protocol_named(name).condition else BARE.name
    return request.model_copy(update=fixed | {"condition": request.recorded("condition") or usual})


def require_kept(spec: RunSettings, method: Method | None, task: Task) -> None:
    if spec.protocol is None:
        return
    entry, condition = protocol_named(spec.protocol), condition_of(spec, method)
    if task.name != entry.task:
        raise Problem(f"The protocol {spec.protocol} is for {entry.task}, and the split given is of {task.name}.")
    used = {
        each for part in (*condition.tools, *condition.aids, *condition.tool_senses) for each in _RESTS_ON.get(part, ())
    }
    if more := sorted(used - {*entry.senses, *entry.actions}):
        raise Problem(
            f"The condition {spec.condition} uses {' and '.join(more)}, which the protocol {spec.protocol} lacks."
        )


def with_its_measures(spec: RunSettings, task: Task) -> Task:
    shown = protocol_named(spec.protocol).measures if spec.protocol else []
    known = [each.name for each in task.measures]
    if unknown := [name for name in shown if name not in known]:
        raise Problem(f"The protocol {spec.protocol} names {unknown[0]}, and {task.title} has {', '.join(known)}.")
    return task.showing(shown)


def protocol_rows() -> list[Json]:
    return [
        {"name": name, **entry.model_dump(), **fixed_by(name), "numbers": vars(body_of(name))}
        for name, entry in protocols().items()
    ]
