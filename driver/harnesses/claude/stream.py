"""Turn the Claude SDK's messages into events and an ending.

The CLI's `subtype` is "success" after most failures, and the agent's own words may say anything, so neither is read.
"""

from dataclasses import asdict
from typing import Any

import claude_agent_sdk as sdk

from bridges.tools import IMAGE_MARKER, SERVER_NAME, readable
from driver.answers import Answer, Cause, cause_of, outage_in
from driver.session import Session
from vlnmon.formats import Json
from vlnmon.harnesses.model_list import is_an_alias
from vlnmon.model import Ending, Tokens
from vlnmon.model.events import Call, Notice, Prompt, Ready, Reply, Speech, Thinking

BY_TERMINAL_REASON = {
    "completed": Ending.GAVE_UP,
    "max_turns": Ending.TURN_CAP,
    "budget_exhausted": Ending.COST_CAP,
    "prompt_too_long": Ending.CONTEXT_FULL,
    "blocking_limit": Ending.CONTEXT_FULL,
    "rapid_refill_breaker": Ending.CONTEXT_FULL,
}
STATUS_OF_ERROR = {
    "rate_limit": 429,
    "authentication_failed": 401,
    "billing_error": 402,
    "model_not_found": 404,
    "invalid_request": 400,
}
"""Where the CLI has named the provider's error, its name is surer than the status."""
FRAMES_KEPT = 100
PAST_FRAMES_KEPT = (
    f"past {FRAMES_KEPT} frames Claude's CLI drops the oldest, unless the model's context holds a million tokens"
)


def tool_names(session: Session) -> list[str]:
    return [f"mcp__{SERVER_NAME}__{name}" for name in session.tool_names]


def priced_by_the_lab(session: Session) -> bool:
    """The CLI would guess at the price of a model that is not Anthropic's."""
    return session.spec.model in session.job.prices and not str(session.spec.model).startswith("claude-")


class ClaudeStream:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._tools = tool_names(session)
        self._api_error: str | None = None
        self._usage: dict[str | None, Json] = {}
        """Of each reply, by its id."""
        self._streaming: str | None = None
        self._has_content = self._was_cut = False
        """These two are of the last reply."""
        self._frames = 0
        self._bridge_calls: set[str] = set()

    def take(self, message: Any) -> None:
        if isinstance(message, sdk.StreamEvent):
            self._piece(message.event)
            return
        for block in message.content if isinstance(message, sdk.AssistantMessage) else []:
            if isinstance(block, sdk.ToolUseBlock):
                block.input = readable(block.input)
        self._session.recorder.raw({"type": type(message).__name__, **asdict(message)})
        match message:
            case sdk.SystemMessage():
                self._system(message.subtype, message.data)
            case sdk.AssistantMessage(error=None):
                self._assistant(message)
            case sdk.AssistantMessage():
                self._api_failure(message)
            case sdk.UserMessage(content=list(blocks)):
                for block in blocks:
                    if isinstance(block, sdk.ToolResultBlock):
                        self._tool_result(block)
                    elif isinstance(block, sdk.TextBlock) and not self._session.halt.is_set():
                        self._session.log(Prompt(block.text))  # the CLI's own words to the model
            case sdk.RateLimitEvent(rate_limit_info=limit) if limit.status == "rejected":
                self._session.halt.retry_at = limit.resets_at
            case sdk.ResultMessage():
                self._result(message)

    def _piece(self, event: Json) -> None:
        if event["type"] == "message_start":
            self._streaming = event["message"]["id"]
            self._has_content = False
            self._count(self._streaming, event["message"].get("usage"))
        elif event["type"] == "message_delta":
            self._count(self._streaming, event.get("usage"))
            self._ended(event["delta"].get("stop_reason"))
        self._has_content |= event["type"] == "content_block_delta"
        if event["type"] in ("message_start", "content_block_delta"):
            self._session.watchdog.heard()

    def _ended(self, reason: str | None) -> None:
        has_usage = any(type(count) is int for count in self._usage[self._streaming].values())
        self._was_cut = reason == "max_tokens"
        if outage := outage_in(self._has_content, has_usage, reason):
            self._session.halt.end_by(cause_of(outage))
        elif self._was_cut:
            self._session.was_cut()

    def _count(self, reply: str | None, usage: Json | None) -> None:
        """The CLI gives its cost only at the end, which a killed attempt never reaches."""
        self._usage.setdefault(reply, {}).update({key: count for key, count in (usage or {}).items() if count})
        keys = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
        self._session.meter.turns = len(self._usage)  # the CLI's num_turns also counts each parallel tool call
        self._session.meter.used(Tokens(*(sum(each.get(key, 0) for each in self._usage.values()) for key in keys)))

    def _system(self, subtype: str, data: Json) -> None:
        session = self._session
        if subtype == "init":
            session.log(Ready(data.get("model"), {"tools": data.get("tools")}))
            if not is_an_alias(data.get("model")):  # the CLI has resolved the name, perhaps to another model's
                session.meter.answered_by(data["model"])
            if sorted(data.get("tools", [])) != sorted(self._tools):
                session.halt.end(
                    Ending.TOOLS_UNAVAILABLE, f"The session has the tools {data.get('tools')}, not the bridge's."
                )
        elif subtype == "api_retry":
            status = STATUS_OF_ERROR.get(str(data.get("error")), data.get("error_status"))
            if status == 401 and data.get("attempt") == 1:  # the CLI may be renewing its token
                return
            said = f"The API answered {status}: {data.get('error')}." if status else "The API gave no answer."
            session.watchdog.failed(Answer(status, said), data.get("retry_delay_ms", 0) / 1000)
        elif subtype == "compact_boundary":
            self._frames = 0
            session.compacted()

    def _assistant(self, message: sdk.AssistantMessage) -> None:
        session = self._session
        self._api_error = None
        session.meter.answered_by(message.model)
        if message.message_id not in self._usage:  # a reply that was not streamed
            self._count(message.message_id, message.usage)
        for block in message.content:
            match block:
                case sdk.ThinkingBlock():
                    session.log(Thinking(block.thinking))
                case sdk.TextBlock():
                    session.log(Speech(block.text))
                case sdk.ToolUseBlock():
                    session.log(Call(block.id, block.name, block.input))
                    if block.name in self._tools:
                        self._bridge_calls.add(block.id)

    def _api_failure(self, message: sdk.AssistantMessage) -> None:
        """These are the CLI's words, not the model's. It may recover, but must not by taking frames away."""
        self._api_error = message.error
        said = " ".join(getattr(block, "text", "") for block in message.content)
        self._session.log(Notice(said))
        if "was removed" in said:
            self._session.halt.end_void(cause_of(Answer(400, said)))

    def _tool_result(self, block: sdk.ToolResultBlock) -> None:
        parts = block.content if isinstance(block.content, list) else [{"text": block.content or ""}]
        texts = [IMAGE_MARKER if part.get("type") == "image" else str(part.get("text", "")) for part in parts]
        self._session.log(Reply(block.tool_use_id, texts))
        before = self._frames
        self._frames = self._frames + texts.count(IMAGE_MARKER)
        if before <= FRAMES_KEPT < self._frames:
            self._session.frames_left(PAST_FRAMES_KEPT)
        if priced_by_the_lab(self._session):
            self._session.meter.end_if_over_cap()
        # The bridge answers an agent's mistake as a plain result, and the CLI tags the ones that it catches itself.
        if block.is_error and block.tool_use_id in self._bridge_calls and "<tool_use_error>" not in "".join(texts):
            self._session.halt.end(Ending.BRIDGE_LOST, f"A tool call failed: {' '.join(texts)}")

    def _result(self, result: sdk.ResultMessage) -> None:
        session = self._session
        session.meter.usage = result.usage
        cut_short = session.meter.tokens and not result.total_cost_usd  # it gives 0 for a first call that is
        if not cut_short and not priced_by_the_lab(session):
            session.meter.cost_usd = result.total_cost_usd
        session.extras |= {"duration_ms": result.duration_ms, "model_usage": result.model_usage}
        session.halt.end_by(self._cause(result))
        if result.permission_denials:  # the cause of any failed call
            session.halt.cause = Cause(Ending.TOOLS_UNAVAILABLE, "A policy of this installation denies the tools.")

    def _cause(self, result: sdk.ResultMessage) -> Cause:
        said = (result.result or "; ".join(result.errors or [])) if result.is_error else None
        if result.stop_reason == "refusal":
            return Cause(Ending.REFUSAL, said)
        if outage := outage_in(True, True, result.stop_reason):  # of a reply that was not streamed
            return cause_of(outage)
        if self._api_error == "max_output_tokens" or (self._was_cut and result.terminal_reason == "max_turns"):
            return Cause(Ending.OUTPUT_CUT, said)
        if result.terminal_reason in BY_TERMINAL_REASON:
            return Cause(BY_TERMINAL_REASON[result.terminal_reason], said)
        if self._api_error or result.api_error_status:
            return cause_of(Answer(STATUS_OF_ERROR.get(str(self._api_error), result.api_error_status), said or ""))
        return Cause(Ending.HARNESS_LOST, said)
