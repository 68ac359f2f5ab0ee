"""The one rule that turns a provider's answer into an ending, whichever harness met it.

It reads the provider's status and error text, or the harness's rewording of them. It never reads the agent's words.
"""

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from vlnmon.model import AGENTS_ENDINGS, Ending


@dataclass(frozen=True)
class Answer:
    """A failed model call."""

    status: int | None
    """None for a connection that gave none."""
    text: str
    retry_after: float | None = None
    """The seconds until the next try, where a header or the harness gives them."""

    @property
    def wait(self) -> float | None:
        """For how long the provider asks to be left alone."""
        if self.retry_after is not None:
            return self.retry_after
        asked = _ASKED_WAIT.search(self.text)
        if asked is None:
            return None
        return sum(float(count) * _SECONDS[unit.lower()] for count, unit in _SPAN.findall(asked[1]))

    def pause(self, own_waits: Iterator[float]) -> float | None:
        """Before the next try: the provider's, or else the next of ours. None if those are used up."""
        return next(own_waits, None) if self.wait is None else max(self.wait, LEAST_WAIT_SEC)


@dataclass(frozen=True)
class Cause:
    """Why a session ended."""

    ending: Ending
    detail: str | None = None
    cure: str | None = None
    """Where it is more exact than the ending's own."""


LEAST_WAIT_SEC = 1
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_SPAN = re.compile(r"(\d+(?:\.\d+)?) ?(ms|s|m|h)", re.IGNORECASE)
_ASKED_WAIT = re.compile(
    r"(?:retryDelay\W+|retry (?:in|after) |try again in )((?:\d+(?:\.\d+)? ?(?:ms|s|m|h))+)", re.IGNORECASE
)

NO_FRAMES = "Choose a model that takes images, and check that its server or gateway passes them on."
NO_TOOLS = "Choose a model that calls tools, and start its server with tool calling on."
NO_ROOM = "Give the model a larger context, or lower --rgb-resolution."
_LIMIT = "Raise the account's spending limit, or wait until it resets."
_TIER = "One request is past the account's tokens for a minute. Raise its tier, or send fewer frames with keep_frames."
_QUOTA = "The day's quota is used up, or the plan has none for this model. Raise it, or resume tomorrow."

_BY_WORDS: list[tuple[Ending, str | None, tuple[str, ...]]] = [
    (
        Ending.NO_CREDIT,
        _LIMIT,
        ("API usage limits", "spend(ing)?[ _](cap|limit)", "billing.hard.limit", "budget.(has been )?exceeded"),
    ),
    (
        Ending.NO_CREDIT,
        None,
        (
            "insufficient[ _](quota|credits|balance)",
            "credit balance",
            "out of credits",
            "credits are depleted",
            r"^Quota exceeded\. Check your plan",
        ),
    ),
    (Ending.NO_CREDIT, _QUOTA, (r"quotaId\W+\w+PerDay", r"Quota exceeded for metric: \S+, limit: 0\b")),
    (Ending.NO_CREDIT, _TIER, ("Request too large for .{0,200}per min",)),
    (Ending.BAD_KEY, None, ("(account|organization|access|key) .{0,40}(suspended|deactivated|terminated)",)),
    (Ending.RATE_LIMITED, None, ("Too many tokens, please wait", "ThrottlingException")),
    (
        Ending.CONTEXT_FULL,
        None,
        (
            "context.(length|window).?exceeded",
            "(exceeds?|maximum|longer than) .{0,40}context (length|window|size|limit)",
            "maximum (model|prompt|input) length",
            "(prompt|input) (is )?too long",
            "too many input tokens",
            "max_new_tokens. must be",
            "input tokens? .{0,40}exceeds? the (maximum|configured)",
            "(request|payload|entity|body).too.large",
            "payload size exceeds",
            "(image|request) size .{0,40}exceeds",
            "too (many images|much media)",
            "maximum (number )?of (\\d+ )?images",
            "number (of )?images .{0,40}exceeds",
            r"(at most|more than|up to) \d+ image",
            "many-image requests",
            "a document in the conversation could not be processed",  # Claude's CLI, for "too much media"
        ),
    ),
    (
        Ending.REFUSAL,
        None,
        (
            "content.filter",
            "content.(management.)?policy",
            "usage polic(y|ies)",
            "invalid_prompt",
            "safety system",
            "requires moderation",
            "PROHIBITED_CONTENT",
            "data_?inspection_?failed",
        ),
    ),
    (
        Ending.NO_TOOL_CALL,
        None,
        ("MALFORMED_FUNCTION_CALL", "tool_use_failed", "(error parsing|failed to parse) tool call"),
    ),
    (
        Ending.REQUEST_REJECTED,
        NO_FRAMES,
        (
            "(could not|unable to) process (input )?image",
            "image in the conversation could not be processed",
            "(invalid|unsupported|not represent a valid) image",
            "image(s|_url| input)? (is|are) (not|only) supported",
            "support (image|vision|multimodal)",
            "not a multimodal model",
            "missing data required for image input",
        ),
    ),
    (Ending.OUTPUT_CUT, None, ("Incomplete response returned, reason: max_output_tokens",)),
    (Ending.REQUEST_REJECTED, NO_TOOLS, ("not support tools", "enable-auto-tool-choice", "requires --jinja")),
    (
        Ending.BAD_KEY,
        None,
        ("API.key.(not valid|invalid|expired)", r"Missing \w* ?(credentials|API key)", "Unable to locate credentials"),
    ),
    (
        Ending.UNKNOWN_MODEL,
        None,
        ("model_not_found", "LLM Provider NOT provided", "model identifier is invalid", "invalid model name"),
    ),
]
"""The first that matches holds. Words outrank the status, since providers give one cause under several."""

_NEVER_THE_AGENTS = (401, 402, 429, 502, 503, 504, 529)
"""Whatever the words, these are no score."""
_BY_STATUS = {
    401: Ending.BAD_KEY,
    402: Ending.NO_CREDIT,
    403: Ending.BAD_KEY,
    404: Ending.UNKNOWN_MODEL,
    408: Ending.STREAM_CUT,
    413: Ending.CONTEXT_FULL,
    429: Ending.RATE_LIMITED,
}
REFUSALS = ("content_filter", "refusal")
"""The reasons with which a refused answer ends."""


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(KeyError, ValueError):
            return float(headers[name]) * seconds
    return None


def outage_in(has_content: bool, has_usage: bool, reason: str | None = None) -> Answer | None:
    """In an answer that came with a 200. A gateway sends such a one when its upstream has failed."""
    if "error" in (reason or "").lower():
        return Answer(502, f"The provider's answer ended with the reason {reason!r}.")
    is_an_answer = has_content or has_usage or reason in REFUSALS
    return None if is_an_answer else Answer(502, "The provider's answer was empty, and had no usage.")


def cause_of(answer: Answer) -> Cause:
    for ending, cure, phrases in _BY_WORDS:
        if ending in AGENTS_ENDINGS and answer.status in _NEVER_THE_AGENTS:
            continue
        if re.search("|".join(phrases), answer.text, re.IGNORECASE):
            return Cause(ending, answer.text, cure)
    if answer.status is None or answer.status < 400:
        return Cause(Ending.STREAM_CUT, answer.text)
    unnamed = Ending.REQUEST_REJECTED if answer.status < 500 else Ending.OVERLOADED
    return Cause(_BY_STATUS.get(answer.status, unnamed), answer.text)
