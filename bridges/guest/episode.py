"""`episode`: all that a lab's agent or tool can see and do."""

from __future__ import annotations

import json
import threading
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Callable, Iterable

from bridges.tools import MAX_ACTIONS
from bridges.tools.builtin import listed_actions
from bridges.worlds.body import STOP, Body


class EpisodeOver(SystemExit):
    """Ends an agent that goes on after its episode. `except Exception` lets it pass, and a thread ends in silence."""


class Refused(ValueError):
    """A tool was called wrongly. An agent that passes on a model's calls may catch it, and tell the model."""


class Line:
    """To the parent."""

    def __init__(self, connection: Connection, before_asking: Callable[[], None]) -> None:
        self._before_asking = before_asking
        self._connection = connection
        self._lock = threading.Lock()
        self.episode: Episode | None = None
        """The one that may ask. A thread may outlive its own."""

    def serve(self, answer: Callable[[str, dict[str, Any]], dict[str, Any]]) -> None:
        """Between two requests, the line is held, so that nothing is asked."""
        request = self._connection.recv()
        while True:
            reply = answer(*request)
            with self._lock:
                self._send(reply)
                request = self._connection.recv()
                if request[0] == "begin":
                    self.episode = None

    def _send(self, message: dict[str, Any]) -> None:
        self._connection.send_bytes(json.dumps(message, default=plain_value).encode())

    def ask(self, episode: Episode, request: str, **arguments: Any) -> Any:
        with self._lock:
            if episode is not self.episode:
                raise EpisodeOver
            self._before_asking()
            self._send({"ask": request, "arguments": arguments})
            answer = self._connection.recv()
        if "ended" in answer:
            raise EpisodeOver
        if "refused" in answer:
            raise ValueError(answer["refused"])
        return answer["value"]


def plain_value(value: Any) -> Any:
    """An array or a tensor, or one of their numbers, as JSON takes it."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"A {type(value).__name__} cannot be written as JSON.")
    return value.tolist()


def as_array(data: bytes, kind: str, shape: list[int]) -> Any:
    """NumPy's, or in a Python without it a memoryview."""
    view = memoryview(bytearray(data)).cast(kind, shape)  # type: ignore[call-overload]
    try:
        import numpy
    except ImportError:
        return view
    return numpy.asarray(view)


class Episode:
    Refused = Refused

    def __init__(self, line: Line, given: dict[str, Any]) -> None:
        self._ask = partial(line.ask, self)
        self.instruction: str = given["instruction"]
        self.briefing: str = given["briefing"]
        self.model: str | None = given["model"]
        self.extra: dict[str, Any] = given["extra"]
        self.seed: int = given["seed"]
        self.max_turns: int = given["max_turns"]
        self.tools: list[dict[str, Any]] = given["tools"]
        """The name, description and input_schema of each."""
        self.senses: list[str] = given["senses"]
        self.body: dict[str, Any] = given["body"]
        self._body = Body.from_json(self.body)
        self.state: dict[Any, Any] = {}
        self.over = False
        line.episode = self

    def observe(self) -> Any:
        """The camera's frame: height x width x 3, uint8."""
        frames = [as_array(*part["pixels"]) for part in self._call("observe", {}) if "pixels" in part]
        if not frames:
            raise EpisodeOver
        return frames[0]

    def step(self, actions: Iterable[int] | int) -> dict[str, Any]:
        """Any number of actions. Returns the step tool's status after them all."""
        given = json.loads(json.dumps(actions if hasattr(actions, "tolist") else _listed(actions), default=plain_value))
        wanted = _listed(given)
        if not all(type(action) is int for action in wanted):
            raise TypeError(f"An action is a whole number, and step() was given {given!r}.")
        if wrong := [action for action in wanted if action not in self._body.actions]:
            raise Refused(f"{wrong[0]} is no action. Each action must be {listed_actions(self._body)}.")
        if STOP in wanted:
            self._ask("lift_gate")
        executed = 0
        status: dict[str, Any] = {}
        for start in range(0, len(wanted), MAX_ACTIONS):
            status = self.call("step", actions=wanted[start : start + MAX_ACTIONS])
            executed += status.get("executed", 0)
            if self.over or "stop_withheld" in status:
                break
        return {**status, "executed": executed, "requested": len(wanted)}

    def stop(self) -> dict[str, Any]:
        """End the episode here, also where `step` has its first STOP held back."""
        status = self.step([STOP])
        return self.step([STOP]) if status.get("stop_withheld") else status

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """What the tool gave: a text, a JSON value or a picture, or a list of them if it gave several."""
        values = [
            as_array(*part["pixels"]) if "pixels" in part else part["value"] for part in self._call(tool, arguments)
        ]
        return values[0] if len(values) == 1 else values

    def depth(self) -> Any:
        """In metres: height x width, float32."""
        return as_array(*self._ask("depth", as_habitat=False))

    def pose(self) -> dict[str, Any]:
        """`position`: the metres ahead of, left of and above the start. `heading`: the degrees turned left."""
        return dict(self._ask("pose"))

    def say(self, text: object) -> None:
        self._ask("say", text=str(text))

    def think(self, text: object) -> None:
        self._ask("think", text=str(text))

    def report(self, cost_usd: float | None = None, input_tokens: int = 0, output_tokens: int = 0) -> None:
        """Add one model call to the bill."""
        self._ask("report", cost_usd=cost_usd, input_tokens=input_tokens, output_tokens=output_tokens)

    def _habitats_depth(self) -> Any:
        return as_array(*self._ask("depth", as_habitat=True))

    def _call(self, tool: str, arguments: dict[str, Any]) -> list[dict[str, Any]]:
        reply = self._ask("call", tool=tool, arguments=arguments)
        self.over = reply["over"]
        if reply["mistake"]:
            raise Refused(reply["mistake"])
        return list(reply["parts"])


def _listed(actions: Any) -> list[Any]:
    return list(actions) if isinstance(actions, Iterable) and not isinstance(actions, str) else [actions]
