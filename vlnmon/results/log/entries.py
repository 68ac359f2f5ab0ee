"""The one rule that turns a log's events into what a reader sees."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from bridges.tasks import known_measures
from bridges.tasks.task import Task
from bridges.tools import IMAGE_MARKER
from vlnmon.formats import read_lines
from vlnmon.model import Metrics, Played, Tokens, counted, plain, words
from vlnmon.model import events as e
from vlnmon.model.metrics import self_reported
from vlnmon.model.text import dollars
from vlnmon.store import Trace, is_name
from vlnmon.store.trace import IMAGE_SUFFIXES

Style = Literal["instruction", "fold", "prompt", "thinking", "text", "call", "reply", "notice", "error", "table"]


@dataclass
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


def entries(events: list[e.Event], task: Task) -> list[Entry]:
    """One for each event, in order, and one more for the reasoning in a model's answer."""
    found = []
    for event in events:
        for each in (*_thought(event), _entry(event, task)):
            each.time = _clock(event.t)  # a copy with it would take as long as making the entry
            found.append(each)
    return found


def whole_log(played: Played) -> tuple[list[Entry], list[str]]:
    """Its entries, with each reply straight after its call also when several were made at once, and its gaps."""
    flat = entries((trace := Trace.of(played)).events(), played.origin.task)
    calls: dict[str, int] = {}
    places = []
    for position, entry in enumerate(flat):
        if entry.style == "call":
            calls[entry.call] = position
        places.append(calls.get(entry.call, position) if entry.style == "reply" else position)
    threaded = [entry for _, entry in sorted(zip(places, flat, strict=True), key=lambda pair: pair[0])]
    return threaded, gaps_in(trace)


def gaps_in(trace: Trace) -> list[str]:
    log = read_lines(trace.log)
    return gaps(log.unreadable, log.unfinished)


def gaps(unreadable: int, unfinished: bool) -> list[str]:
    """What of the file is not among the entries."""
    notes = []
    if unreadable:
        notes.append(f"Lines of this log that cannot be read, and are left out: {unreadable}.")
    if unfinished:
        notes.append("The last line is unfinished, and is held back.")
    return notes


def _entry(event: e.Event, task: Task) -> Entry:
    match event:
        case e.Opening():
            return _opening(event)
        case e.Inputs():
            return Entry("fold", "Session inputs", rows=_rows(event.fields))
        case e.Ready():
            return Entry("fold", "Session start", plain(event.model), rows=_rows(event.fields))
        case e.BridgeStatus():
            return Entry("notice" if event.status == "connected" else "error", "Tools", event.status)
        case e.Prompt():
            return Entry("text", "To the agent", event.text)
        case e.Thinking():
            note = "" if event.text else "The provider did not send the words."
            return Entry("thinking", "Thinking", event.text, note)
        case e.Speech():
            return Entry("text", "Agent", event.text)
        case e.Call():
            return _call(event, _words_of(task))
        case e.Reply():
            return _reply(event)
        case e.ModelRequest():
            pictures = [name for name in event.pictures if is_name(name) and name.endswith(IMAGE_SUFFIXES)]
            note = f"call {event.call}{'' if event.new or pictures else ' · nothing new'}"
            return Entry("prompt", f"To {event.model or 'the model'}", event.new, note, frames=pictures)
        case e.ModelAnswer():
            return _answer(event)
        case e.Shown():
            return Entry("text", "Agent shows", event.caption, frames=list(filter(is_name, [event.picture])))
        case e.Remembered():
            note = f"its episode {event.place} · {counted(event.count, 'file')} changed"
            return Entry("text", "Memory", note=note, rows=list(event.changes.items()))
        case e.Move():
            return Entry("text", f"Step {event.pose.step}", note=_words_of(task).get(event.pose.action or 0, ""))
        case e.Notice():
            return Entry("notice", "Notice", f"{event.text}\n{event.said or ''}".strip())
        case e.Exit():
            return Entry("notice", "Exit", event.content, event.status)
        case e.Failure():
            return Entry("error", "Error", plain(event.error, 2))
        case e.Bill():
            return _bill(event)
        case e.Closing():
            figures = (event.record.agent.figures if event.record else None) or Metrics()
            return _metrics(
                Metrics(event.metrics | {self_reported(name).label: figures[name] for name in figures}), task
            )
        case e.Unknown():
            return Entry("fold", event.kind or "Event", rows=_rows(event.fields))


def _clock(seconds: float | None) -> str:
    return "" if seconds is None or not 0 <= seconds < 1e7 else f"{seconds // 60:.0f}:{int(seconds % 60):02d}"


def _rows(fields: e.Fields) -> list[tuple[str, str]]:
    return [(plain(key), plain(item, 2)) for key, item in fields.items()]


def _opening(event: e.Opening) -> Entry:
    known = {"id": event.episode_id, "attempt": event.attempt if event.attempt != 1 else None}
    note = " · ".join(f"{key} {plain(value)}" for key, value in known.items() if value is not None)
    return Entry("instruction", "Instruction", plain(event.instruction), note)


def _words_of(task: Task) -> dict[int, str]:
    return {action.number: action.word for action in task.actions}


def _call(call: e.Call, known: dict[int, str]) -> Entry:
    note = ""
    if call.actions and all(type(action) is int and action in known for action in call.actions):
        spans = [(known[action], len(list(span))) for action, span in groupby(call.actions)]
        note = ", ".join(f"{word} ×{count}" if count > 1 else word for word, count in spans)
    all_said = call.input == {} or (note and len(call.input) == 1)
    return Entry("call", call.tool or "tool", "" if all_said else plain(call.input), note, call=call.id)


def _reply(reply: e.Reply) -> Entry:
    frames = list(filter(is_name, reply.frames))
    notes = []
    if reply.unseen:
        notes.append("The env ran this call, but the model never got the reply.")
    if (missing := reply.texts.count(IMAGE_MARKER) - len(frames)) > 0:
        notes.append(f"{missing} images were not kept." if missing > 1 else "The image was not kept.")
    text = "\n".join(plain(each) for each in reply.texts if each != IMAGE_MARKER)
    return Entry("reply", _gist(reply.status), text, " ".join(notes), frames=frames, call=plain(reply.call))


def _thought(event: e.Event) -> list[Entry]:
    return (
        [Entry("thinking", "Thinking", event.thinking)] if isinstance(event, e.ModelAnswer) and event.thinking else []
    )


def _answer(answer: e.ModelAnswer) -> Entry:
    tokens, usd = answer.cost.tokens or Tokens(), answer.cost.usd
    facts = {
        f"call {answer.call}": True,
        f"{tokens.all_input:,} tokens in, {tokens.output:,} out": tokens != Tokens(),
        "cost unknown" if usd is None else dollars(usd): usd != 0,
        f"{answer.seconds or 0:.1f} s": answer.seconds,
        "its client had hung up": answer.unseen,
    }
    note = " · ".join(fact for fact, holds in facts.items() if holds)
    if answer.error:
        return Entry("error", f"{answer.model or 'The model'} failed", f"{answer.text}\n{answer.error}".strip(), note)
    return Entry("text", answer.model or "The model", answer.text, note)


def _gist(status: e.ToolStatus) -> str:
    facts = {
        "refused": status.refused,
        "STOP held back": status.stop_withheld,
        f"step {status.steps}": status.steps is not None,
        f"free {' / '.join(plain(each) or '–' for each in status.clearance)} m": status.clearance,
        f"{status.few_calls_left} calls left": status.few_calls_left is not None,
        f"over: {words(status.end_reason)}": status.over,
    }
    return " · ".join(fact for fact, holds in facts.items() if holds)


def _bill(bill: e.Bill) -> Entry:
    kind = " (estimate)" if bill.cost.reported is None else ""
    tokens = {words(key).capitalize(): f"{n:,}" for key, n in (bill.usage or {}).items() if type(n) is int and n}
    cost = "unknown" if bill.cost.usd is None else f"{'at least ' * bill.cost.at_least}${bill.cost.usd:,.4f}{kind}"
    facts = {"Ending": bill.ending, "Cost": cost, "Turns": bill.turns, **tokens}
    rows = [(key, plain(value)) for key, value in facts.items() if value is not None]
    if bill.names_its_error:
        return Entry("error", "Ended with an error", plain(bill.error), rows=rows)
    return Entry("table", "Usage and cost", rows=rows)


def _metrics(metrics: Metrics, task: Task) -> Entry:
    labels = {each.name: each.label for each in (*task.ranked, *known_measures(*task.measures).values())}
    values = {labels.get(name, plain(name)): metrics[name] for name in [*labels, *metrics] if name in metrics}
    rows = [(label, "no value" if value is None else f"{round(value, 3):g}") for label, value in values.items()]
    return Entry("table", "Metrics", note="" if rows else "The env gave none, so it is not scored.", rows=rows)
