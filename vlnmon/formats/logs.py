"""An episode's log, an agent's or a person's: each event as a line."""

from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from bridges.actions import STOP
from bridges.body import Pose
from vlnmon.formats import loose
from vlnmon.formats.json_files import loads
from vlnmon.formats.lines import read_lines
from vlnmon.formats.loose import Json, Spelling, typed
from vlnmon.formats.model_calls import Unpacker
from vlnmon.formats.records import read_cost, read_device, read_record, write_cost, write_device, write_record
from vlnmon.formats.rulers import read_body
from vlnmon.model import Cost, Metrics, Record, number, plain
from vlnmon.model import events as e

_KINDS: dict[str, Spelling[Any]] = {
    "episode_meta": Spelling(e.Opening, "index", "episode_id", "scene_id", "instruction", "attempt"),
    "bridge_status": Spelling(e.BridgeStatus, "status"),
    "user_text": Spelling(e.Prompt, "text"),
    "thinking": Spelling(e.Thinking, "text"),
    "assistant_text": Spelling(e.Speech, "text"),
    "tool_use": Spelling(e.Call, "id", "name", "input"),
    "tool_result": Spelling(e.Reply, "texts", "frames", "unseen?", call="tool_use_id"),
    "model_request": Spelling(e.ModelRequest, "call", "api", "model", "pictures?"),
    "model_answer": Spelling(e.ModelAnswer, "call", "model", "status", "streamed?", "seconds", "outage?", "unseen?"),
    "shown": Spelling(e.Shown, "picture", "caption", "step"),
    "memory": Spelling(e.Remembered, "place", "changes", "count"),
    "notice": Spelling(e.Notice, "text", "said?", "silent_since?"),
    "exit": Spelling(e.Exit, "content", status="exit_status"),
    "driver_error": Spelling(e.Failure, "error"),
}
_STATUS = Spelling(e.ToolStatus, "stop_withheld", "end_reason", steps="steps_taken_total", over="episode_over")
_SEATING = Spelling(
    e.Seating, "split", "hashes", "began_at", "earlier_scene_visits", "step_budget?", resolution="rgb_resolution"
)
_START = Spelling(Pose, position="start_position", rotation="start_orientation", distance_to_goal="start_distance")
_MOVE = Spelling(Pose, "step", "action", "position", "distance_to_goal", "collided", rotation="orientation")


def read_events(path: Path, start: int = 0, end: int | None = None) -> list[e.Event]:
    """Calls and replies of older logs need `foreign.old_logs` first."""
    return list(map(read_event, read_lines(path, start, end).lines))


def closing_record(path: Path) -> Record | None:
    """The record that the last event of a finished log of ours carries."""
    return next((event.record for event in read_events(path, -1) if isinstance(event, e.Closing)), None)


def read_event(line: Json) -> e.Event:
    kind, t = plain(line.get("kind")), number(line.get("t"))
    if kind in _KINDS:
        return cast(e.Event, _KINDS[kind].read(line, t=t, **_derived(kind, line)))
    rest = {key: value for key, value in line.items() if key not in ("t", "kind")}
    match kind:
        case "session_inputs":
            return e.Inputs(typed(rest.get("system_prompt"), str), rest, t=t)
        case "system_init":
            return e.Ready(rest.pop("model", None), rest, t=t)
        case "step" | "stop" if "action" in line:
            place = line.get("position") or [], line.get("orientation") or [], number(line.get("distance_to_goal"))
            pose = Pose(*place, line.get("collided"), line.get("step", 0), line["action"])
            return e.Move(pose, bool(line.get("truncated")), device=read_device(line), t=t)
        case "result":
            return replace(_read_bill(typed(line.get("result"), dict) or line), t=t)
        case "episode_metrics" | "metrics":
            record = loose.fields(line.get("record"))
            whole = typed(record.get("index"), int) is not None
            return e.Closing(Metrics.of(line.get("metrics")), read_record(record) if whole else None, t=t)
    return e.Unknown(kind, rest, t=t)


def _derived(kind: str, line: Json) -> Json:
    """The fields that are not one key of the line."""
    if kind == "tool_result":
        texts = result_texts(line) or [plain(line.get("texts"))]
        frames = loose.items(line.get("frames"), str)
        return {"texts": texts, "frames": frames, "status": _read_status(result_status(line))}
    if kind in ("model_request", "model_answer"):
        texts = (
            Unpacker().take(line).value({key: line[key] for key in line.keys() & {"new", "thinking", "text", "error"}})
        )
        return {**texts, "packed": line, **({"cost": read_cost(line)} if kind == "model_answer" else {})}
    if kind == "episode_meta" and line.keys() & {"start_position", "hashes"}:
        place = (
            line.get("start_position") or [],
            line.get("start_orientation") or [],
            number(line.get("start_distance")),
        )
        return {"seating": _SEATING.read(line, start=Pose(*place), body=read_body(line))}
    return {}


def result_texts(event: Json) -> list[str]:
    texts = event.get("texts")
    return [str(text) for text in texts] if isinstance(texts, list) else []


def result_status(event: Json) -> Json:
    """The JSON object in a tool's reply, or {}."""
    for text in reversed(result_texts(event)):
        try:
            if isinstance(status := loads(text), dict):
                return status
        except (ValueError, RecursionError):
            continue
    return {}


def _read_status(status: Json) -> e.ToolStatus:
    few_left = status.get("tool_calls_remaining") if status.get("BUDGET_WARNING") else None
    clearance = tuple(loose.fields(status.get("clearance_m")).values())
    return _STATUS.read(status, refused=bool(status.get("error")), clearance=clearance, few_calls_left=few_left)


def _read_bill(result: Json) -> e.Bill:
    error = result.get("error") or ("The session ended with an error." if result.get("is_error") else None)
    return e.Bill(
        ending=result.get("ending") or result.get("stop_reason"),
        cost=read_cost(result),
        turns=result.get("turns", result.get("num_turns")),
        usage=typed(result.get("usage"), dict),
        error=error,
        names_its_error=bool(error) and not result.get("ending"),
    )


def write_event(event: e.Event) -> Json:
    kind, fields = _write(event)
    return {"t": event.t, "kind": kind, **fields}


def _write(event: e.Event) -> tuple[str, e.Fields]:
    match event:
        case e.Inputs():
            return "session_inputs", {**event.fields, "system_prompt": event.briefing}
        case e.Ready():
            return "system_init", {"model": event.model, **event.fields}
        case e.Move(pose=pose):
            told = {"action_name": event.name.removeprefix("MOVE_"), "terminated": pose.action == STOP}
            kind = "stop" if pose.action == STOP else "step"
            return kind, _MOVE.write(pose) | told | {"truncated": event.out_of_steps} | write_device(event.device)
        case e.Bill():
            spent = {"usage": event.usage, **write_cost(event.cost), "turns": event.turns}
            return "result", {"result": {**spent, "error": event.error, "ending": event.ending, **event.extras}}
        case e.Closing():
            kind = "metrics" if event.record and event.record.person else "episode_metrics"
            return kind, {"metrics": event.metrics, "record": event.record and write_record(event.record)}
        case e.Unknown():
            return event.kind, event.fields
    kind, spelling = next(each for each in _KINDS.items() if each[1].kind is type(event))
    more: Json = {"chars": len(event.text)} if isinstance(event, e.Thinking) else {}
    if isinstance(event, e.ModelRequest | e.ModelAnswer):
        spent = write_cost(replace(event.cost, price=None)) if isinstance(event, e.ModelAnswer) else {}
        more = {key: value for key, value in spent.items() if value is not None} | dict(event.packed)
    if isinstance(event, e.Opening) and (seating := event.seating):
        more = _SEATING.write(seating) | _START.write(seating.start) | {"body": vars(seating.body)}
    return kind, spelling.write(event) | more


def logged_bill(log: Path) -> Cost | None:
    return next((event.cost for event in read_events(log, -2) if isinstance(event, e.Bill)), None)
