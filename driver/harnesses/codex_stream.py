"""Turn Codex's notifications into events and an ending."""

import re
from typing import Any

from dateutil.parser import ParserError, parse
from pydantic import BaseModel

from bridges.tools import IMAGE_MARKER, SERVER_NAME
from driver.harnesses import Session, by_status
from vlnmon.artifacts.endings import Ending
from vlnmon.artifacts.files import Json

BY_ERROR = {
    "contextWindowExceeded": Ending.CONTEXT_FULL,
    "usageLimitExceeded": Ending.RATE_LIMITED,
    "rateLimitExceeded": Ending.RATE_LIMITED,
    "serverOverloaded": Ending.OVERLOADED,
    "internalServerError": Ending.OVERLOADED,
    "flexUnavailable": Ending.OVERLOADED,
    "policyCapacityUnavailable": Ending.OVERLOADED,
    "cyberPolicy": Ending.REFUSAL,
    "misalignmentPolicyViolation": Ending.REFUSAL,
    "modelNotFound": Ending.UNKNOWN_MODEL,
    "unauthorized": Ending.BAD_KEY,
    "badRequest": Ending.REQUEST_REJECTED,
    "tooManyDenials": Ending.TOOLS_UNAVAILABLE,
}
USAGE = {
    "inputTokens": "input_tokens",
    "cachedInputTokens": "cached_input_tokens",
    "outputTokens": "output_tokens",
    "reasoningOutputTokens": "reasoning_output_tokens",
}


class CodexStream:
    def __init__(self, session: Session) -> None:
        self._session, self._sink, self._outcome = session, session.sink, session.outcome
        self._called = False
        self._tools = [tool["name"] for tool in session.tools]

    def take(self, notification: Any) -> None:
        method, payload = notification.method, notification.payload
        if method.lower().endswith("delta"):
            return
        params = payload.model_dump(mode="json", by_alias=True) if isinstance(payload, BaseModel) else payload.params
        if method == "thread/tokenUsage/updated":
            self._count_turn(params["tokenUsage"]["total"])
        elif method == "item/started" and params["item"]["type"] == "mcpToolCall":
            item, self._called = params["item"], True
            name = f"mcp__{item['server']}__{item['tool']}"
            self._sink.event("tool_use", id=item["id"], name=name, input=item["arguments"] or {})
        elif method == "item/completed":
            self._completed(params["item"])
        elif method == "error" and params["willRetry"]:
            self._sink.waiting(params["error"].get("additionalDetails") or params["error"]["message"])
        elif method == "turn/completed" and params["turn"]["status"] == "failed":
            self._failed(params["turn"]["error"])
        elif method == "turn/completed" and params["turn"]["status"] == "completed":
            self._session.end(Ending.GAVE_UP, None)
        self._sink.raw({"method": method, "params": params})

    def _count_turn(self, total: Json) -> None:
        """Sent when a model call's tools have run. Codex has no turn limit of its own."""
        usage = {ours: total[theirs] for theirs, ours in USAGE.items()}
        if usage != self._outcome.usage:
            self._outcome.usage, self._outcome.turns = usage, (self._outcome.turns or 0) + 1
        if self._called and (self._outcome.turns or 0) >= self._session.spec.max_turns:
            self._session.end(Ending.TURN_CAP, "The turn cap was reached.")
        self._called = False

    def _completed(self, item: Json) -> None:
        if item["type"] == "reasoning":
            text = "\n".join(item.get("summary") or item.get("content") or [])
            self._sink.event("thinking", chars=len(text), text=text)
        elif item["type"] == "agentMessage":
            self._sink.event("assistant_text", text=item["text"])
        elif item["type"] == "contextCompaction":
            self._sink.event("notice", text="The history was compacted: earlier frames left the model's context.")
        elif item["type"] == "mcpToolCall":
            parts = (item.get("result") or {}).get("content") or [{"text": (item.get("error") or {}).get("message")}]
            texts = [IMAGE_MARKER if part.get("type") == "image" else str(part.get("text")) for part in parts]
            self._sink.event("tool_result", tool_use_id=item["id"], texts=texts)
            ours = item["server"] == SERVER_NAME and item["tool"] in self._tools
            # Arguments that are no JSON object are the agent's mistake, and never reach the bridge.
            if item["status"] == "failed" and ours and isinstance(item["arguments"], dict):
                self._session.end(Ending.BRIDGE_LOST, f"A tool call failed: {' '.join(texts)}")

    def _failed(self, error: Json) -> None:
        """Where Codex gives no type, its own error text is read: never the agent's words."""
        info, message = error.get("codexErrorInfo") or "other", error["message"]
        if isinstance(info, dict):
            ending = by_status(next(iter(info.values())).get("httpStatusCode"))
        elif info == "usageLimitExceeded" and message.startswith("Quota exceeded"):
            ending = Ending.NO_CREDIT
        elif info in BY_ERROR:
            ending = BY_ERROR[info]
        elif "context_length_exceeded" in message:
            ending = Ending.CONTEXT_FULL
        else:
            ending = Ending.STREAM_CUT if message.startswith("stream disconnected") else Ending.REQUEST_REJECTED
        if info == "usageLimitExceeded":
            self._outcome.retry_at = _reset_time(message)
        self._session.end(ending, message)


def _reset_time(message: str) -> float | None:
    """Codex gives it in words only, in local time and to the minute."""
    found = re.search(r"try again at (.+?[AP]M)", message, re.IGNORECASE)
    try:
        return parse(found[1]).timestamp() + 60 if found else None
    except ParserError:
        return None
