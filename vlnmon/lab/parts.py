"""The harnesses, conditions and bodies that can be chosen by name: the built-in ones, and those of `vlnmon.yaml`."""

from pathlib import Path

from bridges.errors import Problem
from bridges.splits import Split
from bridges.table import Table
from bridges.tools.conditions import CONDITIONS, Condition
from bridges.worlds.body import BODIES, R2R, RXR, Body
from vlnmon.formats.lab_file import read_lab
from vlnmon.harnesses.harness import Harness
from vlnmon.harnesses.own import own_harness
from vlnmon.harnesses.table import HARNESSES
from vlnmon.model import RunSettings
from vlnmon.model.method import Method, OwnHarness
from vlnmon.store.layout import as_name


def harnesses() -> Table[Harness]:
    return Table("harness", *HARNESSES.values(), *(own_harness(*each) for each in read_lab().harnesses.items()))


def condition_names() -> list[str]:
    return [*CONDITIONS, *read_lab().conditions]


def bodies() -> Table[Body]:
    return Table("body", *BODIES.values(), *(entry.named(name) for name, entry in read_lab().bodies.items()))


def body_for(split: Split, name: str | None) -> Body:
    """By default that of the split's benchmark."""
    if name is None:
        return RXR if split.languages else R2R
    return BODIES.get(name) or bodies()[name]


def entries_for(spec: RunSettings, agent: str | None = None) -> Method | None:
    """None for built-in parts alone. `agent` is `file.py:name`, which only the command and Python may give."""
    lab = read_lab()
    harness = OwnHarness(python=agent) if agent else lab.harnesses.get(spec.harness)
    condition = lab.conditions.get(spec.condition)
    if harness is None:
        harnesses()[spec.harness]
    if spec.condition not in condition_names():
        why = "needs a trained waypoint model" if spec.condition in ("wp", "hybrid") else "is unknown"
        raise Problem(f"Condition {spec.condition!r} {why}: choose from {', '.join(condition_names())}.")
    direct = bool(harness and harness.python)
    return Method(harness=harness, condition=condition, direct=direct) if harness or condition else None


def name_of(agent: str) -> str:
    """`my_agent.play`, for the harness `agents/my_agent.py:play`."""
    place, _, name = agent.rpartition(":")
    return as_name(f"{Path(place).name.removesuffix('.py')}.{name}")[-60:]


def harness_of(spec: RunSettings, method: Method | None) -> Harness:
    return own_harness(spec.harness, method.harness) if method and method.harness else HARNESSES[spec.harness]


def condition_of(spec: RunSettings, method: Method | None) -> Condition:
    if method is None or method.condition is None:
        return CONDITIONS[spec.condition]
    return CONDITIONS[method.condition.base].extended(method.tool_schemas, method.senses)
