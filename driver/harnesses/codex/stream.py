"""Turn Codex's notifications into events and an ending."""

import re
from typing import Any

from dateutil.parser import ParserError, parse
from pydantic import BaseModel

from bridges.tools import IMAGE_MARKER, SERVER_NAME
from driver.answers import Answer, Cause, cause_of, outage_in
from driver.session import Session
from vlnmon.formats import Json
from vlnmon.model import Ending, Tokens
from vlnmon.model.events import Call, Reply, Speech, Thinking

BY_ERROR = {
    "cyberPolicy": Ending.REFUSAL,
    "misalignmentPolicyViolation": Ending.REFUSAL,
    "tooManyDenials": Ending.TOOLS_UNAVAILABLE,
}
STATUS_OF_ERROR = {
    "contextWindowExceeded": 413,
    "usageLimitExceeded": 429,
    "rateLimitExceeded": 429,
    "serverOverloaded": 503,
    "internalServerError": 500,
    "flexUnavailable": 503,
    "policyCapacityUnavailable": 503,
    "modelNotFound": 404,
    "unauthorized": 401,
}
"""Where Codex names the provider's error, it leaves the status out."""
USAGE = {
    "inputTokens": "input_tokens",
    "cachedInputTokens": "cached_input_tokens",
    "outputTokens": "output_tokens",
    "reasoningOutputTokens": "reasoning_output_tokens",
}
MODEL_ITEMS = ("reasoning", "agentMessage")


class CodexStream:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._called = False
        self._has_content = self._has_usage = False
        """These two are of the last model call."""
        self._tools = session.tool_names

    def take(self, notification: Any) -> None:
        session = self._session
        method = notification.method
        payload = notification.payload
        if method.lower().endswith("delta"):
            session.watchdog.heard()
            return
        params = payload.model_dump(mode="json", by_alias=True) if isinstance(payload, BaseModel) else payload.params
        if method == "thread/tokenUsage/updated":
            self._count_turn(params["tokenUsage"]["total"])
        elif method == "item/started":
            self._started(params["item"])
        elif method == "item/completed":
            self._completed(params["item"])
        elif method == "model/rerouted":
            session.meter.answered_by(params["toModel"])
        elif method == "error" and params["willRetry"]:
            session.watchdog.failed(_answer(params["error"]))
        elif method == "turn/completed" and params["turn"]["status"] == "failed":
            self._failed(params["turn"]["error"])
        elif method == "turn/completed" and params["turn"]["status"] == "completed":
            outage = outage_in(self._has_content, self._has_usage)
            session.halt.end_by(cause_of(outage) if outage else Cause(Ending.GAVE_UP))
        session.recorder.raw({"method": method, "params": params})

    def _count_turn(self, total: Json) -> None:
        """Sent when a model call's tools have run. Codex has no limit of its own on turns or cost."""
        session = self._session
        meter = self._session.meter
        usage = {ours: total[theirs] for theirs, ours in USAGE.items()}
        if usage != meter.usage:
            self._has_usage = any(usage.values())
            meter.usage = usage
            meter.turns = (meter.turns or 0) + 1
            cached = total["cachedInputTokens"]
            written = total.get("cacheWriteInputTokens") or 0
            session.meter.used(Tokens(total["inputTokens"] - cached - written, cached, written, total["outputTokens"]))
            session.meter.require_cost()
        if self._called and (meter.turns or 0) >= session.spec.max_turns:
            session.halt.end(Ending.TURN_CAP, "The turn cap was reached.")
        elif self._called:
            session.meter.end_if_over_cap()
        if self._called:
            self._has_content = self._has_usage = False
        self._called = False

    def _started(self, item: Json) -> None:
        if item["type"] in MODEL_ITEMS:
            self._session.watchdog.heard()
        elif item["type"] == "mcpToolCall":
            self._called = True
            name = f"mcp__{item['server']}__{item['tool']}"
            self._session.log(Call(item["id"], name, item["arguments"] or {}))

    def _completed(self, item: Json) -> None:
        session = self._session
        if item["type"] == "reasoning":
            text = "\n".join(item.get("summary") or item.get("content") or [])
            self._has_content |= bool(text)
            session.log(Thinking(text))
        elif item["type"] == "agentMessage":
            self._has_content |= bool(item["text"])
            session.log(Speech(item["text"]))
        elif item["type"] == "contextCompaction":
            session.compacted()
        elif item["type"] == "mcpToolCall":
            if item["status"] != "failed" and (given := session.recorder.reply_to(item["id"])):
                item["result"] = {"content": [{"text": text} for text in given]}  # of a large one, it has a preview
            parts = (item.get("result") or {}).get("content") or [{"text": (item.get("error") or {}).get("message")}]
            texts = [IMAGE_MARKER if part.get("type") == "image" else str(part.get("text")) for part in parts]
            session.log(Reply(item["id"], texts))
            ours = item["server"] == SERVER_NAME and item["tool"] in self._tools
            # Arguments that are no JSON object are the agent's mistake, and never reach the bridge.
            if item["status"] == "failed" and ours and isinstance(item["arguments"], dict):
                session.halt.end(Ending.BRIDGE_LOST, f"A tool call failed: {' '.join(texts)}")

    def _failed(self, error: Json) -> None:
        name = str(error.get("codexErrorInfo"))
        if name == "usageLimitExceeded":
            self._session.halt.retry_at = _reset_time(error["message"])
        if name in BY_ERROR:
            self._session.halt.end(BY_ERROR[name], error["message"])
        else:
            self._session.halt.end_by(cause_of(_answer(error)))


def _answer(error: Json) -> Answer:
    info = error.get("codexErrorInfo") or "other"
    said = error.get("additionalDetails") or error["message"]
    if isinstance(info, dict):
        return Answer(next(iter(info.values())).get("httpStatusCode"), said)
    unnamed = None if said.startswith("stream disconnected") else 400
    return Answer(STATUS_OF_ERROR.get(info, unnamed), said)


def _reset_time(message: str) -> float | None:
    """Codex gives it in words only, in local time and to the minute."""
    found = re.search(r"try again at (.+?[AP]M)", message, re.IGNORECASE)
    try:
        return parse(found[1]).timestamp() + 60 if found else None
    except ParserError:
        return None
