"""A lab's own harnesses, conditions and measures as its file gives them, and those that a run records."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from bridges.tasks.task import PERCENT, Measure
from bridges.tools import ToolSchema
from bridges.tools.aids import PANORAMA
from bridges.tools.builtin import LISTABLE
from bridges.tools.conditions import CONDITIONS, Condition

PLACEHOLDERS = ("mcp_config", "mcp_url", "prompt", "prompt_file", "model", "seed", "max_turns", "options", "memory")
"""In a command's arguments."""
_ALWAYS_HASHED = {"harness": {"python", "command"}, "condition": {"base", "tools", "briefing", "senses", "files"}}
_NEVER_HASHED = ("interpreter", "files", "gateway", "options")
"""Any other key of an entry is hashed where it is set, so that a new one leaves the hashes of stored runs alone."""
_TARGET = re.compile(r"(.+\.py|\w+(\.\w+)*):\w+")


def is_target(text: str) -> bool:
    return bool(_TARGET.fullmatch(text))


def _target(text: str) -> str:
    if not is_target(text):
        raise ValueError(f"{text!r} is not file.py:name or package.module:name")
    return text


def _argument(text: str) -> str:
    if (whole := re.fullmatch(r"\{(\w+)\}", text)) and whole[1] not in PLACEHOLDERS:
        raise ValueError(f"{text} is no placeholder: use {', '.join(PLACEHOLDERS)}")
    if re.match(r"--?[\w-]*(api.?key|token|secret|password)(=|$)", text):
        raise ValueError(f"A run stores its command, so put the value of {text.partition('=')[0]} in .env instead")
    return text


Target = Annotated[str, AfterValidator(_target)]


class CodeEntry(BaseModel, frozen=True, extra="forbid"):
    """A function or a class, with the Python that it needs."""

    python: Target
    interpreter: str | None = None

    @classmethod
    def of(cls, given: "str | CodeEntry") -> "CodeEntry":
        return given if isinstance(given, CodeEntry) else cls(python=given)


def _code(given: Any, read: ValidatorFunctionWrapHandler) -> Any:
    """Its fault is told once, and not for each of its two forms."""
    return read(_target(given) if isinstance(given, str) else CodeEntry.model_validate(given))


def _tool(given: Any, read: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(given, str) and ":" not in given and given not in LISTABLE:
        raise ValueError(f"{given!r} is not file.py:name or package.module:name, nor one of {', '.join(LISTABLE)}")
    return given if given in LISTABLE else _code(given, read)


Sense = Literal["depth", "pose", "panorama"]


class _Entry(BaseModel, frozen=True, extra="forbid"):
    files: list[str] = []
    """Others that it depends on, such as its weights."""
    gateway: bool = True
    options: dict[str, Any] = {}
    """With their defaults."""
    memory: Literal["run", "scene"] | None = None
    after: Target | None = None
    """It is called when an episode has ended."""
    feedback: bool = False
    """`after` is told the scores."""

    @model_validator(mode="after")
    def _feedback_has_a_taker(self) -> Self:
        if self.feedback and not self.after:
            raise ValueError("Its feedback would go to `after`, and it has none")
        return self


class HarnessEntry(_Entry, frozen=True):
    python: Target | None = None
    interpreter: str | None = None
    command: Annotated[list[Annotated[str, AfterValidator(_argument)]], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if bool(self.python) == bool(self.command):
            raise ValueError("Give either python or command")
        if self.interpreter and self.command:
            raise ValueError("An interpreter goes with python. In a command, it is the first word")
        return self


class ConditionEntry(_Entry, frozen=True):
    base: str = "bare"
    tools: list[Annotated[str | CodeEntry, WrapValidator(_tool)]] = []
    briefing: str | None = None
    """A file's path."""
    senses: list[Sense] = []
    actions: list[Literal["move"]] = []
    hide: list[str] = []
    tool_senses: list[Sense] = []
    predictor: Annotated[str | CodeEntry, WrapValidator(_code)] | None = None

    @property
    def built_in_tools(self) -> list[str]:
        return [each for each in self.tools if isinstance(each, str) and each in LISTABLE]

    @property
    def labs_tools(self) -> list[CodeEntry]:
        return [CodeEntry.of(each) for each in self.tools if each not in LISTABLE]

    @property
    def without_interpreters(self) -> Self:
        *tools, predictor = (getattr(each, "python", each) for each in (*self.tools, self.predictor))
        return self.model_copy(update={"tools": tools, "predictor": predictor})

    def named(self, name: str, tools: Sequence[ToolSchema] = ()) -> Condition:
        """The sense `panorama` and the action `move` are a tool each."""
        base = CONDITIONS[self.base]
        sensed = {*self.senses, *self.tool_senses} & {PANORAMA}
        built_in = list(dict.fromkeys([*base.tools, *sensed, *self.actions, *self.built_in_tools]))
        hidden = [*self.hide, *(sensed - set(self.senses))]
        return Condition(name, built_in, [*base.aids, *self.senses], tools, hidden, self.tool_senses)


class MeasureEntry(BaseModel, frozen=True, extra="forbid"):
    python: Target
    interpreter: str | None = None
    better: Literal["higher", "lower"] | None = None
    label: str | None = None
    unit: str = ""
    places: Annotated[int, Field(ge=0, le=8)] = 2
    """As a table shows it."""

    def named(self, name: str) -> Measure:
        places = self.places + 2 * (self.unit == PERCENT)
        return Measure(name, self.label or name, self.label or name, self.unit, self.better, places)


class Method(BaseModel, frozen=True):
    """What of a lab's own a run is played with."""

    harness: HarnessEntry | None = None
    condition: ConditionEntry | None = None
    tool_schemas: list[ToolSchema] = []
    files: dict[str, str] = {}
    """The SHA-256 of each, by its path from the lab's folder."""
    commit: str | None = None
    uncommitted: bool = False
    """One of the files is not as the commit has it."""
    direct: bool = False
    """A Python agent plays: its own STOP passes the gate, and it is told of no cap on turns. Not so in format 1."""

    @property
    def hash(self) -> str:
        """Of the entries and of what the files hold, wherever the lab's folder and its interpreter lie."""
        placeless = self.model_copy(update={"condition": self.condition and self.condition.without_interpreters})
        entries = placeless.model_dump(include=_ALWAYS_HASHED)
        for kind, later in placeless.model_dump(include=set(_ALWAYS_HASHED), exclude_defaults=True).items():
            entries[kind] |= {key: value for key, value in later.items() if key not in _NEVER_HASHED}
        return hashlib.sha256(json.dumps([entries, sorted(self.files.values())], sort_keys=True).encode()).hexdigest()

    @property
    def options(self) -> dict[str, Any]:
        """The defaults. A run's settings have the values."""
        return {
            name: value for entry in (self.condition, self.harness) if entry for name, value in entry.options.items()
        }

    @property
    def senses(self) -> list[str]:
        return sorted(set(self.condition.senses)) if self.condition else []

    @property
    def is_a_command(self) -> bool:
        """vlnmon then cannot vouch that the agent had no other tools."""
        return bool(self.harness and self.harness.command)

    @property
    def is_a_python_agent(self) -> bool:
        return bool(self.harness and self.harness.python)

    @property
    def has_python(self) -> bool:
        return self.is_a_python_agent or bool(self.labs_tools or self.predictor or self.afters)

    @property
    def labs_tools(self) -> list[CodeEntry]:
        return self.condition.labs_tools if self.condition else []

    @property
    def predictor(self) -> CodeEntry | None:
        return CodeEntry.of(self.condition.predictor) if self.condition and self.condition.predictor else None

    @property
    def afters(self) -> list[HarnessEntry | ConditionEntry]:
        """The entries that have one."""
        return [entry for entry in (self.harness, self.condition) if entry and entry.after]

    @property
    def memory(self) -> str | None:
        return next((entry.memory for entry in (self.harness, self.condition) if entry and entry.memory), None)

    @property
    def writes_after_the_end(self) -> bool:
        """A lab's agent with a memory may reflect once it has stopped, so it is not cut short then."""
        return bool(self.memory and self.harness)

    @property
    def has_feedback(self) -> bool:
        return any(entry.feedback for entry in self.afters)

    @property
    def interface(self) -> str | None:
        """What its condition has, beside its senses, that changes what a score means."""
        own = self.condition or ConditionEntry()
        parts: dict[str, Sequence[str]] = {"action": own.actions, "tools": own.built_in_tools}
        parts |= {"tools sense": own.tool_senses, "hidden": own.hide}
        return "; ".join(f"{what} {' and '.join(sorted(set(names)))}" for what, names in parts.items() if names) or None

    @property
    def is_gated(self) -> bool:
        """A Python agent whose first STOP is held back, as a model's is."""
        return self.is_a_python_agent and not self.direct

    def changes(self, later: "Method") -> list[str]:
        files = [path for path in self.files | later.files if self.files.get(path) != later.files.get(path)]
        return files or ["its entry in vlnmon.yaml"]
