"""An episode's log, an agent's or a person's: each event as a line."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bridges.worlds.body import ACTION_NAMES, STOP, Pose
from vlnmon.formats import loose
from vlnmon.formats.lines import read_lines
from vlnmon.formats.loose import Json, typed
from vlnmon.formats.pairing import result_status, result_texts
from vlnmon.formats.records import read_body, read_cost, read_record, write_cost, write_record
from vlnmon.model import Metrics, Record, plain
from vlnmon.model import events as e
from vlnmon.model.metrics import number

_TEXTS: dict[str, Callable[[str], e.Event]] = {
    "user_text": e.Prompt,
    "thinking": e.Thinking,
    "assistant_text": e.Speech,
}


def read_events(path: Path, start: int = 0, end: int | None = None) -> list[e.Event]:
    """Calls and replies of older logs need `pairing` first."""
    return list(map(read_event, read_lines(path, start, end).lines))


def closing_record(path: Path) -> Record | None:
    """The record that the last event of a finished log of ours carries."""
    return next((event.record for event in read_events(path, -1) if isinstance(event, e.Closing)), None)


def read_event(line: Json) -> e.Event:
    return replace(_read(plain(line.get("kind")), line), t=number(line.get("t")))


def _read(kind: str, line: Json) -> e.Event:
    text = plain(line.get("text"))
    rest = {key: value for key, value in line.items() if key not in ("t", "kind")}
    match kind:
        case "episode_meta":
            episode = line.get("index"), line.get("episode_id"), line.get("scene_id"), line.get("instruction")
            return e.Opening(*episode, line.get("attempt"), _read_seating(line))
        case "session_inputs":
            return e.Inputs(typed(rest.get("system_prompt"), str), rest)
        case "bridge_status":
            return e.BridgeStatus(plain(line.get("status")))
        case "system_init":
            return e.Ready(rest.pop("model", None), rest)
        case _ if kind in _TEXTS:
            return _TEXTS[kind](text)
        case "tool_use":
            return e.Call(plain(line.get("id")), plain(line.get("name")), line.get("input"))
        case "tool_result":
            texts = result_texts(line) or [plain(line.get("texts"))]
            frames = loose.items(line.get("frames"), str)
            return e.Reply(plain(line.get("tool_use_id")), texts, frames, bool(line.get("unseen")), _read_status(line))
        case "step" | "stop" if "action" in line:
            place = line.get("position") or [], line.get("orientation") or [], number(line.get("distance_to_goal"))
            pose = Pose(*place, bool(line.get("collided")), line.get("step", 0), line["action"])
            return e.Move(pose, bool(line.get("truncated")))
        case "notice":
            return e.Notice(text, plain(line.get("said")), number(line.get("silent_since")))
        case "exit":
            return e.Exit(plain(line.get("exit_status")), plain(line.get("content")))
        case "driver_error":
            return e.Failure(line.get("error"))
        case "result":
            return _read_bill(typed(line.get("result"), dict) or line)
        case "episode_metrics" | "metrics":
            record = loose.fields(line.get("record"))
            whole = typed(record.get("index"), int) is not None
            return e.Closing(Metrics.of(line.get("metrics")), read_record(record) if whole else None)
    return e.Unknown(kind, rest)


def _read_seating(line: Json) -> e.Seating | None:
    if not line.keys() & {"start_position", "hashes"}:
        return None
    return e.Seating(
        split=line.get("split"),
        hashes=loose.hashes(line["hashes"]) if "hashes" in line else None,
        resolution=typed(line.get("rgb_resolution"), int),
        start=Pose(
            line.get("start_position") or [], line.get("start_orientation") or [], number(line.get("start_distance"))
        ),
        began_at=number(line.get("began_at")),
        earlier_scene_visits=typed(line.get("earlier_scene_visits"), int),
        body=read_body(line),
    )


def _read_status(line: Json) -> e.ToolStatus:
    status = result_status(line)
    return e.ToolStatus(
        refused=bool(status.get("error")),
        stop_withheld=bool(status.get("stop_withheld")),
        steps=typed(status.get("steps_taken_total"), int),
        clearance=tuple(loose.fields(status.get("clearance_m")).values()),
        few_calls_left=typed(status.get("tool_calls_remaining"), int) if status.get("BUDGET_WARNING") else None,
        over=bool(status.get("episode_over")),
        end_reason=status.get("end_reason"),
    )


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
        case e.Opening():
            about = {key: getattr(event, key) for key in ("index", "episode_id", "scene_id", "instruction", "attempt")}
            return "episode_meta", about | (_write_seating(event.seating) if event.seating else {})
        case e.Inputs():
            return "session_inputs", {**event.fields, "system_prompt": event.briefing}
        case e.BridgeStatus():
            return "bridge_status", {"status": event.status}
        case e.Ready():
            return "system_init", {"model": event.model, **event.fields}
        case e.Prompt():
            return "user_text", {"text": event.text}
        case e.Thinking():
            return "thinking", {"chars": len(event.text), "text": event.text}
        case e.Speech():
            return "assistant_text", {"text": event.text}
        case e.Call():
            return "tool_use", {"id": event.id, "name": event.name, "input": event.input}
        case e.Reply():
            unseen = {"unseen": True} if event.unseen else {}
            return "tool_result", {"tool_use_id": event.call, "texts": event.texts, "frames": event.frames, **unseen}
        case e.Move():
            return "stop" if event.pose.action == STOP else "step", _write_move(event)
        case e.Notice():
            more = {"said": event.said, "silent_since": event.silent_since}
            return "notice", {"text": event.text, **{key: value for key, value in more.items() if value}}
        case e.Exit():
            return "exit", {"exit_status": event.status, "content": event.content}
        case e.Failure():
            return "driver_error", {"error": event.error}
        case e.Bill():
            spent = {"usage": event.usage, **write_cost(event.cost), "turns": event.turns}
            return "result", {"result": {**spent, "error": event.error, "ending": event.ending, **event.extras}}
        case e.Closing():
            kind = "metrics" if event.record and event.record.person else "episode_metrics"
            return kind, {"metrics": event.metrics, "record": event.record and write_record(event.record)}
        case e.Unknown():
            return event.kind, event.fields


def _write_seating(seating: e.Seating) -> Json:
    return {
        "split": seating.split,
        "hashes": seating.hashes,
        "rgb_resolution": seating.resolution,
        "start_position": seating.start.position,
        "start_orientation": seating.start.rotation,
        "start_distance": seating.start.distance_to_goal,
        "began_at": seating.began_at,
        "earlier_scene_visits": seating.earlier_scene_visits,
        "body": vars(seating.body),
    }


def _write_move(move: e.Move) -> Json:
    pose = move.pose
    return {
        "step": pose.step,
        "action": pose.action,
        "position": pose.position,
        "distance_to_goal": pose.distance_to_goal,
        "collided": pose.collided,
        "action_name": ACTION_NAMES[pose.action or 0].removeprefix("MOVE_"),
        "orientation": pose.rotation,
        "terminated": pose.action == STOP,
        "truncated": move.out_of_steps,
    }
