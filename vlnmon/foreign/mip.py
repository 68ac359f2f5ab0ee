"""What MIP (jianzhou0420/MIP) writes otherwise than AgentCanvas, whose layout it keeps."""

import re
from dataclasses import replace
from pathlib import Path

from bridges.body import R2R, R2R_TILT
from bridges.tasks.r2r_ce import R2R_CE
from bridges.worlds.registry import HABITAT
from vlnmon.formats import Json, logged_bill, loose
from vlnmon.formats.records import write_record
from vlnmon.model import Cost, Discarded, Ending, Origin, Record, number

FOLDERS_OF_OTHERS = {"mip-claude": "claudecode", "mip-codex": "codex", "mip-mini": "mini-swe-agent"}
"""Under `outputs/`, by the name of their source here."""
GIT_STATE = "git"
"""The key under which its files hold the commit and the branch."""
PRIVATE = ("code_*", "codex_home")
"""In a run's folder: its copy of the code, and Codex's login and sessions."""
_HARNESSES = {"claude": "claude-sdk", "codex": "codex", "mini": "mini-swe"}
"""Ours, by how its own names begin."""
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
    return replace(
        origin,
        settings=origin.settings.model_copy(update={key: value for key, value in own_words.items() if value}),
        world=HABITAT.name if dataset.startswith("vlnce-") else origin.world,
        other_settings={**origin.other_settings, "dataset": None if dataset == "vlnce-r2r" else dataset},
        body=R2R if config.get("n_actions") == len(R2R_CE.actions_of(R2R)) else R2R_TILT,
        program="MIP",
        scripted=str(summary.get("run_name")).startswith("fakeapi_"),
    )


def with_mips_cost(record: Record, origin: Origin) -> Record:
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
