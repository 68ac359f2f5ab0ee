"""A row for each episode, tool call and step. They join on `source`, `run`, `index` and `call`."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest

from bridges.body import yaw
from vlnmon.formats import Json
from vlnmon.formats.records import tokens_of
from vlnmon.model import Metrics, Played, Record, Result, Tokens
from vlnmon.model.events import Call, ModelAnswer, ModelRequest, Reply
from vlnmon.results.episodes.notes import Notes
from vlnmon.results.failures.causes import failure_of
from vlnmon.results.measures import measure_columns
from vlnmon.store import RunFolder, Trace

_SETTINGS = ("harness", "model", "condition", "tier", "max_turns", "seed", "split")


def episode_rows(result: Result) -> list[Json]:
    notes = cache(Notes.of)
    return [_episode_row(result, each, notes(RunFolder(each.folder))) for each in result.played]


def _episode_row(result: Result, played: Played, notes: Notes) -> Json:
    """An episode that was not scored has no metrics here, whatever its record holds."""
    record = played.record or Record(played.index, Metrics())
    note = notes.on(played.index)
    origin = played.origin
    poses = Trace.of(played).poses() if record.scored and origin.kind != "predictions" else []
    which = _key(played) | {"episode_id": record.episode_id, "scene_id": record.scene_id, "category": record.category}
    which |= {"result": played.badge, "cause": failure_of(played)}
    how = {
        **{name: getattr(record, name) for name in ("ending", "attempt", "flags", "instruction", "language")},
        "ending_inferred": bool(record.ending) and not origin.keeps_poses,
        "error": record.fault.error if record.fault else None,
        "replaces": bool(record.replaces),
        "collisions": sum(bool(pose.collided) for pose in poses) if poses else None,
        "self_reported": list(record.agent.figures or ()),
        **dict(zip(("memory", "place_in_memory"), record.agent.memory or (None, None), strict=True)),
        "wall_sec": record.seconds,
        "cost_usd": record.cost.reported,
        "estimated_cost_usd": record.cost.estimate,
        "cost_is_at_least": record.cost.at_least,
        "answered_by": record.agent.model,
        "turns": record.agent.turns,
        **_counts(tokens_of(record)),
        **{"kind": origin.kind, "task": origin.task.name, "world": origin.world},
        **{name: origin.settings.recorded(name) for name in _SETTINGS},
        **{f"options.{name}": value for name, value in (origin.settings.options or {}).items()},
        "body": None if origin.kind == "predictions" else origin.body.mark,
        "floor": origin.body.floor_kind,
        **{"label": note.label, "labelled_by": note.labelled_by, "note": note.text, "notes_error": notes.damage},
    }
    return which | measure_columns(result, record.metrics if record.scored else Metrics(), which | how) | how


def _key(played: Played) -> Json:
    return {"source": RunFolder(played.folder).source, "run": played.source, "index": played.index}


def call_rows(result: Result) -> Iterator[Json]:
    for played in filter(lambda each: each.begun, result.played):
        events = Trace.of(played).events()
        replies = {event.call: event for event in events if isinstance(event, Reply)}
        answers = {event.call: event for event in events if isinstance(event, ModelAnswer)}
        tools = (_of_a_tool(call, replies.get(call.id)) for call in events if isinstance(call, Call))
        models = (_of_a_model(call, answers.get(call.call)) for call in events if isinstance(call, ModelRequest))
        rows = [_key(played) | row | {"order": order} for own in (tools, models) for order, row in enumerate(own)]
        yield from sorted(rows, key=lambda row: row["t"] or 0) if answers else rows


def _of_a_tool(call: Call, reply: Reply | None) -> Json:
    return {
        "kind": "tool",
        "call": call.id,
        "tool": call.tool,
        "input": call.input,
        "t": call.t,
        "replied_at": reply and reply.t,
        "refused": reply and reply.status.refused,
        "steps_after": reply and reply.status.steps,
        "frames": reply.frames if reply else [],
    }


def _of_a_model(call: ModelRequest, answer: ModelAnswer | None) -> Json:
    """With a tool's keys too, so that a script can read any row."""
    tokens = answer.cost.tokens if answer else None
    return _of_a_tool(Call(f"model_{call.call}", input=call.new, t=call.t), None) | {
        "kind": "model",
        "tool": None,
        "replied_at": answer and answer.t,
        "frames": call.pictures,
        "model": call.model,
        **{name: answer and getattr(answer, name) for name in ("status", "text", "thinking", "error", "seconds")},
        **_counts(tokens),
        "cost_usd": answer and answer.cost.usd,
    }


def _counts(tokens: Tokens | None) -> Json:
    return {
        "input_tokens": tokens and tokens.all_input,
        "cached_input_tokens": tokens and tokens.cached_input,
        "output_tokens": tokens and tokens.output,
    }


def step_rows(result: Result) -> Iterator[Json]:
    """Step 0 is the start. A run that kept no poses has none, until `verify` has replayed it."""
    for played in filter(lambda each: each.begun, result.played):
        for pose in Trace.of(played).poses():
            yield _key(played) | {
                "call": pose.call,
                "step": pose.step,
                "action": pose.action,
                **dict(zip_longest("xyz", pose.position)),
                "heading": math.remainder(yaw(pose.rotation), math.tau) if pose.rotation else None,
                "distance_to_goal": pose.distance_to_goal,
                "collided": None if played.origin.kind == "predictions" else pose.collided,
            }
