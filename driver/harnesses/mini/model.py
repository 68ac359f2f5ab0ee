"""mini-swe-agent's LiteLLM model, offering the bridge's tools and passing its frames on."""

import contextlib
import json
import uuid
from typing import Any, cast

import litellm.cost_calculator  # mini uses it without importing it
from litellm.litellm_core_utils.prompt_templates.common_utils import hoist_images_from_tool_messages
from minisweagent.exceptions import FormatError, Submitted
from minisweagent.models.litellm_model import LitellmModel

from bridges.tools import readable
from driver.answers import NO_FRAMES, REFUSALS, Cause
from driver.harnesses.mini.call import Malformed, complete
from driver.harnesses.mini.request import (
    count_frames,
    is_ollamas,
    model_options,
    with_cache_mark,
    without_oldest_frames,
)
from driver.harnesses.mini.wire import FramesDropped, Wire
from driver.session import Session
from vlnmon.formats import Json
from vlnmon.model import Ending, Tokens
from vlnmon.model.events import Call, Notice, Prompt, Speech, Thinking

NO_CALL = "Reply with a call to one of the tools, with a JSON object as its arguments."
LEAST_CONTEXT = 2000
"""In tokens. A count below it may be of the uncached ones alone."""


def exit_with(status: str, content: str = "") -> Exception:
    return Submitted({"role": "exit", "content": content or status, "extra": {"exit_status": status}})


class BridgeModel(LitellmModel):
    abort_exceptions = [Exception]  # `complete` does the retrying

    def __init__(self, session: Session) -> None:
        super().__init__(**model_options(session.spec))
        self._session = session
        self._frames_have_left = False
        self._last_prompt = 0
        self._spent = 0.0
        self.was_cut = False
        """Its last answer, at max_tokens."""
        self._tools = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description, "parameters": t.input_schema},
            }
            for t in session.tools
        ]

    def _query(self, messages: list[Json], **options: Any) -> Any:
        session = self._session
        self.was_cut = False
        try:
            answered = self._complete(self._history(messages))
        except Malformed as malformed:
            session.watchdog.heard()
            session.log(Notice("The provider could not read the model's call.", said=str(malformed)))
            raise self._no_call() from None
        if answered is None:
            raise exit_with(session.halt.cause.ending.value)
        response, wire = answered
        session.watchdog.heard()
        session.meter.answered_by(response.model)
        if session.spec.tier != "default":
            session.extras["effort_sent"] = wire.effort
        self.was_cut = (
            any(choice.finish_reason == "length" for choice in response.choices[:1]) or wire.reason == "length"
        )
        if wire.reason == "model_context_window_exceeded" or self._has_filled_ollama(response.usage):
            session.halt.end(
                Ending.CONTEXT_FULL, f"The model's context is full, at {response.usage.total_tokens:,} tokens."
            )
        return response

    def _complete(self, history: list[Json]) -> tuple[Any, Wire] | None:
        """For some providers, LiteLLM drops a frame in a tool's reply, and keeps one in a user's message."""
        request = {"model": self.config.model_name, "tools": self._tools} | self.config.model_kwargs
        for as_sent in (list, hoist_images_from_tool_messages):
            with contextlib.suppress(FramesDropped):
                return complete(self._session, request | {"messages": as_sent(cast(Any, history))}, self._bill)
        dropped = f"LiteLLM leaves the frames out of a request for {self.config.model_name}, so it was not sent."
        self._session.halt.end_by(Cause(Ending.REQUEST_REJECTED, dropped, NO_FRAMES))
        return None

    def _history(self, messages: list[Json]) -> list[Json]:
        keep = self._session.spec.extra.get("keep_frames")
        if keep and (surplus := count_frames(messages) - keep) > 0:
            self._frames_left(f"keep_frames shows it the last {keep} from here on")
            return without_oldest_frames(messages, surplus)  # which changes at each turn, so no cache would be read
        return with_cache_mark(messages, self.config.model_name)

    def _frames_left(self, why: str) -> None:
        if not self._frames_have_left:
            self._frames_have_left = True
            self._session.frames_left(why)

    def _bill(self, response: Any) -> None:
        """A model with no listed price has an unknown cost, not none."""
        meter = self._session.meter
        if reported := _reported_cost(response, self.config.model_name):
            meter.cost_usd = (meter.cost_usd or 0) + reported
        self._session.meter.used((meter.tokens or Tokens()) + _tokens(response.usage))

    def _calculate_cost(self, response: Any) -> dict[str, float]:
        """Of the turn, with the calls that failed before it."""
        meter = self._session.meter
        meter.add_turn(_tokens(response.usage))
        self._session.meter.require_cost()
        before, self._spent = self._spent, meter.cost.usd or 0
        return {"cost": self._spent - before}

    def _has_filled_ollama(self, usage: Any) -> bool:
        """An older one cuts the history although it is told not to, and shows that by a count that stops growing."""
        if not is_ollamas(self._session.spec):
            return False
        before, self._last_prompt = self._last_prompt, usage.prompt_tokens
        is_near_its_end = usage.total_tokens > 0.9 * self.config.model_kwargs["num_ctx"]
        has_stopped = LEAST_CONTEXT < usage.prompt_tokens <= before and (is_near_its_end or not self._frames_have_left)
        return bool(has_stopped or (self.was_cut and is_near_its_end))

    def _parse_actions(self, response: Any) -> list[Json]:
        session = self._session
        for call in _calls(response):
            call.id = call.id or uuid.uuid4().hex
        session.recorder.raw(response.model_dump())
        for choice in response.choices[:1]:
            self._tell(choice)
        if session.halt.is_set():
            raise exit_with(session.halt.cause.ending.value)
        if self.was_cut:
            session.was_cut()
        actions = list(map(_action, _calls(response)))
        if not actions or not all(isinstance(action["input"], dict) for action in actions):
            raise self._no_call()
        for action in actions:
            session.log(Call(**action))
        return actions

    def _tell(self, choice: Any) -> None:
        message = choice.message
        if thinking := readable(getattr(message, "reasoning_content", None)):
            message.reasoning_content = thinking
            self._session.log(Thinking(thinking))
        if text := readable(message.content):
            message.content = text
            self._session.log(Speech(text))
        refused = (message.provider_specific_fields or {}).get("refusal")
        if refused or choice.finish_reason in REFUSALS:
            self._session.halt.end(Ending.REFUSAL, "The model refused.")

    def _no_call(self) -> Exception:
        self._session.first_frame_unanswered = False
        self._session.log(Prompt(NO_CALL))
        return FormatError({"role": "user", "content": NO_CALL, "extra": {}})

    def format_observation_messages(self, message: Json, outputs: list[Json], template_vars: Any = None) -> list[Json]:
        pairs = zip(message["extra"]["actions"], outputs, strict=True)
        return [
            {"role": "tool", "tool_call_id": action["id"], "content": [_content(part) for part in output["parts"]]}
            for action, output in pairs
        ]


def _reported_cost(response: Any, model: str) -> float:
    try:
        return litellm.cost_calculator.response_cost_calculator(response, model, None, "completion", {})
    except Exception:
        return 0.0


def _tokens(usage: Any) -> Tokens:
    cached = getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0
    written = getattr(usage, "cache_creation_input_tokens", 0) or 0
    return Tokens(usage.prompt_tokens - cached - written, cached, written, usage.completion_tokens)


def _calls(response: Any) -> list[Any]:
    """Gemini gives no choice at all for a malformed call."""
    return [call for choice in response.choices[:1] for call in choice.message.tool_calls or []]


def _action(call: Any) -> Json:
    """The history gets the arguments as the tool does, so that the next request can be sent."""
    try:
        arguments = readable(json.loads(call.function.arguments or "{}"))
    except (ValueError, RecursionError):
        arguments = None
    call.function.name = readable(call.function.name)
    call.function.arguments = json.dumps(arguments)
    return {"id": call.id, "name": call.function.name, "input": arguments}


def _content(part: Any) -> Json:
    if part.type == "image":
        return {"type": "image_url", "image_url": {"url": f"data:{part.mime_type};base64,{part.data}"}}
    return {"type": "text", "text": part.text}
