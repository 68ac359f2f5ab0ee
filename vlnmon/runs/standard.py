"""The board's frozen protocol."""

import re

from bridges.errors import Problem
from bridges.worlds.body import RESOLUTION, STEP_BUDGET
from vlnmon.artifacts.files import Json
from vlnmon.artifacts.run import Run
from vlnmon.runs.episode_list import parse_episodes
from vlnmon.runs.harnesses import harness_info
from vlnmon.runs.models import is_local
from vlnmon.runs.spec import RunSpec
from vlnmon.splits import STANDARD_SPLIT

EPISODES, COUNT = "0-99", 100
TIERS = ("default", "max")
OF_THE_SERVER = {"api_base", "num_ctx"}
"""Extras that say how a model is served, and so are no override."""
_LIMITS = {"rgb_resolution": RESOLUTION, "step_budget": STEP_BUDGET, "episode_timeout": 2400}


def pinned(request: RunSpec) -> RunSpec:
    """An episode list is no override: it says which of the hundred to play now."""
    where = {key: value for key, value in request.extra.items() if key in OF_THE_SERVER}
    turns = 100 if is_local(request.model, request.extra) else 200
    frozen: Json = _LIMITS | {"max_turns": turns, "condition": "bare", "extra": where}
    frozen |= dict.fromkeys(("name", "briefing", "max_episode_cost"))
    for key in sorted(request.model_fields_set & frozen.keys()):
        if getattr(request, key) != frozen[key]:
            raise Problem(
                f"The standard protocol fixes {key}, so it cannot be set. Leave it out, or run it as no standard."
            )
    if not _is_standard_split(split := request.split or STANDARD_SPLIT):
        raise Problem(f"The standard protocol fixes the split at {STANDARD_SPLIT}, not {split}.")
    if request.tier not in TIERS or not request.model:
        raise Problem(f"A standard run needs a model by name, and the tier {' or '.join(TIERS)}.")
    episodes = request.episodes if "episodes" in request.model_fields_set else EPISODES
    parse_episodes(episodes, COUNT)
    return request.model_copy(update=frozen | {"split": split, "episodes": episodes})


def cell_name(spec: RunSpec) -> str:
    model = re.sub(r"[^A-Za-z0-9_.-]+|\.{2,}", "-", str(spec.model))[:80]
    return f"std_{harness_info(spec.harness).key}_{model}_{spec.condition}_{spec.tier}"


def kept_protocol(run: Run) -> bool:
    """By its recorded settings. A page's run never counts, nor one that AgentCanvas called nonstandard."""
    config, settings = run.config, run.settings
    extra = config["extra"] if isinstance(config.get("extra"), dict) else {}
    short = is_local(config.get("model"), extra) or config.get("wp_server")
    if run.name.startswith(("ui_", "nonstd_")) or not _is_standard_split(str(config.get("split"))):
        return False
    allowed = (100,) if short else (100, 200) if "api_base" in extra else (200,)  # a gateway's older runs had 100
    if config.get("max_turns") not in allowed or any(config.get(key) != v for key, v in _LIMITS.items()):
        return False
    if not run.manifest:  # it records no briefing, so its name must vouch for it
        return run.name.startswith("std_")
    unchanged = not (settings.get("briefing") or settings.get("max_episode_cost") or extra.keys() - OF_THE_SERVER)
    return unchanged and bool(config.get("bare")) and config.get("tier") in TIERS and run.indices == list(range(COUNT))


def _is_standard_split(name: str) -> bool:
    return name.rpartition(".")[2] == STANDARD_SPLIT
