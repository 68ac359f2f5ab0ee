"""What is known of a model before it is called: its price, and its reasoning efforts."""

import json
import re
import subprocess
import tempfile
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import PackageNotFoundError, distribution, version
from pathlib import Path

from vlnmon.artifacts.files import Json
from vlnmon.lab import Price

EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "max")
USUAL_EFFORTS = ("low", "medium", "high")
LOCAL_PREFIXES = ("ollama/", "ollama_chat/", "hosted_vllm/")
_LISTED_PRICES = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cached_input": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
}
_OLDER_CLAUDES: dict[str, tuple[str, ...]] = {
    r"claude-3|(haiku|sonnet)-4-5|opus-4-1\b|(sonnet|opus)-4(-0\b|[-@]\d{8}|$)": (),
    r"opus-4-5": USUAL_EFFORTS,
    r"(sonnet|opus)-4-6": (*USUAL_EFFORTS, "max"),
}


@cache
def _litellm_list() -> dict[str, Json]:
    """Read as a file, since importing LiteLLM takes seconds. Empty where it is not installed."""
    try:
        path = distribution("litellm").locate_file("litellm/model_prices_and_context_window_backup.json")
    except PackageNotFoundError:
        return {}
    return json.loads(Path(str(path)).read_bytes())


def _listed(model: str) -> Json | None:
    """Under its whole name, or with no route before it. A lab's own server bills no list price."""
    parts = [] if model.startswith(LOCAL_PREFIXES) else model.removesuffix("[1m]").split("/")
    names = ("/".join(parts[start:]) for start in range(len(parts)))
    return next(filter(None, map(_litellm_list().get, names)), None)


def price_of(model: str, own: Mapping[str, Price]) -> Price | None:
    """The lab's own, or else LiteLLM's, where a 0 stands for no price."""
    return own.get(model) or _list_price(model)


@cache
def _list_price(model: str) -> Price | None:
    listed = _listed(model) or {}
    rates = {ours: round(listed[theirs] * 1e6, 6) for ours, theirs in _LISTED_PRICES.items() if listed.get(theirs)}
    return Price(**rates, source=f"LiteLLM {version('litellm')}") if {"input", "output"} <= rates.keys() else None


def is_local(model: object, extra: Mapping[str, object]) -> bool:
    """On a server of the lab's own. An `api_base` before a provider's model is a gateway."""
    return str(model).startswith(LOCAL_PREFIXES) or ("api_base" in extra and not _listed(str(model)))


def claude_efforts(model: str | None) -> tuple[str, ...]:
    """The CLI would send a lower one, or none, in silence."""
    older = (efforts for pattern, efforts in _OLDER_CLAUDES.items() if re.search(pattern, model or ""))
    return next(older, (*USUAL_EFFORTS, "xhigh", "max"))


def litellm_efforts(model: str | None) -> tuple[str, ...]:
    """Of a model that is not listed, only its provider can say."""
    listed = _listed(str(model))
    if listed is None:
        return USUAL_EFFORTS if str(model).startswith(LOCAL_PREFIXES) else EFFORTS
    if not listed.get("supports_reasoning"):
        return ()
    usual = ("minimal", *USUAL_EFFORTS) if "gemini" in str(model) else USUAL_EFFORTS
    named = listed.get("reasoning_effort_levels") or usual
    return tuple(effort for effort in EFFORTS if listed.get(f"supports_{effort}_reasoning_effort", effort in named))


@cache
def codex_catalogue() -> list[Json]:
    with tempfile.TemporaryDirectory() as home:
        command = [str(import_module("codex_cli_bin").bundled_codex_path()), "debug", "models", "--bundled"]
        listing = subprocess.run(command, env={"CODEX_HOME": home}, capture_output=True, check=True).stdout
    return json.loads(listing)["models"]


def codex_default() -> str:
    offered = (model for model in codex_catalogue() if model["visibility"] == "list")
    return min(offered, key=lambda model: model["priority"])["slug"]


def codex_levels(model: str | None) -> tuple[str, ...]:
    """Lowest first."""
    entry = next((each for each in codex_catalogue() if each["slug"] == (model or codex_default())), None)
    if entry is None:
        return litellm_efforts(model)
    levels = [level["effort"] for level in entry["supported_reasoning_levels"]]
    return tuple(effort for effort in EFFORTS if effort in levels)


def codex_efforts(model: str | None) -> tuple[str, ...]:
    """`max` stands for the highest that the model has."""
    levels = codex_levels(model)
    return tuple(dict.fromkeys([*levels, "max"])) if levels else ()
