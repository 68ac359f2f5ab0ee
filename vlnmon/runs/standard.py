"""The board's frozen protocol."""

from pathlib import Path

from bridges.body import R2R, RESOLUTION, STEP_BUDGET
from bridges.errors import Problem
from bridges.splits import Split, bare_name
from bridges.tools.conditions import BARE, WAYPOINT
from vlnmon.formats import Json
from vlnmon.harnesses.harness import Harness
from vlnmon.harnesses.model_list import is_local
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.installed import OPEN_NAVS, STANDARD_SPLIT, find_split
from vlnmon.model import Origin, Result, RunSettings, as_name, parse_episodes

SPLIT_HASH = "f4770f1baf87b936989e24c64ab10f69468676f485147ac528c7b8b9d639852f"
"""Open-Nav's rand100, on which the published agent results were measured."""
EPISODES = "0-99"
COUNT = 100
PAGES_PREFIX = "ui"
"""Of the name of a run that a page starts."""
TIERS = ("default", "max")
OF_THE_SERVER = {"api_base", "num_ctx"}
"""Extras that say how a model is served, and so are no override."""
_NOT_SET = ("briefing", "first_prompt", "instructions", "language", "max_episode_cost", "depth_resolution")
_LIMITS = {"rgb_resolution": RESOLUTION, "step_budget": STEP_BUDGET, "episode_timeout": 2400}


def pinned(request: RunSettings) -> RunSettings:
    """An episode list is no override: it says which of the hundred to play now."""
    where = {key: value for key, value in request.extra.items() if key in OF_THE_SERVER}
    turns = _turns_allowed(request)[0]
    frozen: Json = _LIMITS | {"max_turns": turns, "condition": BARE.name, "body": R2R.name, "extra": where}
    frozen |= dict.fromkeys(("name", *_NOT_SET))
    for key in sorted(request.model_fields_set & frozen.keys()):
        if getattr(request, key) != frozen[key]:
            raise Problem(
                f"The standard protocol fixes {key}, so it cannot be set. Leave it out, or run it as no standard."
            )
    if bare_name(split := request.split or STANDARD_SPLIT) not in (STANDARD_SPLIT, OPEN_NAVS):
        raise Problem(f"The standard protocol fixes the split at {STANDARD_SPLIT}, not {split}.")
    if request.tier not in TIERS or (request.harness in HARNESSES and not request.model):
        raise Problem(f"A standard run needs a model by name, and the tier {' or '.join(TIERS)}.")
    episodes = request.episodes if "episodes" in request.model_fields_set else EPISODES
    parse_episodes(episodes, COUNT)
    return request.model_copy(update=frozen | {"split": split, "episodes": episodes})


def split_named(name: str | Path | None) -> Split:
    """Two public files are called rand100, and their scores do not compare."""
    split = find_split(name, SPLIT_HASH if name == STANDARD_SPLIT else None)
    if split.hash != SPLIT_HASH:
        raise Problem(
            f"The standard protocol fixes the split at Open-Nav's {STANDARD_SPLIT}, whose hash begins "
            f"{SPLIT_HASH[:16]}. {split.path} is another file: {str(split.hash)[:16]}."
        )
    return split


def cell_name(spec: RunSettings, harness: Harness) -> str:
    model = as_name(spec.model or "own")[:80]
    return f"std_{harness.key or harness.name}_{model}_{spec.condition}_{spec.tier}"


def kept_protocol(result: Result) -> bool:
    """By its recorded settings. A page's run never counts, nor one that its program called nonstandard."""
    spec = result.origin.settings
    is_informal = result.name.startswith((f"{PAGES_PREFIX}_", "nonstd_"))
    if (
        result.shards
        or result.origin.stands_apart
        or is_informal
        or result.replaced
        or not _is_on_the_split(result.origin)
    ):
        return False
    if (
        result.origin.method.is_a_command
        or result.origin.method.memory
        or result.origin.method.has_feedback
        or result.origin.body != R2R
    ):
        return False
    other_limits = any(spec.recorded(key) != value for key, value in _LIMITS.items())
    if other_limits or spec.recorded("max_turns") not in _turns_allowed(spec):
        return False
    if not result.origin.ours:  # it records no briefing, so its name must vouch for it
        return result.name.startswith("std_")
    changed = any(getattr(spec, key) for key in _NOT_SET) or spec.extra.keys() - OF_THE_SERVER
    whole = list(result.by_index) == list(range(COUNT))
    return whole and not changed and spec.condition == BARE.name and spec.tier in TIERS


def _turns_allowed(spec: RunSettings) -> tuple[int, ...]:
    """The first is what a new run gets."""
    if is_local(spec.model, spec.extra) or spec.condition == WAYPOINT.name:
        return (100,)
    return (200, 100) if "api_base" in spec.extra else (200,)  # a gateway's older runs had 100


def _is_on_the_split(origin: Origin) -> bool:
    """Another program records the name alone."""
    return origin.split_hash == SPLIT_HASH if origin.split_hash else bare_name(str(origin.split)) == STANDARD_SPLIT
