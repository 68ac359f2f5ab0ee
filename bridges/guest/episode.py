"""`episode`: all that a lab's agent or tool can see and do."""

from __future__ import annotations

import io
import json
import os
import threading
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Callable, Iterable

from bridges.actions import STOP, Action, listed
from bridges.body import Body
from bridges.guest import UNANSWERED
from bridges.guest.pictures import to_show
from bridges.guest.routing import through_the_gateway
from bridges.pixels import Pixels
from bridges.tools import MAX_ACTIONS, Output, Refused, ToolCall, ToolSchema
from bridges.wire import FromParent, Sendable, packed, plain_value


class EpisodeOver(SystemExit):
    """Ends an agent that goes on after its episode. `except Exception` lets it pass, and a thread ends in silence."""


@dataclass(frozen=True)
class Given(Sendable):
    """What the lab's code is told as an episode begins."""

    id: str
    scene: str
    task: str
    instruction: str
    tokens: list[int] | None
    trajectory_id: int | str | None
    category: str | None
    category_id: int | None
    """These two are of the object to find."""
    choices: list[str] | None
    briefing: str
    model: str | None
    extra: dict[str, Any]
    options: dict[str, Any]
    memory: str | None
    seed: int
    max_turns: int
    tools: list[ToolSchema]
    senses: list[str]
    body: Body
    actions: dict[int, Action]


class Line:
    """To the parent."""

    def __init__(self, connection: Connection, before_asking: Callable[[], None]) -> None:
        self._before_asking = before_asking
        self._connection = connection
        self._lock = threading.Lock()
        self._pid = os.getpid()
        os.set_inheritable(connection.fileno(), False)
        os.register_at_fork(after_in_child=connection.close)  # or the parent would go on waiting for a dead guest
        self.episode: EpisodeHandle | None = None
        """The one that may ask. A thread may outlive its own."""

    def serve(self, answer: Callable[[str, list[Any]], object]) -> None:
        """Between two requests, the line is held, so that nothing is asked."""
        request = self._receive()
        while True:
            reply = answer(*request)
            with self._lock:
                self._connection.send_bytes(packed(reply))
                request = self._receive()
                if request[0] == "begin":
                    self.episode = None

    def ask(self, episode: EpisodeHandle, request: str, *arguments: object) -> Any:
        if os.getpid() != self._pid:
            raise RuntimeError("A forked process cannot use the episode. Pass it the frames, and step in the parent.")
        with self._lock:
            if episode is not self.episode:
                raise EpisodeOver
            self._before_asking()
            self._connection.send_bytes(packed([request, arguments]))
            kind, value = ("told", None) if request in UNANSWERED else self._receive()
        if kind == "ended":
            raise EpisodeOver
        if kind == "refused":
            raise ValueError(value)
        return value

    def _receive(self) -> Any:
        return FromParent(io.BytesIO(self._connection.recv_bytes())).load()


class EpisodeHandle:
    Refused = Refused

    def __init__(self, line: Line, given: Given) -> None:
        self._ask = partial(line.ask, self)
        self._given, self._actions = given, given.actions
        self._steps = [number for number, action in given.actions.items() if not action.says]
        self._has_looked = False
        self._next_frame: Pixels | None = None
        self.id, self.scene, self.task, self.options = given.id, given.scene, given.task, given.options
        self.instruction, self.briefing = given.instruction, given.briefing
        self.model, self.extra, self.seed, self.max_turns = given.model, given.extra, given.seed, given.max_turns
        self.category, self.choices = given.category, given.choices
        self.tools = list(map(vars, given.tools))
        self.senses = given.senses
        self.body = dict(vars(given.body))
        self.state: dict[Any, Any] = {}
        self.over = False
        line.episode = self

    def observe(self) -> Any:
        """The camera's frame: height x width x 3, uint8."""
        if frame := self._next_frame:
            self._next_frame, self._has_looked = None, True
            self._ask("saw")
            return frame.as_array()
        output, values = self._call(ToolCall("observe"))
        if output.refusal:
            raise EpisodeOver
        return values[0]

    def step(self, actions: Iterable[int] | int) -> dict[str, Any]:
        """Any number of actions. Returns the step tool's status after them all."""
        given = json.loads(json.dumps(actions if hasattr(actions, "tolist") else _listed(actions), default=plain_value))
        wanted = _listed(given)
        if not all(type(action) is int for action in wanted):
            raise TypeError(f"An action is a whole number, and step() was given {given!r}.")
        if wrong := [action for action in wanted if action not in self._steps]:
            raise Refused(f"{wrong[0]} is no action. Each action must be {listed(self._steps)}.")
        if any(self._actions[action].ends for action in wanted):
            self._ask("lift_gate")
        executed, self._last = 0, Output()
        for start in range(0, len(wanted), MAX_ACTIONS):
            self._last, _ = self._call(ToolCall("step", {"actions": wanted[start : start + MAX_ACTIONS]}))
            executed += self._last.executed
            if self.over or not self._last.executed or self._last.held:
                break
        return {**self._last.status, "executed": executed, "requested": len(wanted)}

    def stop(self) -> dict[str, Any]:
        """End the episode here, also where `step` has its first STOP held back."""
        if self.choices:
            raise Refused('A question has no STOP. End it with episode.answer("A").')
        if any(tool.name == "stop" for tool in self._given.tools):
            return dict(self._call(ToolCall("stop"))[0].status)
        status = self.step([STOP])
        return self.step([STOP]) if self._last.held else status

    def answer(self, letter: str) -> dict[str, Any]:
        """End a question's episode. An unclear letter raises `Refused`."""
        return dict(self._call(ToolCall("answer", {"letter": letter}))[0].status)

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """What the tool gave: a text, a JSON value or a picture, or a list of them if it gave several."""
        output, values = self._call(ToolCall(tool, arguments))
        values += [output.status] if output.status and (output.refusal or not output.of_the_lab) else []
        return values[0] if len(values) == 1 else values

    def move(self, degrees: float, metres: float) -> dict[str, Any]:
        """Turn left by any angle, at no step, and take the whole forward steps that fit in the distance."""
        return dict(self._call(ToolCall("move", {"degrees": float(degrees), "metres": float(metres)}))[0].status)

    def panorama(self, views: int = 12) -> list[dict[str, Any]]:
        """Leftwards from ahead, at no step: each one's `heading` in degrees, `rgb`, and with that sense its `depth`."""
        output, values = self._call(ToolCall("panorama", {"views": views}))
        if output.refusal:
            raise EpisodeOver
        depths = [each.as_array() for each in self._ask("depths_around", views)] if "depth" in self.senses else None
        pictures = enumerate(values[1::2])
        return [{"heading": n * 360 / views, "rgb": rgb, "depth": depths and depths[n]} for n, rgb in pictures]

    @property
    def memory(self) -> Path:
        """A folder that lasts from episode to episode."""
        if self._given.memory is None:
            raise ValueError("There is no memory. Give the entry `memory: run` or `memory: scene` in vlnmon.yaml.")
        return Path(self._given.memory)

    def depth(self) -> Any:
        """In metres: height x width, float32."""
        return self._ask("depth", False).as_array()

    def pose(self) -> dict[str, Any]:
        """`position`: the metres ahead of, left of and above the start. `heading`: the degrees turned left."""
        return dict(zip(("position", "heading"), self._ask("pose")))

    def say(self, text: object) -> None:
        self._ask("say", str(text))

    def think(self, text: object) -> None:
        self._ask("think", str(text))

    def show(self, picture: Any, caption: object = "") -> None:
        """A picture of the method's own, in the log and beside the camera."""
        self._ask("show", to_show(picture), str(caption))

    def record(self, **figures: float | None) -> None:
        """The method's own figures for this episode. A later value replaces an earlier one."""
        self._ask("record", figures)

    def report(
        self, cost_usd: float | None = None, input_tokens: int = 0, output_tokens: int = 0, unseen: bool = False
    ) -> None:
        """Add a model call to the bill, unless the gateway has billed it. `unseen` says that it has not."""
        self._ask("report", cost_usd, input_tokens, output_tokens, unseen)

    def model_url(self, upstream: str) -> str:
        """The gateway's address for a provider that the code names itself."""
        return through_the_gateway(upstream)

    def _call(self, call: ToolCall) -> tuple[Output, list[Any]]:
        """The output comes with its parts as values."""
        self._next_frame = None
        output, values, self._next_frame = self._ask("call", call, call.name == "step" and self._has_looked)
        self._has_looked = call.name == "observe"
        self.over = output.over
        if output.refusal and not output.over:
            raise Refused(output.refusal)
        return output, [each.as_array() if isinstance(each, Pixels) else each for each in values]


def _listed(actions: Any) -> list[Any]:
    return list(actions) if isinstance(actions, Iterable) and not isinstance(actions, str) else [actions]
