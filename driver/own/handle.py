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
from bridges.guest.episode import Given
from bridges.guest.pictures import pixels_of
from bridges.host.client import HostLost
from bridges.pixels import Pixels
from bridges.tasks import taken_measures
from bridges.tools import Output, Part, ToolCall, readable
from bridges.tools.aids import PANORAMA, SENSES
from bridges.tools.frames import SHOWN_PREFIX
from driver.clock import LONGEST_TICK_SEC
from driver.own.direct import DirectCalls
from driver.own.fitting import fit_to_show
from driver.session import Session
from vlnmon.model import COST, Ending, Metrics, Tokens, first_fault, hash_of_text, number, plain
from vlnmon.model.cost import Dollars
from vlnmon.model.events import Shown, Speech, Thinking

MAX_LOOKS = 1000
"""Calls that give a picture, with no step between them. Each is a frame on disk."""
_ASKS = ("call", "lift_gate", "depth", "depths_around", "pose", "say", "think", "report", "saw", "show", "record")


def given_in(session: Session, of_agent: bool) -> Given:
    spec, job = session.spec, session.job
    episode = session.placement.episode
    return Given(
        id=episode.episode_id,
        scene=hash_of_text(episode.scene_id)[:12],
        task=job.split.task.name,
        instruction=episode.instruction,
        tokens=episode.tokens,
        category=None if episode.choices else episode.category,
        category_id=episode.category_id,
        choices=episode.choices,
        trajectory_id=episode.trajectory_id,
        briefing=session.briefing,
        model=spec.model,
        extra=spec.extra,
        options=job.options,
        memory=str(session.memory.folder) if session.memory else None,
        seed=spec.seed or 0,
        max_turns=spec.max_turns,
        tools=session.tools,
        senses=_senses_of(session, of_agent),
        body=job.body,
        actions=job.split.task.actions_of(job.body),
    )


def _senses_of(session: Session, of_agent: bool) -> list[str]:
    condition = session.job.terms.condition
    return [name for name in SENSES if name in condition.aids or (name in condition.tool_senses and not of_agent)]


class Handle:
    def __init__(self, session: Session, call: Callable[[ToolCall], Output], of_agent: bool) -> None:
        self._session = session
        self._call = call
        self._direct = call if isinstance(call, DirectCalls) else None
        self._of_agent = of_agent
        self._looks = self._steps = 0
        self._standing_sec = 0.0
        """Spent on its requests since its last step. The clock takes that time for ours."""

    def __call__(self, request: str, arguments: list[Any]) -> tuple[str, object]:
        """A bill is taken after the end too: the call was paid for."""
        if self._looks > MAX_LOOKS or self._standing_sec > self._session.job.episode_timeout:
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

    def call(self, call: ToolCall, will_look: bool) -> tuple[Output, list[object], object]:
        """The last is the next frame, if it comes at no further trip."""
        if self._direct:
            self._direct.wants_a_preview = will_look and self._direct.may_preview
        output = self._call(ToolCall(str(call.name), readable(call.arguments)))
        self._looks += any(part.frame for part in output.parts)
        if output.executed or self._session.recorder.steps != self._steps:
            self._looks, self._standing_sec, self._steps = 0, 0, self._session.recorder.steps
        preview = self._direct and self._direct.preview
        return replace(output, parts=[]), list(map(_for_python, output.parts)), preview and preview.parts[0].pixels

    def saw(self) -> None:
        if self._direct:
            self._direct.take_the_preview()

    def lift_gate(self) -> None:
        if self._session.method and self._session.method.direct:
            self._session.placement.host.lift_gate()

    def depth(self, as_habitat: bool) -> Pixels:
        self._require("depth")
        depth = self._session.placement.host.depth(in_metres=not as_habitat)
        return replace(depth, shape=[*depth.shape, 1]) if as_habitat else depth

    def depths_around(self, views: int) -> list[Pixels]:
        self._require("depth")
        self._require(PANORAMA)
        return self._session.placement.host.depths_around(int(views))

    def pose(self) -> Place:
        self._require("pose")
        return self._session.placement.host.from_start()

    def say(self, text: str) -> None:
        self._session.log(Speech(text))

    def think(self, text: str) -> None:
        self._session.log(Thinking(text))

    def show(self, picture: Pixels | bytes, caption: str) -> None:
        self._looks += 1
        recorder = self._session.recorder
        recorder.collect()  # the steps that a tool has taken so far
        name = f"{SHOWN_PREFIX}{next(self._session.shown):04d}.png"
        recorder.keep(name, fit_to_show(picture))
        self._session.log(Shown(name, caption, recorder.steps))

    def record(self, figures: dict[str, Any]) -> None:
        taken = taken_measures(COST, *self._session.job.split.task.measures)
        for name, value in figures.items():
            if not name.isidentifier() or any(name.lower() in each.words for each in taken.values()):
                raise Problem(f"A figure of your own cannot be called {name!r}: choose a word that is no measure's.")
            if value is not None and number(value) is None:
                raise Problem(f"The figure {name} must be a finite number or None, not {plain(value)[:40]!r}.")
        self._session.figures |= Metrics.of(figures)

    def report(self, *given: Any) -> None:
        self._bill(**dict(zip(("cost_usd", "input_tokens", "output_tokens", "unseen"), given, strict=True)))

    @validate_call
    def _bill(
        self, cost_usd: Dollars | None, input_tokens: NonNegativeInt, output_tokens: NonNegativeInt, unseen: bool
    ) -> None:
        meter = self._session.meter
        if cost_usd is None and not (self._of_agent or (meter.tools.calls and not unseen)):
            raise Problem("A tool must report its cost_usd: its tokens are not those of the run's model.")
        meter.add_report(self._of_agent, cost_usd, Tokens(input=input_tokens, output=output_tokens), unseen)
        if self._of_agent:
            meter.require_cost()

    def _require(self, sense: str) -> None:
        if sense not in _senses_of(self._session, self._of_agent):
            condition = self._session.spec.condition
            raise Problem(f"The condition {condition} has no {sense}. Give one `senses: [{sense}]` in vlnmon.yaml.")


def _for_python(part: Part) -> object:
    if part.pixels and part.pixels.shape[2:]:
        return part.pixels
    if part.pixels:
        return Pixels.of(part.pixels.as_array()[..., None].repeat(3, axis=2))
    if part.png:
        return pixels_of(Image.open(io.BytesIO(base64.b64decode(part.png))))
    return json.loads(part.text) if part.is_json else part.text
