"""mini-swe-agent's LiteLLM model, offering the bridge's tools and passing its frames on."""

# ruff: noqa: E402
import json
import os
import uuid
from typing import Any

# Read at import. Without the last two, LiteLLM fetches files from GitHub.
os.environ.update(MSWEA_SILENT_STARTUP="1", LITELLM_LOCAL_MODEL_COST_MAP="True")
os.environ.update(LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True")
os.environ.setdefault("MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT", "3")  # after that the driver waits, for all workers

import litellm
import litellm.cost_calculator  # mini uses it without importing it
from litellm import exceptions
from minisweagent.agents.default import DefaultAgent
from minisweagent.exceptions import FormatError, Submitted
from minisweagent.models.litellm_model import LitellmModel

from driver.harnesses import Session, by_status
from vlnmon.artifacts.endings import PASSING, Ending
from vlnmon.artifacts.files import Json
from vlnmon.runs.spec import RunSpec

__all__ = ["BridgeModel", "DefaultAgent", "Submitted", "ending_of", "model_options"]

litellm.suppress_debug_info = True
NO_CALL = "Reply with a call to one of the tools, with a JSON object as its arguments."


def model_options(spec: RunSpec) -> Json:
    """No key of the user's goes to an address that came with a request."""
    given = spec.extra | ({} if spec.tier == "default" else {"reasoning_effort": spec.tier})
    caches = "claude" in str(spec.model).lower()
    return {
        "model_name": spec.model,
        "model_kwargs": given | {"max_retries": 0} | ({"api_key": "none"} if "api_base" in given else {}),
        "set_cache_control": "default_end" if caches else None,
    }


def ending_of(error: Exception) -> Ending:
    """The provider's error body is read where LiteLLM has no type for it."""
    said = str(error)
    if isinstance(error, exceptions.ContextWindowExceededError) or "exceeds the available context size" in said:
        return Ending.CONTEXT_FULL
    if isinstance(error, exceptions.ContentPolicyViolationError):
        return Ending.REFUSAL
    if any(words in said for words in ("insufficient_quota", "exceeded your current quota", "credit balance")):
        return Ending.NO_CREDIT
    if "Missing credentials" in said:
        return Ending.BAD_KEY
    if "LLM Provider NOT provided" in said:
        return Ending.UNKNOWN_MODEL
    if not hasattr(error, "status_code"):
        return Ending.HARNESS_LOST
    return Ending.STREAM_CUT if "Connection error" in said else by_status(error.status_code)


class BridgeModel(LitellmModel):
    abort_exceptions = [Submitted, OSError]

    def __init__(self, session: Session) -> None:
        super().__init__(**model_options(session.spec))
        self._session, self._priced = session, True
        self._tools = [
            {
                "type": "function",
                "function": {"name": t["name"], "description": t["description"], "parameters": t["input_schema"]},
            }
            for t in session.tools
        ]

    def _query(self, messages: list[Json], **options: Any) -> Any:
        session = self._session
        if not session.halt.is_set():
            try:
                return litellm.completion(
                    self.config.model_name, messages, tools=self._tools, **self.config.model_kwargs
                )
            except Exception as error:
                if ending_of(error) in PASSING:
                    session.sink.waiting(str(error))
                    raise
                session.end(ending_of(error), str(error))
        raise self._exit()

    def _calculate_cost(self, response: Any) -> dict[str, float]:
        """A model with no listed price has an unknown cost, not none."""
        outcome, usage = self._session.outcome, self._session.outcome.usage or {}
        try:
            cost = litellm.cost_calculator.completion_cost(response, model=self.config.model_name)
        except Exception:
            cost = 0.0
        self._priced = self._priced and cost > 0
        outcome.cost_usd = (outcome.cost_usd or 0) + cost if self._priced else None
        outcome.model, outcome.turns = response.model, (outcome.turns or 0) + 1
        counts = {"input_tokens": response.usage.prompt_tokens, "output_tokens": response.usage.completion_tokens}
        outcome.usage = {key: usage.get(key, 0) + count for key, count in counts.items()}
        return {"cost": cost}

    def _parse_actions(self, response: Any) -> list[Json]:
        session, choice = self._session, response.choices[0]
        session.sink.raw(response.model_dump())
        if thinking := getattr(choice.message, "reasoning_content", None):
            session.sink.event("thinking", chars=len(thinking), text=thinking)
        if choice.message.content:
            session.sink.event("assistant_text", text=choice.message.content)
        if not self._priced and (session.spec.max_episode_cost or session.spec.max_run_cost):
            session.end(Ending.REQUEST_REJECTED, "LiteLLM has no price for this model, so no spending cap can hold.")
        elif choice.finish_reason in ("content_filter", "refusal") or (
            choice.message.provider_specific_fields or {}
        ).get("refusal"):
            session.end(Ending.REFUSAL, "The model refused.")
        if session.halt.is_set():
            raise self._exit()
        actions = [_action(call) for call in choice.message.tool_calls or []]
        if not actions or not all(isinstance(action["input"], dict) for action in actions):
            session.sink.event("user_text", text=NO_CALL)
            raise FormatError({"role": "user", "content": NO_CALL, "extra": {}})
        for action in actions:
            session.sink.event("tool_use", **action)
        return actions

    def format_observation_messages(self, message: Json, outputs: list[Json], template_vars: Any = None) -> list[Json]:
        pairs = zip(message["extra"]["actions"], outputs, strict=True)
        return [
            {"role": "tool", "tool_call_id": action["id"], "content": [_content(part) for part in output["parts"]]}
            for action, output in pairs
        ]

    def _exit(self) -> Exception:
        status = self._session.outcome.ending.value
        return Submitted({"role": "exit", "content": status, "extra": {"exit_status": status}})


def _action(call: Any) -> Json:
    call.id = call.id or uuid.uuid4().hex
    try:
        arguments = json.loads(call.function.arguments or "{}")
    except ValueError:
        arguments = None
    return {"id": call.id, "name": call.function.name, "input": arguments}


def _content(part: Any) -> Json:
    if part.type == "image":
        return {"type": "image_url", "image_url": {"url": f"data:{part.mime_type};base64,{part.data}"}}
    return {"type": "text", "text": part.text}
