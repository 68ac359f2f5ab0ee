"""One model call through LiteLLM, made again for as long as the session allows."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import Any

import litellm
from litellm.anthropic_beta_headers_manager import get_unsupported_headers
from litellm.exceptions import AuthenticationError, BadRequestError

from driver.answers import REFUSALS, Answer, cause_of, outage_in, retry_after
from driver.harnesses.mini.request import count_frames
from driver.harnesses.mini.wire import Wire
from driver.session import Session
from vlnmon.formats import Json
from vlnmon.model import Ending
from vlnmon.settings import settings

litellm.suppress_debug_info = True
get_unsupported_headers("anthropic")  # LiteLLM loads this list at its first use, and only now is told not to fetch it


class Malformed(Exception):
    """The provider could not read the model's own tool call."""


def complete(session: Session, request: Json, bill: Callable[[Any], None]) -> tuple[Any, Wire] | None:
    """LiteLLM's response; None once the session has ended. Each response is billed, also one that is an outage."""
    own_waits = iter(settings().retry_waits)
    while not session.halt.is_set():
        wire = Wire(count_frames(request["messages"]))
        try:
            response = _unless_halted(session, request, wire)
        except Exception as error:
            answer = answer_of(error)
        else:
            if response is None:
                return None
            bill(response)
            if not wire.has_its_frames:
                session.halt.end(
                    Ending.REQUEST_REJECTED, "LiteLLM did not show the request, so it may have had no frames."
                )
                return None
            if (outage := _outage_in(response, wire)) is None:
                return response, wire
            answer = outage
        if cause_of(answer).ending is Ending.NO_TOOL_CALL:
            raise Malformed(answer.text)
        if (pause := answer.pause(own_waits)) is None:
            session.halt.end_by(cause_of(answer))
        else:
            session.watchdog.failed(answer, pause)
            session.halt.wait(pause)
    return None


def _outage_in(response: Any, wire: Wire) -> Answer | None:
    said = [choice.message for choice in response.choices[:1]]
    if any(each.tool_calls for each in said):
        return None
    has_content = any(each.content or getattr(each, "reasoning_content", None) for each in said)
    has_usage = bool(response.usage.prompt_tokens or response.usage.total_tokens)
    refusal = next((choice.finish_reason for choice in response.choices[:1] if choice.finish_reason in REFUSALS), None)
    return outage_in(has_content, has_usage, refusal or wire.reason)


def _unless_halted(session: Session, request: Json, wire: Wire) -> Any:
    """On a thread that can be left behind, since a silent call cannot be interrupted."""
    response: Future[Any] = Future()

    def ask() -> None:
        try:
            response.set_result(wire.complete(request | {"timeout": 2 * settings().patience_sec}))
        except BaseException as error:
            response.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    while not wait([response], 0.1).done:
        if session.halt.is_set():
            return None
    return response.result()


def answer_of(error: BaseException) -> Answer:
    """The provider's own response lies under LiteLLM's exception, whose status is often LiteLLM's guess."""
    responses = [each.response for each in _causes(error) if hasattr(getattr(each, "response", None), "is_error")]
    if responses and responses[-1].is_error and responses[-1].headers.get("content-type"):
        response = responses[-1]
        return Answer(response.status_code, response.text or str(error), retry_after(response.headers))
    never_sent = isinstance(error, BadRequestError | AuthenticationError)
    return Answer(getattr(error, "status_code", None) if never_sent else None, str(error))


def _causes(error: Any) -> Iterator[Any]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
