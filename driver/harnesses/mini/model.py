"""mini-swe-agent's LiteLLM model, offering the bridge's tools and passing its frames on."""

import json
import uuid
from typing import Any

import litellm.cost_calculator  # mini uses it without importing it
from minisweagent.exceptions import FormatError, Submitted
from minisweagent.models.litellm_model import LitellmModel

from bridges.tools import readable
from driver.harnesses.mini.call import Malformed, complete
from driver.harnesses.mini.request import count_frames, model_options, with_cache_mark, without_oldest_frames
from driver.session import Session
from vlnmon.formats import Json
from vlnmon.model import Ending, Tokens
from vlnmon.model.events import Call, Notice, Prompt, Speech, Thinking

NO_CALL = "Reply with a call to one of the tools, with a JSON object as its arguments."
EFFORT_KEYS = ("reasoning_effort", "reasoning", "thinking", "think", "output_config", "thinkingConfig")
"""How each provider spells the effort."""


def exit_with(status: str, content: str = "") -> Exception:
    return Submitted({"role": "exit", "content": content or status, "extra": {"exit_status": status}})


class BridgeModel(LitellmModel):
    abort_exceptions = [Exception]  # `complete` does the retrying

    def __init__(self, session: Session) -> None:
        super().__init__(**model_options(session.spec))
        self._session = session
        self._frames_have_left = False
        self._last_prompt = 0
        self._tools = [
            {
                "type": "function",
                "function": {"name": t["name"], "description": t["description"], "parameters": t["input_schema"]},
            }
            for t in session.tools
        ]

    def _query(self, messages: list[Json], **options: Any) -> Any:
        request = {"model": self.config.model_name, "messages": self._history(messages), "tools": self._tools}
        try:
            response = complete(self._session, request | self.config.model_kwargs | {"logger_fn": self._note_effort})
        except Malformed as malformed:
            self._session.heard()
            self._session.log(Notice("The provider could not read the model's call.", said=str(malformed)))
            raise self._no_call() from None
        if response is None:
            raise exit_with(self._session.cause.ending.value)
        self._session.heard()
        return response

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

    def _note_effort(self, call: Json) -> None:
        """LiteLLM shows the request as it leaves."""
        sent = call.get("additional_args", {}).get("complete_input_dict")
        if isinstance(sent, dict) and self._session.spec.tier != "default":
            fields = sent | sent.get("generationConfig", {}) | (sent.get("extra_body") or {})
            self._session.extras["effort_sent"] = {key: fields[key] for key in EFFORT_KEYS if key in fields}

    def _calculate_cost(self, response: Any) -> dict[str, float]:
        """A model with no listed price has an unknown cost, not none."""
        session = self._session
        meter = self._session.meter
        usage = response.usage
        before = meter.cost.usd or 0
        if reported := _reported_cost(response, self.config.model_name):
            meter.cost_usd = (meter.cost_usd or 0) + reported
        tokens = _tokens(usage)
        meter.add_turn(tokens)
        session.answered_by(response.model)
        session.used((meter.tokens or Tokens()) + tokens)
        session.require_cost()
        self._watch_ollama(usage.prompt_tokens)
        return {"cost": (meter.cost.usd or 0) - before}

    def _watch_ollama(self, prompt: int) -> None:
        """It cuts a history that is past its context, and shows that only by a count that stops growing."""
        if self.config.model_name.startswith("ollama") and prompt <= self._last_prompt:
            self._frames_left(f"Ollama read only {prompt:,} tokens of the history. Raise the extra num_ctx")
        self._last_prompt = prompt

    def _parse_actions(self, response: Any) -> list[Json]:
        session = self._session
        for call in _calls(response):
            call.id = call.id or uuid.uuid4().hex
        session.raw(response.model_dump())
        for choice in response.choices[:1]:
            self._tell(choice)
        if session.halt.is_set():
            raise exit_with(session.cause.ending.value)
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
        if refused or choice.finish_reason in ("content_filter", "refusal"):
            self._session.end(Ending.REFUSAL, "The model refused.")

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
