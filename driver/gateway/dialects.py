"""What each provider's answer says, streamed or whole. A field may be missing, or of any type."""

import contextlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import orjson

from vlnmon.formats import Json, loads
from vlnmon.formats.loose import fields, items, typed
from vlnmon.formats.prompts import words_in
from vlnmon.model import Tokens, number, plain


@dataclass
class Said:
    text: str = ""
    """With the tools that it calls."""
    thinking: str = ""
    model: str | None = None
    usage: Json = field(default_factory=dict)
    reason: str | None = None
    """Why it ended, in the provider's own word."""
    error: object = None

    def calls(self, name: object, arguments: object = "") -> None:
        self.text += f"{chr(10) if self.text else ''}→ {plain(name)} {plain(arguments or '')}"


@dataclass(frozen=True)
class Dialect:
    name: str
    path: str
    """A regular expression. Its group is the model, where the request's body does not name that."""
    take: Callable[[Said, Json], None]
    """Adds one event, or a whole answer."""
    tokens: Callable[[Json], Tokens]
    last: bytes
    """A regular expression that a stream's closing event matches."""

    def read(self, events: list[Any]) -> Said:
        said = Said()
        for event in (each for data in events for each in (data if isinstance(data, list) else [data])):
            said.error = fields(event).get("error") or said.error
            self.take(said, fields(event))
        return said


def _count(usage: object, key: str) -> int:
    return max(0, typed(fields(usage).get(key), int) or 0)


def _openais(given: str, made: str) -> Callable[[Json], Tokens]:
    """The input has the cached tokens. xAI's output lacks the reasoning, and its total does not."""

    def tokens(usage: Json) -> Tokens:
        cached, written = (
            _count(usage.get(f"{given}_details"), key) for key in ("cached_tokens", "cache_write_tokens")
        )
        output = max(_count(usage, made), _count(usage, "total_tokens") - _count(usage, given))
        return Tokens(max(0, _count(usage, given) - cached - written), cached, written, output)

    return tokens


def _chat(said: Said, event: Json) -> None:
    said.model = typed(event.get("model"), str) or said.model
    said.usage = fields(event.get("usage")) or said.usage
    for choice in (each for each in items(event.get("choices"), dict) if not each.get("index")):
        message = fields(choice.get("message") or choice.get("delta"))
        said.text += "\n".join(words_in(message.get("content") or message.get("refusal")))
        said.thinking += plain(message.get("reasoning_content") or message.get("reasoning"))
        for function in (fields(each.get("function")) for each in items(message.get("tool_calls"), dict)):
            if function.get("name"):
                said.calls(function["name"])
            said.text += plain(function.get("arguments"))
        said.reason = typed(choice.get("finish_reason"), str) or said.reason


def _responses(said: Said, event: Json) -> None:
    whole = fields(event.get("response")) if "type" in event else event
    done = [fields(event.get("item"))] if event.get("type") == "response.output_item.done" else []
    for item in done if said.text or done else items(whole.get("output"), dict):
        if item.get("type") == "reasoning":
            said.thinking += "\n".join(words_in(item.get("summary") or item.get("content")))
        elif item.get("type") == "message":
            said.text += "\n".join(words_in(item))
        else:
            said.calls(item.get("name") or item.get("type"), item.get("arguments") or item.get("input"))
    said.model = typed(whole.get("model"), str) or said.model
    said.usage = fields(whole.get("usage")) or said.usage
    said.error = whole.get("error") or (event if event.get("type") == "error" else said.error)
    ended = {"response.completed": "completed"}.get(
        str(event.get("type")), None if "type" in event else whole.get("status")
    )
    said.reason = typed(fields(whole.get("incomplete_details")).get("reason") or ended, str) or said.reason


def _messages(said: Said, event: Json) -> None:
    message, delta = fields(event.get("message")) or event, fields(event.get("delta"))
    for block in (*items(message.get("content"), dict), fields(event.get("content_block")), delta):
        if str(block.get("type")).endswith("tool_use"):
            said.calls(block.get("name"), block.get("input"))
        said.text += plain(block.get("text")) + plain(block.get("partial_json"))
        said.thinking += plain(block.get("thinking"))
    said.model = typed(message.get("model"), str) or said.model
    said.usage |= {key: count for key, count in fields(message.get("usage")).items() if count}
    said.reason = typed(delta.get("stop_reason") or message.get("stop_reason"), str) or said.reason


def _anthropics(usage: Json) -> Tokens:
    keys = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
    return Tokens(*(_count(usage, key) for key in keys))


def _gemini(said: Said, event: Json) -> None:
    for candidate in items(event.get("candidates"), dict)[:1]:
        for part in items(fields(candidate.get("content")).get("parts"), dict):
            if call := fields(part.get("functionCall")):
                said.calls(call.get("name"), call.get("args"))
            said.thinking += plain(part.get("text")) if part.get("thought") else ""
            said.text += "" if part.get("thought") else plain(part.get("text"))
        said.reason = typed(candidate.get("finishReason"), str) or said.reason
    said.reason = typed(fields(event.get("promptFeedback")).get("blockReason"), str) or said.reason
    said.model = typed(event.get("modelVersion"), str) or said.model
    said.usage = fields(event.get("usageMetadata")) or said.usage


def _geminis(usage: Json) -> Tokens:
    keys = ("prompt", "toolUsePrompt", "cachedContent", "candidates", "thoughts")
    prompt, of_tools, cached, made, thought = (_count(usage, f"{key}TokenCount") for key in keys)
    return Tokens(max(0, prompt + of_tools - cached), cached, 0, made + thought)


CHAT = Dialect(
    "chat", r"/chat/completions()", _chat, _openais("prompt_tokens", "completion_tokens"), rb"data: ?\[DONE\]"
)
DIALECTS = (
    CHAT,
    Dialect(
        "responses",
        r"/responses()",
        _responses,
        _openais("input_tokens", "output_tokens"),
        rb'"type": ?"response\.(completed|incomplete|failed)"',
    ),
    Dialect("messages", r"/v1/messages()", _messages, _anthropics, rb'"type": ?"message_stop"'),
    Dialect("gemini", r"/models/([^:]+):(?:streamG|g)enerateContent", _gemini, _geminis, rb'"finishReason": ?"'),
)


def dialect_of(method: str, path: str) -> tuple[Dialect, str] | None:
    """With the model that the address names, if any."""
    found = ((each, re.search(f"{each.path}/?$", path)) for each in DIALECTS)
    return next(((each, match[1]) for each, match in found if match and method == "POST"), None)


def is_paid_for(method: str, path: str) -> bool:
    """Of a call that is passed on unread."""
    paid = r"/(embeddings|completions|images/\w+|audio/\w+|videos|batches|compact)$|:(\w*[eE]mbedContents?|predict\w*)$"
    return method == "POST" and bool(re.search(paid, path))


def asking_for_usage(body: bytes) -> bytes:
    """A streamed Chat Completion has no usage unless it is asked for. Any other body stays as it is."""
    request = parsed(body) if re.search(rb'"stream"\s*:\s*true', body) else {}
    options = fields(request.get("stream_options"))
    if request.get("stream") is not True or options.get("include_usage"):
        return body
    if "stream_options" not in request:
        return body.rstrip().removesuffix(b"}") + b',"stream_options":{"include_usage":true}}'
    return json.dumps(request | {"stream_options": options | {"include_usage": True}}).encode()


def parsed(body: bytes) -> Json:
    """Empty for what is no JSON. orjson is quick with megabytes of frames, and refuses half a surrogate pair."""
    parse: Callable[[bytes], Any]
    for parse in (orjson.loads, loads):
        with contextlib.suppress(ValueError, RecursionError):
            return fields(parse(body))
    return {}


def is_usage_alone(event: Any) -> bool:
    return bool(fields(event).get("usage")) and not event.get("choices")


def reported_cost(usage: Json) -> float | None:
    """OpenRouter says what it has charged."""
    return number(usage.get("cost")) or None
