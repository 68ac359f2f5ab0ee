"""The driver's side of the `episode` that a lab's agent or tool holds. Each public method is something it may ask."""

import base64
import io
import json
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PIL import Image
from pydantic import NonNegativeInt, ValidationError, validate_call

from bridges.body import Place
from bridges.errors import Problem
from bridges.guest.episode import Given, Pixels
from bridges.host.client import HostLost
from bridges.tools import Output, Part, ToolCall, readable
from bridges.tools.aids import SENSES
from driver.clock import LONGEST_TICK_SEC
from driver.session import Session
from vlnmon.model import Ending, Tokens, first_fault
from vlnmon.model.cost import Dollars
from vlnmon.model.events import Speech, Thinking

MAX_LOOKS = 1000
"""Calls that give a picture, with no step between them. Each is a frame on disk."""
_ASKS = ("call", "lift_gate", "depth", "pose", "say", "think", "report")


def given_in(session: Session) -> Given:
    spec, job = session.spec, session.job
    senses = [name for name in SENSES if name in job.terms.condition.aids]
    told = session.placement.episode.instruction, session.briefing, spec.model, spec.extra, spec.seed or 0
    return Given(*told, spec.max_turns, session.tools, senses, job.body, job.split.task.actions_of(job.body))


class Handle:
    def __init__(self, session: Session, call: Callable[[ToolCall], Output], of_agent: bool) -> None:
        self._session = session
        self._call = call
        self._of_agent = of_agent
        self._looks = self._steps = 0
        self._standing_sec = 0.0
        """Spent on its requests since its last step. The clock takes that time for ours."""

    def __call__(self, request: str, arguments: list[Any]) -> tuple[str, object]:
        """A bill is taken after the end too: the call was paid for."""
        if self._looks > MAX_LOOKS or self._standing_sec > self._session.spec.episode_timeout:
            self._session.halt.end(Ending.TIMEOUT, "The agent went on asking, and took no step.")
        began = time.monotonic()
        try:
            if request in _ASKS and (request == "report" or not self._session.halt.is_set()):
                with self._session.watchdog.timing(of_the_lab=False):
                    return "value", getattr(self, request)(*arguments)
        except HostLost as lost:
            self._session.halt.end(Ending.ENV_LOST, str(lost))
        except Problem as problem:
            return "refused", str(problem)
        except ValidationError as error:
            return "refused", ": ".join(first_fault(error)) + "."
        finally:
            self._standing_sec += min(time.monotonic() - began, LONGEST_TICK_SEC)
        return "ended", None

    def call(self, call: ToolCall) -> tuple[Output, list[object]]:
        output = self._call(ToolCall(str(call.name), readable(call.arguments)))
        self._looks += any(part.frame for part in output.parts)
        if output.executed or self._session.recorder.steps != self._steps:
            self._looks, self._standing_sec, self._steps = 0, 0, self._session.recorder.steps
        return replace(output, parts=[]), list(map(_for_python, output.parts))

    def lift_gate(self) -> None:
        if self._session.method and self._session.method.direct:
            self._session.placement.host.lift_gate()

    def depth(self, as_habitat: bool) -> Pixels:
        self._require("depth")
        data, shape = self._session.placement.host.depth(in_metres=not as_habitat)
        return Pixels(base64.b64decode(data), "f", [*shape, 1] if as_habitat else list(shape))

    def pose(self) -> Place:
        self._require("pose")
        return self._session.placement.host.from_start()

    def say(self, text: str) -> None:
        self._session.log(Speech(text))

    def think(self, text: str) -> None:
        self._session.log(Thinking(text))

    def report(self, *given: Any) -> None:
        self._bill(**dict(zip(("cost_usd", "input_tokens", "output_tokens"), given, strict=True)))

    @validate_call
    def _bill(self, cost_usd: Dollars | None, input_tokens: NonNegativeInt, output_tokens: NonNegativeInt) -> None:
        meter = self._session.meter
        if cost_usd is None and not (self._of_agent or meter.tools.calls):
            raise Problem("A tool must report its cost_usd: its tokens are not those of the run's model.")
        meter.add_report(self._of_agent, cost_usd, Tokens(input=input_tokens, output=output_tokens))
        if self._of_agent:
            meter.require_cost()

    def _require(self, sense: str) -> None:
        if sense not in self._session.job.terms.condition.aids:
            condition = self._session.spec.condition
            raise Problem(f"The condition {condition} has no {sense}. Give one `senses: [{sense}]` in vlnmon.yaml.")


def _for_python(part: Part) -> object:
    if not part.png:
        return json.loads(part.text) if part.is_json else part.text
    picture = Image.open(io.BytesIO(base64.b64decode(part.png)))
    pixels = (picture if picture.mode == "RGB" else picture.convert("RGB")).tobytes()
    return Pixels(pixels, "B", [picture.height, picture.width, 3])
