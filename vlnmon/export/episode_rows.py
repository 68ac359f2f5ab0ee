"""A row for each episode, tool call and step. They join on `source`, `run`, `index` and `call`.

Keys are only ever added, and at the end.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest

from bridges.worlds.body import yaw
from vlnmon.analysis.causes import cause_of
from vlnmon.analysis.notes import Notes
from vlnmon.formats import Json
from vlnmon.formats.records import tokens_of
from vlnmon.model import Metrics, Played, Record, Result
from vlnmon.model.events import Call, Reply
from vlnmon.model.metrics import SEVEN
from vlnmon.store import RunFolder, Trace

_SETTINGS = ("harness", "model", "condition", "tier", "max_turns", "seed", "split")


def episode_rows(result: Result) -> list[Json]:
    notes = cache(Notes.of)
    return [_episode_row(each, notes(RunFolder(each.folder))) for each in result.played]


def _episode_row(played: Played, notes: Notes) -> Json:
    """An episode that was not scored has no metrics here, whatever its record holds."""
    record = played.record or Record(played.index, Metrics())
    note = notes.on(played.index)
    origin = played.origin
    tokens = tokens_of(record)
    poses = Trace.of(played).poses() if record.scored and origin.kind != "predictions" else []
    return {
        "index": played.index,
        "episode_id": record.episode_id,
        "scene_id": record.scene_id,
        "result": played.badge,
        "cause": cause_of(played),
        **{name: record.metrics[name] if record.scored else None for name in SEVEN},
        "cost_usd": record.cost.reported,
        "wall_sec": record.seconds,
        "ending": record.ending,
        "error": record.fault.error if record.fault else None,
        "attempt": record.attempt,
        "flags": record.flags,
        "instruction": record.instruction,
        "label": note.label,
        "note": note.text,
        "estimated_cost_usd": record.cost.estimate,
        "run": played.source,
        "notes_error": notes.damage,
        "language": record.language,
        "sdtw": record.metrics["sdtw"] if record.scored else None,
        "source": RunFolder(played.folder).source,
        "kind": origin.kind,
        **{name: origin.settings.recorded(name) for name in _SETTINGS},
        "world": origin.world,
        "body": None if origin.kind == "predictions" else origin.body.mark,
        "answered_by": record.agent.model,
        "turns": record.agent.turns,
        "input_tokens": tokens and tokens.all_input,
        "cached_input_tokens": tokens and tokens.cached_input,
        "output_tokens": tokens and tokens.output,
        "collisions": sum(pose.collided for pose in poses) if poses else None,
        "ending_inferred": bool(record.ending) and not origin.keeps_poses,
        "labelled_by": note.labelled_by,
        "floor": origin.body.floor_kind,
        "replaces": bool(record.replaces),
    }


def _key(played: Played) -> Json:
    return {"source": RunFolder(played.folder).source, "run": played.source, "index": played.index}


def call_rows(result: Result) -> Iterator[Json]:
    for played in filter(lambda each: each.begun, result.played):
        events = Trace.of(played).events()
        replies = {event.call: event for event in events if isinstance(event, Reply)}
        for order, call in enumerate(event for event in events if isinstance(event, Call)):
            reply = replies.get(call.id)
            yield _key(played) | {
                "call": call.id,
                "order": order,
                "tool": call.tool,
                "input": call.input,
                "t": call.t,
                "replied_at": reply and reply.t,
                "refused": reply and reply.status.refused,
                "steps_after": reply and reply.status.steps,
                "frames": reply.frames if reply else [],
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
