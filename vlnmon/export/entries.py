"""The one rule that turns a log's events into what a reader sees. Any field may be missing or of the wrong type."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal

from bridges.tools import IMAGE_MARKER
from bridges.worlds.body import FORWARD, LEFT, RIGHT, STOP
from vlnmon.artifacts.files import Json
from vlnmon.artifacts.frames import result_status, result_texts, short_name
from vlnmon.artifacts.layout import is_name
from vlnmon.artifacts.scoring import METRIC_LABELS, number

Style = Literal["instruction", "fold", "thinking", "text", "call", "reply", "notice", "error", "table"]
ACTION_WORDS = {STOP: "STOP", FORWARD: "forward", LEFT: "left", RIGHT: "right"}


@dataclass(frozen=True)
class Entry:
    """Every string in it is plain text."""

    style: Style
    title: str = ""
    text: str = ""
    note: str = ""
    """Our words about it, never the agent's."""
    rows: list[tuple[str, str]] = field(default_factory=list)
    frames: list[str] = field(default_factory=list)
    call: str = ""
    """The id that a call and its reply share."""
    time: str = ""


def entries(events: list[Json]) -> list[Entry]:
    """One for each event, in order. The events come from `frames.paired`."""
    return [replace(_RULES.get(plain(e.get("kind")), _unknown)(e), time=_clock(e.get("t"))) for e in events]


def threaded(flat: list[Entry]) -> list[Entry]:
    """Each reply straight after its call, also when several calls were made at once."""
    calls: dict[str, int] = {}
    places = []
    for position, entry in enumerate(flat):
        if entry.style == "call":
            calls[entry.call] = position
        places.append(calls.get(entry.call, position) if entry.style == "reply" else position)
    return [entry for _, entry in sorted(zip(places, flat, strict=True), key=lambda pair: pair[0])]


def gaps(unreadable: int, unfinished: bool) -> list[str]:
    """What of the file is not among the entries."""
    notes = [f"Lines of this log that cannot be read, and are left out: {unreadable}."] * bool(unreadable)
    return notes + ["The last line is unfinished, and is held back."] * unfinished


def plain(value: Any, indent: int | None = None) -> str:
    """Any JSON value as text that can be encoded: half a surrogate pair becomes a question mark."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)
    return "" if value is None else text.encode(errors="replace").decode()


def _clock(value: Any) -> str:
    seconds = number(value)
    return "" if seconds is None or not 0 <= seconds < 1e7 else f"{seconds // 60:.0f}:{int(seconds % 60):02d}"


def _fields(value: Json, *skipped: str) -> list[tuple[str, str]]:
    return [(plain(key), plain(item, 2)) for key, item in value.items() if key not in ("t", "kind", *skipped)]


def _unknown(event: Json) -> Entry:
    return Entry("fold", plain(event.get("kind")) or "Event", rows=_fields(event))


def _meta(event: Json) -> Entry:
    known = {"id": event.get("episode_id"), "attempt": event.get("attempt") if event.get("attempt") != 1 else None}
    note = " · ".join(f"{key} {plain(value)}" for key, value in known.items() if value is not None)
    return Entry("instruction", "Instruction", plain(event.get("instruction")), note)


def _thinking(event: Json) -> Entry:
    text = plain(event.get("text"))
    return Entry("thinking", "Thinking", text, "" if text else "The provider did not send the words.")


def _call(event: Json) -> Entry:
    given = event.get("input")
    actions = given.get("actions") if isinstance(given, dict) else None
    note = ""
    if isinstance(actions, list) and all(type(action) is int and action in ACTION_WORDS for action in actions):
        spans = [(ACTION_WORDS[action], len(list(span))) for action, span in groupby(actions)]
        note = ", ".join(f"{word} ×{count}" if count > 1 else word for word, count in spans)
    name = short_name(plain(event.get("name"))) or "tool"
    said = given == {} or (note and given == {"actions": actions})
    return Entry("call", name, "" if said else plain(given), note, call=plain(event.get("id")))


def _reply(event: Json) -> Entry:
    texts = result_texts(event) or [event.get("texts") or ""]
    frames = [name for name in event["frames"] if isinstance(name, str) and is_name(name)]
    notes = ["The env ran this call, but the model never got the reply."] * bool(event.get("unseen"))
    if (missing := texts.count(IMAGE_MARKER) - len(frames)) > 0:
        notes.append(f"{missing} images were not kept." if missing > 1 else "The image was not kept.")
    text = "\n".join(plain(each) for each in texts if each != IMAGE_MARKER)
    return Entry(
        "reply", _gist(result_status(event)), text, " ".join(notes), frames=frames, call=plain(event.get("tool_use_id"))
    )


def _gist(status: Json) -> str:
    """The part of a tool's JSON that a reader looks for."""
    free = status.get("clearance_m")
    facts = {
        "refused": status.get("error"),
        "STOP held back": status.get("stop_withheld"),
        f"step {plain(status.get('steps_taken_total'))}": "steps_taken_total" in status,
        f"free {' / '.join(map(plain, free.values())) if isinstance(free, dict) else ''} m": free,
        f"{plain(status.get('tool_calls_remaining'))} calls left": status.get("BUDGET_WARNING"),
        f"over: {plain(status.get('end_reason')).replace('_', ' ')}": status.get("episode_over"),
    }
    return " · ".join(fact for fact, holds in facts.items() if holds)


def _result(event: Json) -> Entry:
    result = event["result"] if isinstance(event.get("result"), dict) else event
    usage = result["usage"] if isinstance(result.get("usage"), dict) else {}
    cost = number(result.get("cost_usd", result.get("total_cost_usd")))
    estimate = number(result.get("estimated_cost_usd"))
    estimated = "unknown" if estimate is None else f"${estimate:,.4f} (estimate)"
    facts = {
        "Ending": result.get("ending") or result.get("stop_reason"),
        "Cost": estimated if cost is None else f"${cost:,.4f}",
        "Turns": result.get("turns", result.get("num_turns")),
        **{key.replace("_", " ").capitalize(): f"{n:,}" for key, n in usage.items() if type(n) is int and n},
    }
    error = plain(result.get("error") or ("The session ended with an error." if result.get("is_error") else None))
    rows = [(plain(key), plain(value)) for key, value in facts.items() if value is not None]
    if error and not result.get("ending"):  # our own logs have said it in an event of its own
        return Entry("error", "Ended with an error", error, rows=rows)
    return Entry("table", "Usage and cost", rows=rows)


def _metrics(event: Json) -> Entry:
    metrics = event["metrics"] if isinstance(event.get("metrics"), dict) else {}
    values = {key: number(metrics[key]) for key in [*METRIC_LABELS, *metrics] if key in metrics}
    rows = [
        (METRIC_LABELS.get(k, plain(k)), "no value" if v is None else f"{round(v, 3):g}") for k, v in values.items()
    ]
    return Entry("table", "Metrics", note="" if rows else "The env gave none, so it is not scored.", rows=rows)


def _bridge(event: Json) -> Entry:
    status = plain(event.get("status"))
    return Entry("notice" if status == "connected" else "error", "Tools", status)


_RULES: dict[str, Callable[[Json], Entry]] = {
    "episode_meta": _meta,
    "session_inputs": lambda event: Entry("fold", "Session inputs", rows=_fields(event)),
    "system_init": lambda event: Entry(
        "fold", "Session start", plain(event.get("model")), rows=_fields(event, "model")
    ),
    "bridge_status": _bridge,
    "user_text": lambda event: Entry("text", "To the agent", plain(event.get("text"))),
    "thinking": _thinking,
    "assistant_text": lambda event: Entry("text", "Agent", plain(event.get("text"))),
    "tool_use": _call,
    "tool_result": _reply,
    "notice": lambda event: Entry(
        "notice", "Notice", f"{plain(event.get('text'))}\n{plain(event.get('said'))}".strip()
    ),
    "exit": lambda event: Entry("notice", "Exit", plain(event.get("content")), plain(event.get("exit_status"))),
    "driver_error": lambda event: Entry("error", "Error", plain(event.get("error"), 2)),
    "result": _result,
    "episode_metrics": _metrics,
}
