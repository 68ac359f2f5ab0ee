"""AgentCanvas's runs, whose layout ours and MIP's keep. They have no `run.json`, and say less than ours do."""

import contextlib
from dataclasses import replace
from pathlib import Path

from bridges.body import OUT_OF_STEPS
from bridges.errors import Problem
from bridges.tools.conditions import BARE, CONDITIONS, NAV, WAYPOINT
from bridges.worlds.registry import WORLDS
from vlnmon.foreign.mip import as_mips, as_mips_record, is_mips
from vlnmon.formats import NO_SUMMARY, Json, Summary, loose, read_events
from vlnmon.formats.manifest import read_origin
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.model import Ending, Origin, Record, plain
from vlnmon.model.events import Inputs, Opening
from vlnmon.model.identity import hash_of_template

SPLIT_SIZE = 100
"""Of the one split that its people walk."""
_ITS_OWN = ("auto_observe", "cost_limit", "image_window", "skill")
"""Settings that a run of ours cannot have."""


def origin_of(manifest: Json | None, summary: Summary | None, source: str | None) -> Origin:
    """The summary's config tells what the manifest does not.

    `source` is the harness in whose folder the run lies. It counts only where the run names none that we know.
    """
    stored, summary = manifest or {}, summary or NO_SUMMARY
    given = _settings_in(summary.config) | loose.fields(stored.get("settings"))
    named = loose.typed(given.get("harness") or summary.stored.get("harness"), str)
    given["harness"] = named if named in HARNESSES or given.get("harness") else source or named
    world = stored.get("world") or _world_of(summary.config.get("dataset"))
    origin = read_origin(stored | {"settings": given, "world": world}, summary.records.values())
    if origin.kind == "predictions":
        return origin
    its_own = {key: summary.config.get(key) or None for key in _ITS_OWN}
    origin = replace(origin, other_settings=its_own, program="" if "format" in stored else "AgentCanvas")
    return as_mips(origin, summary.stored) if is_mips(summary.stored) else origin


def _settings_in(config: Json) -> Json:
    if not config:
        return {}
    named = str(config.get("condition"))
    condition = named if named in CONDITIONS else (BARE if config.get("bare") else NAV).name
    return config | {"condition": WAYPOINT.name if config.get("wp_server") else condition, "harness": None}


def _world_of(dataset: object) -> str | None:
    if not dataset:
        return None
    return next((world.name for world in WORLDS.values() if world.dataset == dataset), str(dataset))


def logged_texts(log: Path) -> tuple[str | None, str | None]:
    """For a run that recorded neither: its briefing as a template, and its first prompt, from an episode's log."""
    with contextlib.suppress(Problem):  # a log that cannot be read is named where it is shown
        match read_events(log, 0, 2):
            case [Opening(instruction=str(instruction)), Inputs(briefing=str(briefing), fields=given)] if (
                briefing and instruction
            ):
                return briefing.replace(instruction, "{instruction}"), plain(given.get("first_prompt")) or None
    return None, None


def with_logged_texts(origin: Origin, log: Path) -> Origin:
    briefing, first_prompt = logged_texts(log)
    if not briefing:
        return origin
    settings = origin.settings.model_copy(update={"first_prompt": first_prompt})
    return replace(origin, settings=settings, hashes={"briefing": hash_of_template(briefing)} | origin.hashes)


def filled_in(record: Record, origin: Origin, log: Path, earlier_attempts: int) -> Record:
    """With its ending, its attempt, and its episode's id, which the log has where the record lacks it."""
    with contextlib.suppress(Problem):
        match read_events(log, 0, 1) if record.episode_id is None else []:
            case [Opening(episode_id=episode_id)]:
                record = replace(record, episode_id=episode_id)
    record = as_mips_record(record, origin) if origin.program == "MIP" else record
    ending = record.ending or (_ending_of(record, origin) if record.scored else None)
    return replace(
        record, ending=ending, attempt=record.attempt or (earlier_attempts + 1 if earlier_attempts else None)
    )


def _ending_of(record: Record, origin: Origin) -> str | None:
    """By the limits that the episode reached. None where the record does not tell."""

    def reached(used: float | None, limit: object) -> bool:
        return isinstance(used, int | float) and isinstance(limit, int | float) and used >= limit > 0

    settings = origin.settings
    cost_limit = settings.max_episode_cost or origin.other_settings.get("cost_limit")
    max_turns = settings.recorded("max_turns")
    out_of_steps = record.agent.end_reason == OUT_OF_STEPS
    applies = {
        Ending.STOP: record.called_stop,
        Ending.STEP_BUDGET: out_of_steps or reached(record.steps, settings.recorded("step_budget")),
        Ending.TURN_CAP: reached(record.agent.turns, max_turns),
        Ending.COST_CAP: reached(record.cost.usd, cost_limit),
        Ending.TIMEOUT: reached(record.seconds, settings.recorded("episode_timeout")),
        Ending.GAVE_UP: record.called_stop is False and record.agent.turns and max_turns and not record.fault,
    }
    return next((ending.value for ending, holds in applies.items() if holds), None)


def to_repeat(name: str, origin: Origin, log: Path) -> tuple[Json, list[str]]:
    """What a run of ours needs beside its settings to repeat it, and what of it cannot be repeated."""
    others = {key: value for key, value in origin.other_settings.items() if value}
    settings: Json = {"max_episode_cost": others.pop("cost_limit")} if "cost_limit" in others else {}
    cautions = [f"The tools' descriptions are vlnmon's, and not those that {name} had."]
    if briefing := logged_texts(log)[0]:
        settings.update(briefing=briefing)
        others.pop("skill", None)  # its text is in the briefing
    else:
        cautions.append(f"The logs of {name} do not hold its briefing, so the built-in one is used: it is another.")
    return settings, cautions + [f"{name} had {key} {value}, which vlnmon does not." for key, value in others.items()]
