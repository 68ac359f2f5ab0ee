"""The released rows, for Python, JSON and CSV. Keys are only ever added, and at the end."""

import math
from dataclasses import asdict
from functools import cache

from bridges.errors import Problem
from bridges.worlds.body import STOP, Pose, yaw
from vlnmon.analysis.causes import cause_of
from vlnmon.analysis.cells import briefing_of
from vlnmon.analysis.compare import Comparison
from vlnmon.analysis.notes import Notes
from vlnmon.analysis.replay import cut_poses
from vlnmon.analysis.standings import Standing
from vlnmon.formats import Json
from vlnmon.model import HEADLINE, Metrics, Played, Record, Result, format_episodes
from vlnmon.model.identity import WHO
from vlnmon.model.metrics import SEVEN, ends_to_four_places, four_places
from vlnmon.runs.standard import kept_protocol
from vlnmon.store import RunFolder, Trace


def board_row(standing: Standing) -> Json:
    result = standing.result
    origin = result.origin
    spend = result.spend
    return {
        "name": result.name,
        "kind": origin.kind,
        **{term: result.identity.terms.get(term) for term in WHO},
        "split": origin.split,
        "world": origin.world,
        "split_hash": origin.split_hash,
        "standard": kept_protocol(result),
        "attempt": "first" if origin.by_people else "last",
        "scored": len(result.scored),
        "broken": standing.broken,
        "not_run": standing.not_run,
        **{name: result.totals.means[name] for name in HEADLINE},
        "success_ci": ends_to_four_places(standing.success_interval),
        "cost_usd": round(spend.known_usd, 4) if spend.known else None,
        "cost_complete": bool(spend.known) and not (spend.unknown or spend.estimated),
        "seconds": standing.seconds and round(standing.seconds, 1),
        "repeats": [each.name for each in standing.repeats],
        **_spread(standing, "success"),
        **_spread(standing, "spl"),
        "notes": standing.notes,
        "estimated_cost_usd": round(spend.estimated_usd, 4) if spend.estimated else None,
        "attempts_of_unknown_cost": spend.unknown,
        "other_models": list(result.other_models),
        "senses": origin.method.senses,
        "code_hash": origin.hashes.get("code"),
        "may_have_other_tools": origin.method.is_a_command,
        "tier": result.identity.terms.get("tier"),
        "briefing": None if origin.by_people else briefing_of(result),
        "path_length": result.totals.means["path_length"],
        "body": origin.body.mark,
        "sdtw": result.totals.means["sdtw"],
        "languages": {each: {"scored": own.count, **own.means} for each, own in result.by_language.items()},
    }


def _spread(standing: Standing, metric: str) -> Json:
    spread = standing.spread(metric)
    return {f"{metric}_mean": four_places(spread.mean), f"{metric}_sd": four_places(spread.sd)}


def comparison_row(found: Comparison) -> Json:
    means = ("success_a", "success_b", "spl_difference", "success_difference")
    row: Json = asdict(found) | {name: four_places(getattr(found, name)) for name in means}
    return row | {name: ends_to_four_places(ends) for name, ends in row.items() if name.endswith("_ci")}


def episode_rows(result: Result) -> list[Json]:
    notes = cache(Notes.of)
    return [_episode_row(each, notes(RunFolder(each.folder))) for each in result.played]


def _episode_row(played: Played, notes: Notes) -> Json:
    """An episode that was not scored has no metrics here, whatever its record holds."""
    record = played.record or Record(played.index, Metrics())
    note = notes.on(played.index)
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
    }


def predictions(result: Result) -> Json:
    """VLN-CE's: by episode id, the start and each step of every scored episode."""
    for index in result.scores:
        if damage := cut_poses(result.by_index[index]):
            raise Problem(f"{damage}, so the path of episode {index} is not whole.")
    walks = {index: Trace.of(result.by_index[index]).poses() for index in result.scores}
    if lacking := [index for index, poses in walks.items() if not poses]:
        raise Problem(f"Episodes {format_episodes(lacking)} have no poses. `vlnmon verify {result.name}` records them.")
    if nameless := [index for index, record in result.scores.items() if record.episode_id is None]:
        raise Problem(f"Episodes {format_episodes(nameless)} have no episode id, by which predictions are filed.")
    return {str(result.scores[index].episode_id): list(map(_predicted, poses)) for index, poses in walks.items()}


def _predicted(pose: Pose) -> Json:
    heading = math.remainder(yaw(pose.rotation), math.tau)
    return {"position": pose.position, "heading": heading, "stop": pose.action == STOP}
