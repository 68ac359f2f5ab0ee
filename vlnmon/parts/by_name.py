"""The harnesses, conditions and bodies that can be chosen by name: the built-in ones, and those of `vlnmon.yaml`."""

from dataclasses import replace
from pathlib import Path

from bridges.body import BODIES, Body
from bridges.errors import Problem
from bridges.registry import Registry
from bridges.splits import Split
from bridges.tasks.task import Task
from bridges.tools.aids import CallBudget
from bridges.tools.conditions import CONDITIONS, Condition, Terms
from vlnmon.harnesses.harness import Harness
from vlnmon.harnesses.registry import HARNESSES, own_harness
from vlnmon.model import HarnessEntry, Method, RunSettings, as_name
from vlnmon.model.protocol import ProtocolEntry
from vlnmon.parts.lab_file import read_lab
from vlnmon.parts.published import published


def harnesses() -> Registry[Harness]:
    return Registry("harness", *HARNESSES.values(), *(own_harness(*each) for each in read_lab().harnesses.items()))


def conditions() -> Registry[Condition]:
    """The tools of a lab's are known only once its code has been imported."""
    of_the_lab = (entry.named(name) for name, entry in read_lab().conditions.items())
    return Registry("condition", *CONDITIONS.values(), *of_the_lab)


def bodies() -> Registry[Body]:
    return Registry("body", *BODIES.values(), *(entry.named(name) for name, entry in read_lab().bodies.items()))


def protocols() -> dict[str, ProtocolEntry]:
    return published() | read_lab().protocols


def protocol_named(name: str) -> ProtocolEntry:
    if name not in (known := protocols()):
        raise Problem(f"Unknown protocol {name!r}: choose from {', '.join(known)}.")
    return known[name]


def body_for(split: Split, name: str | None) -> Body:
    """By default that of the split's task."""
    name = split.task.body if name is None else name
    return BODIES.get(name) or bodies()[name]


def entries_for(spec: RunSettings, agent: str | None = None) -> Method | None:
    """None for built-in parts alone. `agent` is `file.py:name`, which only the command and Python may give."""
    lab = read_lab()
    harness = HarnessEntry(python=agent) if agent else lab.harnesses.get(spec.harness)
    condition = lab.conditions.get(spec.condition)
    if spec.condition == spec.protocol:
        condition = condition or protocol_named(spec.condition).condition
    if harness is None:
        harnesses()[spec.harness]
    if not condition and spec.condition not in conditions():
        raise Problem(f"Condition {spec.condition!r} is unknown: choose from {', '.join(conditions())}.")
    direct = bool(harness and harness.python)
    return Method(harness=harness, condition=condition, direct=direct) if harness or condition else None


def name_of(agent: str) -> str:
    """`my_agent.play`, for the harness `agents/my_agent.py:play`."""
    place, _, name = agent.rpartition(":")
    return as_name(f"{Path(place).name.removesuffix('.py')}.{name}")[-60:]


def harness_of(spec: RunSettings, method: Method | None) -> Harness:
    return own_harness(spec.harness, method.harness) if method and method.harness else HARNESSES[spec.harness]


def condition_of(spec: RunSettings, method: Method | None) -> Condition:
    return (
        method.condition.named(spec.condition, method.tool_schemas)
        if method and method.condition
        else CONDITIONS[spec.condition]
    )


def terms_of(spec: RunSettings, method: Method | None, body: Body, task: Task) -> Terms:
    """A Python agent has no cap on its turns, and so is told of none."""
    own, condition = method or Method(), condition_of(spec, method)
    condition = condition.for_a_question() if task.answers else condition
    aids = [name for name in condition.aids if not (own.direct and name == CallBudget.name)]
    return Terms(
        spec.rgb_resolution,
        spec.step_budget,
        body,
        replace(condition, aids=aids),
        spec.max_turns,
        spec.depth_resolution,
    )
