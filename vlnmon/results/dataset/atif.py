"""Harbor's trajectory format, ATIF: a model's whole conversation in each walk, with its pictures."""

import mimetypes
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path

from bridges.errors import NotFound, Problem
from bridges.tools import IMAGE_MARKER
from vlnmon.formats import Json, dumps, write_json
from vlnmon.formats.json_files import write_whole
from vlnmon.formats.loose import fields, items
from vlnmon.formats.prompts import is_the_models_own, messages_in, words_in
from vlnmon.formats.records import tokens_of
from vlnmon.model import Played, Tokens, plain, texts_in
from vlnmon.model import events as e
from vlnmon.results.captions import full_source
from vlnmon.store import Trace
from vlnmon.store.model_calls import RecordedCall, recorded_calls
from vlnmon.store.trace import IMAGE_SUFFIXES

_FILE = "trajectory.json"


class Atif:
    walks = "trajectories"
    about = f"Each walk has a `{_FILE}` in ATIF v1.6, Harbor's format, beside its pictures. `index.jsonl` lists them."

    def __init__(self, width: int | None) -> None:
        if width:
            raise Problem("ATIF has the pictures as the model got them, so it takes no --rgb-resolution.")

    def write(self, played: Played, folder: Path) -> Json:
        record, trace, settings = played.score, Trace.of(played), played.origin.settings
        assert record
        events, parts = trace.events(), _Parts(trace, folder)
        calls = [each for each in recorded_calls(events) if each.answer] if played.origin.method.harness else []
        steps = list(_of_model_calls(calls, parts)) if calls else _of_tool_calls(events, parts)
        if played.origin.kind != "agent" or not any(step["source"] == "agent" for step in steps):
            raise Problem("No model played it, so it has no conversation.")
        about = {"result": full_source(played), "index": played.index, "episode_id": record.episode_id}
        about |= {"ending": record.ending, "metrics": record.metrics}
        agent = {
            "name": settings.harness,
            "version": version("vlnmon"),
            "model_name": record.agent.model or settings.model,
        }
        trajectory = {
            "schema_version": "ATIF-v1.6",
            "session_id": f"{full_source(played)}/{played.index}",
            "agent": agent | ({} if calls else {"tool_definitions": _tools_in(events)}),
            "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
            "final_metrics": {
                f"total_{key}": value for key, value in _used(tokens_of(record), record.cost.usd).items()
            },
            "extra": about,
        }
        write_json(folder / _FILE, trajectory)
        return about

    def write_index(self, to: Path, walks: Iterator[tuple[Path, Json]]) -> None:
        write_whole(to / "index.jsonl", (dumps({"path": str(folder / _FILE), **walk}) + "\n" for folder, walk in walks))

    def close(self) -> None:
        """It holds nothing."""


class _Parts:
    """Makes a message's parts, and copies its pictures."""

    def __init__(self, trace: Trace, folder: Path) -> None:
        self._trace, self._folder = trace, folder

    def text(self, text: str) -> Json:
        return {"type": "text", "text": text}

    def picture(self, name: str | None) -> Json:
        try:
            shutil.copyfile(self._trace.frame(name or "none.png"), self._folder / str(name))
        except NotFound as error:
            raise Problem("Its pictures were not kept.") from error
        kind = mimetypes.guess_type(str(name))[0] or "image/webp"
        return {"type": "image", "source": {"media_type": kind, "path": name}}


def _used(tokens: Tokens | None, usd: float | None) -> Json:
    counts = tokens and {
        "prompt_tokens": tokens.all_input,
        "completion_tokens": tokens.output,
        "cached_tokens": tokens.cached_input,
    }
    return {**(counts or {}), **({} if usd is None else {"cost_usd": usd})}


def _tools_in(events: list[e.Event]) -> list[Json]:
    told = (
        tool
        for event in events
        if isinstance(event, e.Inputs)
        for tool in items(event.fields.get("tool_schemas"), dict)
    )
    return [
        {
            "type": "function",
            "function": {key.replace("input_schema", "parameters"): value for key, value in each.items()},
        }
        for each in told
    ]


def _of_tool_calls(events: list[e.Event], parts: _Parts) -> list[Json]:
    """A harness's turn lasts until one of its calls has had a reply."""
    steps: list[Json] = []
    by_call: dict[str | None, Json] = {}

    def turn() -> Json:
        if not steps or steps[-1]["source"] != "agent" or "observation" in steps[-1]:
            steps.append({"source": "agent", "message": ""})
        return steps[-1]

    for event in events:
        match event:
            case e.Inputs():
                given = {"system": event.briefing, "user": event.fields.get("first_prompt")}
                steps += [{"source": source, "message": plain(text)} for source, text in given.items() if text]
            case e.Prompt() if steps[-1:] != [{"source": "user", "message": event.text}]:
                steps.append({"source": "user", "message": event.text})
            case e.Thinking() | e.Speech():
                key = "message" if isinstance(event, e.Speech) else "reasoning_content"
                turn()[key] = f"{turn().get(key, '')}\n{event.text}".strip()
            case e.Call():
                by_call[event.id] = turn()
                call = {"tool_call_id": event.id, "function_name": event.tool, "arguments": fields(event.input)}
                turn().setdefault("tool_calls", []).append(call)
            case e.Reply() if event.call in by_call and not event.unseen:
                frames = iter(event.frames)
                content = [
                    parts.picture(next(frames, None)) if each == IMAGE_MARKER else parts.text(each)
                    for each in event.texts
                ]
                result = {"source_call_id": event.call, "content": content}
                by_call[event.call].setdefault("observation", {"results": []})["results"].append(result)
    return steps


def _of_model_calls(calls: list[RecordedCall], parts: _Parts) -> Iterator[Json]:
    """Each call adds its messages from where they part from the last call's. The model's own are its answers."""
    before: list[object] = []
    for call in calls:
        assert call.answer
        request = call.request
        messages = messages_in(request)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, messages, strict=False))))
        of_the_system = messages_in({key: request.get(key) for key in ("system", "instructions", "systemInstruction")})
        is_going_on = bool(before) and shared == len(before)
        for message in (each for each in messages[shared:] if not (is_going_on and is_the_models_own(each))):
            is_the_systems = message in of_the_system or fields(message).get("role") in ("system", "developer")
            source = "system" if is_the_systems else "agent" if is_the_models_own(message) else "user"
            copied = {"is_copied_context": True} if source == "agent" else {}
            yield {"source": source, "message": list(_content(message, parts)) or "", **copied}
        before = messages
        answer = {"source": "agent", "model_name": call.asked.model, "message": call.answer.text}
        answer |= {"reasoning_content": call.answer.thinking} if call.answer.thinking else {}
        yield answer | {"metrics": _used(call.answer.cost.tokens, call.answer.cost.usd)}


def _content(message: object, parts: _Parts) -> Iterator[Json]:
    words = set(words_in(message))
    for text in texts_in(message):
        if (file := re.search(r"<file (\S+)>$", text)) and file[1].endswith(IMAGE_SUFFIXES):
            yield parts.picture(file[1])
        elif text in words:
            yield parts.text(text)
