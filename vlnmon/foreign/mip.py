"""What MIP (jianzhou0420/MIP) writes otherwise than AgentCanvas, whose layout it keeps."""

import re
from dataclasses import replace
from pathlib import Path

from bridges.body import HM_EQA, R2R, R2R_TILT
from bridges.tasks.eqa import EQA
from bridges.tasks.objectnav import OBJECTNAV, RADII
from bridges.tasks.r2r_ce import R2R_CE
from bridges.worlds.registry import HABITAT
from vlnmon.formats import Json, logged_bill, loose
from vlnmon.formats.records import write_record
from vlnmon.model import Cost, Discarded, Ending, Metrics, Origin, Record, number

FOLDERS_OF_OTHERS = {"mip-claude": "claudecode", "mip-codex": "codex", "mip-mini": "mini-swe-agent"}
"""Under `outputs/`, by the name of their source here."""
GIT_STATE = "git"
"""The key under which its files hold the commit and the branch."""
PRIVATE = ("code_*", "codex_home")
"""In a run's folder: its copy of the code, and Codex's login and sessions."""
_HARNESSES = {"claude": "claude-sdk", "codex": "codex", "mini": "mini-swe"}
"""Ours, by how its own names begin."""
_TASKS = {"objectnav": OBJECTNAV, "ovon": OBJECTNAV, "hmeqa": EQA}
"""By how the names of its datasets begin."""
_EARLIER_LOG = re.compile(r"episode_(\d{1,9})\.attempt(\d{1,4})\.jsonl")


def is_mips(summary: Json) -> bool:
    return "writers" in summary or "arm" in loose.fields(summary.get("provenance"))


def as_mips(origin: Origin, summary: Json) -> Origin:
    """Its interface is the condition, and `minimal` is our `bare`."""
    config = loose.fields(summary.get("config"))
    named = str(summary.get("harness"))
    interface = loose.typed(loose.fields(summary.get("provenance")).get("arm"), str)
    own_words = {
        "harness": next((ours for start, ours in _HARNESSES.items() if named.startswith(start)), named),
        "tier": loose.typed(config.get("effort"), str),
        "condition": None if interface in ("minimal", "bareES") else interface,
        "max_episode_cost": loose.typed(config.get("max_budget_usd"), float),
    }
    dataset = str(config.get("dataset"))
    task = next((each for start, each in _TASKS.items() if dataset.startswith(start)), None)
    return replace(
        origin,
        settings=origin.settings.model_copy(update={key: value for key, value in own_words.items() if value}),
        world=HABITAT.name if task or dataset.startswith("vlnce-") else origin.world,
        task=task or origin.task,
        other_settings={**origin.other_settings, "dataset": None if dataset == "vlnce-r2r" else dataset},
        body=HM_EQA if task is EQA else R2R if config.get("n_actions") == len(R2R_CE.actions_of(R2R)) else R2R_TILT,
        program="MIP",
        scripted=str(summary.get("run_name")).startswith("fakeapi_"),
    )


def as_mips_record(record: Record, origin: Origin) -> Record:
    return _with_its_cost(_at_each_radius(record) if origin.task is OBJECTNAV and record.scored else record, origin)


def _at_each_radius(record: Record) -> Record:
    """Its files do not say which radius `success` has, so each comes from the distance. It renumbers the ids."""
    distance, metrics = record.metrics["distance_to_goal"], dict(record.metrics)
    found = {
        f"success{end}": float(bool(record.called_stop) and distance is not None and distance < metres)
        for end, metres in RADII.items()
    }
    if found["success"] != metrics["success"]:
        metrics["spl"] = 0.0
    return replace(record, episode_id=None, metrics=Metrics(metrics | found))


def _with_its_cost(record: Record, origin: Origin) -> Record:
    """Where the harness reported none, it has priced the tokens itself."""
    priced = loose.fields(loose.fields(write_record(record).get("agent")).get("cost")).get("usd")
    cost = record.cost if record.cost.usd is not None else Cost(estimate=number(priced))
    return replace(record, cost=Cost(0) if origin.scripted else cost)


def earlier_attempts(folder: Path) -> list[Discarded]:
    """Their logs lie beside the last attempt's. It plays an episode again only after a rate limit."""
    found = ((_EARLIER_LOG.fullmatch(path.name), path) for path in folder.glob("episode_*.attempt*.jsonl"))
    logs = sorted((int(match[1]), int(match[2]), path) for match, path in found if match)
    return [
        Discarded(index, attempt, Ending.RATE_LIMITED.value, None, logged_bill(log) or Cost())
        for index, attempt, log in logs
    ]
