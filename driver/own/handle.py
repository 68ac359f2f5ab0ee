"""The driver's side of the `episode` that a lab's agent or tool holds. Each public method is something it may ask."""

import base64
import io
import json
from collections.abc import Callable
from typing import Any

from PIL import Image
from pydantic import NonNegativeInt, ValidationError, validate_call

from bridges.errors import Problem
from bridges.host.client import HostLost, Part
from bridges.tools import readable
from driver.session import Session
from vlnmon.formats import Json
from vlnmon.model import Ending, Tokens
from vlnmon.model.cost import Dollars
from vlnmon.model.events import Speech, Thinking

_ASKS = ("call", "lift_gate", "depth", "pose", "say", "think", "report")


class Handle:
    def __init__(self, session: Session, call: Callable[[str, Json], list[Part]], of_agent: bool) -> None:
        self._session = session
        self._call = call
        self._of_agent = of_agent

    @property
    def given(self) -> Json:
        session = self._session
        spec = session.spec
        return {
            "instruction": session.instruction,
            "briefing": session.briefing,
            "model": spec.model,
            "extra": spec.extra,
            "seed": spec.seed or 0,
            "max_turns": spec.max_turns,
            "tools": session.tools,
            "body": vars(session.body),
            "senses": list(session.condition.senses),
        }

    def __call__(self, request: str, arguments: Json) -> Json:
        """A bill is taken after the end too: the call was paid for."""
        try:
            if request in _ASKS and (request == "report" or not self._session.halt.is_set()):
                with self._session.timing(of_the_lab=False):
                    return {"value": getattr(self, request)(**arguments)}
        except HostLost as lost:
            self._session.end(Ending.ENV_LOST, str(lost))
        except Problem as problem:
            return {"refused": str(problem)}
        except ValidationError as error:
            return {"refused": f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}."}
        return {"ended": True}

    def call(self, tool: str, arguments: Json) -> Json:
        parts = self._call(str(tool), readable(arguments))
        own = [part for part in parts if not part.get("aside")]
        mistake = parts[-1].get("mistake") if parts else None
        return {"parts": list(map(_for_python, own)), "over": self._session.over, "mistake": mistake}

    def lift_gate(self) -> None:
        if self._session.method and self._session.method.direct:
            self._session.placement.lift_gate()

    def depth(self, as_habitat: bool) -> tuple[bytes, str, list[int]]:
        self._require("depth")
        data, shape = self._session.placement.depth(in_metres=not as_habitat)
        return data, "f", [*shape, 1] if as_habitat else shape

    def pose(self) -> Json:
        self._require("pose")
        return self._session.placement.pose()

    def say(self, text: str) -> None:
        self._session.log(Speech(text))

    def think(self, text: str) -> None:
        self._session.log(Thinking(text))

    @validate_call
    def report(self, cost_usd: Dollars | None, input_tokens: NonNegativeInt, output_tokens: NonNegativeInt) -> None:
        session = self._session
        meter = session.meter
        tokens = Tokens(input=input_tokens, output=output_tokens)
        if self._of_agent:
            meter.add_turn(tokens)
        elif cost_usd is None:
            raise Problem("A tool must report its cost_usd: its tokens are not those of the run's model.")
        meter.add_report(cost_usd, tokens)
        session.used(meter.tokens)
        if self._of_agent:
            session.require_cost()
        session.end_if_over_cap()

    def _require(self, sense: str) -> None:
        if sense not in self._session.condition.senses:
            condition = self._session.spec.condition
            raise Problem(f"The condition {condition} has no {sense}. Give one `senses: [{sense}]` in vlnmon.yaml.")


def _for_python(part: Part) -> dict[str, Any]:
    if "png" in part:
        picture = Image.open(io.BytesIO(base64.b64decode(part["png"])))
        pixels = (picture if picture.mode == "RGB" else picture.convert("RGB")).tobytes()
        return {"pixels": (pixels, "B", [picture.height, picture.width, 3])}
    return {"value": json.loads(part["text"]) if part.get("json") else part["text"]}
