"""What mini-swe-agent asks of LiteLLM: its options, and the history as it is sent."""

import os

from vlnmon.formats import Json
from vlnmon.model import RunSettings

FRAME_LEFT_OUT = {"type": "text", "text": "(An earlier picture, which is no longer shown.)"}
OLLAMA_CONTEXT = 65_536
"""In tokens: room for some 70 frames, at the 768 that Ollama counts for each."""


def limits(spec: RunSettings) -> Json:
    return {"step_limit": spec.max_turns, "cost_limit": spec.max_episode_cost or 0}


def model_options(spec: RunSettings) -> Json:
    options = {key: value for key, value in spec.extra.items() if key != "keep_frames"} | {"max_retries": 0}
    if "api_base" in options:
        options["api_key"] = "none"  # no key of the user's goes to an address that came with a request
    if is_ollamas(spec):  # by itself it cuts the history to a few thousand tokens, and says nothing
        options = {"num_ctx": OLLAMA_CONTEXT, "extra_body": {"truncate": False, "shift": False}} | options
    if spec.tier != "default":
        options["reasoning_effort"] = spec.tier
        if str(spec.model).startswith("openai/"):  # LiteLLM passes it on only for the models that it lists
            options["allowed_openai_params"] = ["reasoning_effort"]
    return {"model_name": spec.model, "model_kwargs": options}


def is_ollamas(spec: RunSettings) -> bool:
    return str(spec.model).startswith("ollama")


def count_frames(messages: list[Json]) -> int:
    return sum(part["type"] == "image_url" for message in messages for part in _parts(message))


def without_oldest_frames(messages: list[Json], count: int) -> list[Json]:
    frames = [part for message in messages for part in _parts(message) if part["type"] == "image_url"]
    dropped = set(map(id, frames[:count]))

    def shown(message: Json) -> Json:
        parts = [dict(FRAME_LEFT_OUT) if id(part) in dropped else part for part in _parts(message)]
        return message | {"content": parts} if parts else message

    return list(map(shown, messages))


def with_cache_mark(messages: list[Json], model: str) -> list[Json]:
    """Claude caches only up to a mark. mini's own marking takes no tool result of several parts."""
    if "claude" not in model.lower() or os.environ.get("DISABLE_PROMPT_CACHING"):
        return messages
    return [*messages[:-1], messages[-1] | {"cache_control": {"type": "ephemeral"}}]


def _parts(message: Json) -> list[Json]:
    return message["content"] if isinstance(message.get("content"), list) else []
