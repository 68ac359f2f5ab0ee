"""Turn the Claude SDK's messages into events and an ending.

The ending comes from structured fields alone. The CLI's `subtype` is "success" after most failures, and the agent's
own words may say anything.
"""

from dataclasses import asdict
from typing import Any

import claude_agent_sdk as sdk

from bridges.tools import IMAGE_MARKER, SERVER_NAME
from driver.harnesses import Session, by_status
from vlnmon.artifacts.endings import Ending

BY_TERMINAL_REASON = {
    "completed": Ending.GAVE_UP,
    "max_turns": Ending.TURN_CAP,
    "budget_exhausted": Ending.COST_CAP,
    "prompt_too_long": Ending.CONTEXT_FULL,
    "blocking_limit": Ending.CONTEXT_FULL,
    "rapid_refill_breaker": Ending.CONTEXT_FULL,
}
BY_API_ERROR = {
    "rate_limit": Ending.RATE_LIMITED,
    "authentication_failed": Ending.BAD_KEY,
    "billing_error": Ending.NO_CREDIT,
    "model_not_found": Ending.UNKNOWN_MODEL,
    "invalid_request": Ending.REQUEST_REJECTED,
    "max_output_tokens": Ending.NO_TOOL_CALL,
}


def tool_names(session: Session) -> list[str]:
    return [f"mcp__{SERVER_NAME}__{tool['name']}" for tool in session.tools]


class ClaudeStream:
    def __init__(self, session: Session) -> None:
        self._sink, self._tools = session.sink, tool_names(session)
        self._session, self._outcome = session, session.outcome
        self._api_error: str | None = None
        self._replies: set[str | None] = set()
        self._bridge_calls: set[str] = set()

    def take(self, message: Any) -> None:
        self._sink.raw({"type": type(message).__name__, **asdict(message)})
        match message:
            case sdk.SystemMessage():
                self._system(message.subtype, message.data)
            case sdk.AssistantMessage():
                self._assistant(message)
            case sdk.UserMessage(content=list(blocks)):
                for block in blocks:
                    if isinstance(block, sdk.ToolResultBlock):
                        self._tool_result(block)
            case sdk.RateLimitEvent(rate_limit_info=limit) if limit.status == "rejected":
                self._outcome.retry_at = limit.resets_at
            case sdk.ResultMessage():
                self._result(message)

    def _system(self, subtype: str, data: dict[str, Any]) -> None:
        if subtype == "init":
            self._sink.event("system_init", model=data.get("model"), tools=data.get("tools"))
            if sorted(data.get("tools", [])) != sorted(self._tools):
                self._session.end(
                    Ending.TOOLS_UNAVAILABLE, f"The session has the tools {data.get('tools')}, not the bridge's."
                )
        elif subtype == "api_retry" and data.get("error_status") == 401:
            self._session.end(
                Ending.BAD_KEY, "The API answered 401: the key or sign-in is not valid."
            )  # the CLI would try for minutes
        elif subtype == "api_retry":
            self._sink.waiting(f"{data.get('error')} ({data.get('error_status')})")
        elif subtype == "compact_boundary":
            self._sink.event("notice", text="The history was compacted: earlier frames left the model's context.")

    def _assistant(self, message: sdk.AssistantMessage) -> None:
        if message.error:  # the CLI's words, not the model's; it may yet recover
            self._api_error = message.error
            self._sink.event("notice", text=" ".join(getattr(block, "text", "") for block in message.content))
            return
        self._api_error, self._outcome.model = None, message.model
        self._replies.add(message.message_id)
        self._outcome.turns = len(self._replies)  # the CLI's num_turns also counts each parallel tool call
        for block in message.content:
            match block:
                case sdk.ThinkingBlock():
                    self._sink.event("thinking", chars=len(block.thinking), text=block.thinking)
                case sdk.TextBlock():
                    self._sink.event("assistant_text", text=block.text)
                case sdk.ToolUseBlock():
                    self._sink.event("tool_use", id=block.id, name=block.name, input=block.input)
                    if block.name in self._tools:
                        self._bridge_calls.add(block.id)

    def _tool_result(self, block: sdk.ToolResultBlock) -> None:
        parts = block.content if isinstance(block.content, list) else [{"text": block.content or ""}]
        texts = [IMAGE_MARKER if part.get("type") == "image" else str(part.get("text", "")) for part in parts]
        self._sink.event("tool_result", tool_use_id=block.tool_use_id, texts=texts)
        # The bridge answers an agent's mistake as a plain result, and the CLI tags the ones that it catches itself.
        if block.is_error and block.tool_use_id in self._bridge_calls and "<tool_use_error>" not in "".join(texts):
            self._session.end(Ending.BRIDGE_LOST, f"A tool call failed: {' '.join(texts)}")

    def _result(self, result: sdk.ResultMessage) -> None:
        outcome = self._outcome
        outcome.cost_usd, outcome.usage = result.total_cost_usd, result.usage
        outcome.extras = {"duration_ms": result.duration_ms, "model_usage": result.model_usage}
        if result.permission_denials:  # the cause of any failed call
            self._session.end(Ending.TOOLS_UNAVAILABLE, None)
            outcome.ending, outcome.detail = Ending.TOOLS_UNAVAILABLE, "A policy of this installation denies the tools."
        else:
            detail = (result.result or "; ".join(result.errors or [])) if result.is_error else None
            self._session.end(self._ending(result), detail)

    def _ending(self, result: sdk.ResultMessage) -> Ending:
        status = result.api_error_status
        if result.stop_reason == "refusal":
            return Ending.REFUSAL
        if result.terminal_reason in BY_TERMINAL_REASON:
            return BY_TERMINAL_REASON[result.terminal_reason]
        if status == 413:
            return Ending.CONTEXT_FULL
        if self._api_error in BY_API_ERROR:
            return BY_API_ERROR[self._api_error]
        return by_status(status) if status or self._api_error else Ending.HARNESS_LOST
