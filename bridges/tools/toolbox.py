"""One episode's tools at work. It runs inside the env host, so a restarted bridge forgets nothing."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Callable, TypeVar

from bridges.body import ONLY_AN_ANSWER
from bridges.pixels import Pixels
from bridges.registry import Registry
from bridges.tasks.task import Task
from bridges.tools import Output, Part, Refused, ToolCall
from bridges.tools.aids import Aid, aids_of
from bridges.tools.conditions import Terms
from bridges.tools.frames import frame_name

if TYPE_CHECKING:
    from bridges.host.walk import LiveWalk, View


@dataclass(frozen=True)
class Tool:
    name: str
    describe: Callable[[Terms, Task], str]
    """The text that the model gets. A run's hash covers it."""
    run: Callable[[Toolbox, ToolCall], Output]
    takes: Callable[[Terms, Task], Any] = lambda terms, task: {"type": "object", "properties": {}}
    """The JSON schema of its arguments."""
    on_a_view: Callable[[Toolbox, Any, float | None], None] | None = None
    """It is given the depth of each view that is taken, and its degrees to the left if that is in a panorama."""


State = TypeVar("State")


def numbers(**described: str) -> Callable[[Terms, Task], Any]:
    """The schema of a tool whose arguments are all numbers that it needs."""
    each = {name: {"type": "number", "description": words} for name, words in described.items()}
    return lambda terms, task: {"type": "object", "properties": each, "required": list(each)}


def number_in(call: ToolCall, name: str, least: float, most: float) -> float:
    if type(value := call.arguments.get(name)) not in (int, float) or not least <= value <= most:  # type: ignore[operator]
        raise Refused(f"{name} must be a number from {least:g} to {most:g}.")
    return value  # type: ignore[return-value]


class Toolbox:
    def __init__(self, walk: LiveWalk, tools: Registry[Tool]) -> None:
        self.walk = walk
        self.aids = aids_of(walk.terms.condition)
        self._tools = {name: tools[name] for name in walk.terms.condition.tools}
        self._calls = self._captures = 0
        self._states: dict[type, Any] = {}
        self._watching = [tool.on_a_view for tool in self._tools.values() if tool.on_a_view]

    def state(self, kind: type[State]) -> State:
        """What a family of tools keeps for the episode."""
        return self._states.setdefault(kind, kind())  # type: ignore[no-any-return]

    @property
    def calls_left(self) -> int:
        return max(0, self.walk.terms.max_turns - self._calls)

    def call(self, call: ToolCall) -> Output:
        self._calls += 1
        return self._counted(self._run(call, self.walk.terms.condition.tool_names))

    def call_within(self, call: ToolCall) -> Output:
        """From a lab's tool, whose own call is the one that counts."""
        condition = self.walk.terms.condition
        return self._run(call, [*condition.tool_names, *condition.hidden])

    def _run(self, call: ToolCall, names: list[str]) -> Output:
        try:
            if self.walk.over and call.name in names:
                raise Refused("The episode is over. Nothing more can be done in it.")
            if call.name not in self._tools or call.name not in names:
                raise Refused(f"There is no tool {call.name!r}. The tools are {', '.join(names)}.")
            for aid in self.aids:
                aid.check(call)
            output = self._tools[call.name].run(self, call)
            for aid in self.aids:
                aid.carried_out(call, output)
            return self._settled(output)
        except Refused as refusal:
            return self._settled(Output(refusal=str(refusal)))

    def preview(self) -> Output:
        """What `observe` would give. It is no call until `previewed` says so."""
        output = self.call_within(ToolCall("observe"))
        self._captures -= 1
        return output

    def previewed(self) -> None:
        self._calls += 1
        self._captures += 1

    def conclude(self, output: Output, moved: bool) -> Output:
        """Finish the call of a lab's tool: count it, name its pictures, and add the status."""
        self._calls += 1
        output.parts = [replace(part, frame=self._next_frame()) if part.png else part for part in output.parts]
        if moved and not output.refusal:
            self.add_counters(output)
        return self._counted(self._settled(output))

    def capture(self) -> Part:
        for watch in self._watching:
            watch(self, self.walk.simulator.depth(), None)
        return self.picture(self.walk.simulator.rgb())

    def picture(self, pixels: Any, suffix: str = ".png") -> Part:
        return Part(pixels=Pixels.of(pixels), frame=self._next_frame(suffix))

    def panorama(self, count: int) -> list[View]:
        views = self.walk.panorama(count)
        for watch in self._watching:
            for turn, _, depth in views:
                watch(self, depth, turn)
        return views

    def after_a_move(self, output: Output) -> Output:
        self.add_counters(output)
        return output if self.walk.over else self.sensed(output)

    def add_counters(self, output: Output) -> None:
        walk = self.walk
        left = max(0, walk.terms.step_budget - walk.steps)  # an answer may follow the last step
        output.status.update(steps_taken_total=walk.steps, steps_remaining_approx=left)
        output.status.update(episode_over=walk.over, end_reason=walk.end_reason)

    def sensed(self, output: Output, by: type[Aid] = Aid) -> Output:
        for aid in self.aids:
            if isinstance(aid, by):
                aid.sense(self.walk, output)
        return output

    def _settled(self, output: Output) -> Output:
        status = {"error": output.refusal} if output.refusal else output.status
        if self.walk.spent and not self.walk.over:
            status = {**status, "message": ONLY_AN_ANSWER}
        return replace(output, over=self.walk.over, status=status)

    def _counted(self, output: Output) -> Output:
        for aid in self.aids:
            aid.count(self._calls, self.calls_left, output)
        return output

    def _next_frame(self, suffix: str = ".png") -> str:
        self._captures += 1
        return frame_name(self._captures, self.walk.steps, suffix)
