"""One call as LiteLLM puts it on the wire, which may be less than it was given, and the answer as it came."""

import json
import re
from contextvars import ContextVar
from typing import Any

import litellm
from litellm.integrations.custom_logger import CustomLogger

from vlnmon.formats import Json
from vlnmon.model import texts_in

EFFORT_KEYS = ("reasoning_effort", "reasoning", "thinking", "think", "output_config", "thinkingConfig")
"""How each provider spells the effort."""
_PICTURE = ("data:image/", "iVBORw0KGgo", "/9j/")
_REASON = re.compile(r"""["'](?:finish_reason|finishReason|stop_reason|done_reason)["']: ?["'](\w+)""")


class FramesDropped(BaseException):
    """No `Exception`, since LiteLLM would swallow that and send the request."""


class Wire:
    """It hears of the call that the present thread makes."""

    def __init__(self, frames: int) -> None:
        self._frames = frames
        self.has_its_frames = not frames
        self.effort: Json = {}
        self.reason: str | None = None
        """Why the answer ended, in the provider's own word. LiteLLM turns an error into `stop`."""

    def complete(self, request: Json) -> Any:
        _PRESENT.set(self)
        return litellm.completion(**request)

    def answered(self, call: Json) -> None:
        self.reason = next(iter(_REASON.findall(str(call.get("original_response")))), self.reason)

    def leaving(self, call: Json) -> None:
        sent = call.get("additional_args", {}).get("complete_input_dict")
        sent = json.loads(sent) if isinstance(sent, str | bytes) else sent
        if isinstance(sent, dict):
            fields = sent | sent.get("generationConfig", {}) | (sent.get("extra_body") or {})
            self.effort = {key: fields[key] for key in EFFORT_KEYS if key in fields}
            self.has_its_frames = sum(text.startswith(_PICTURE) for text in texts_in(sent)) >= self._frames
            if not self.has_its_frames:
                raise FramesDropped


class _Listener(CustomLogger):
    """A call's own `logger_fn` would not do: LiteLLM loses it on the way to OpenAI's Responses."""

    def log_pre_api_call(self, model: Any, messages: Any, kwargs: Any) -> None:
        _PRESENT.get().leaving(kwargs)

    def log_post_api_call(self, kwargs: Any, response_obj: Any, start_time: Any, end_time: Any) -> None:
        _PRESENT.get().answered(kwargs)


_PRESENT = ContextVar[Wire]("wire")
litellm.input_callback.append(_Listener())
