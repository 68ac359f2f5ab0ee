"""What LiteLLM's list tells of a model: its price, and its reasoning efforts."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution, version
from pathlib import Path
from typing import Any

from vlnmon.harnesses.harness import EFFORTS, USUAL_EFFORTS
from vlnmon.model import Price
from vlnmon.model.model_names import without_route

LOCAL_PREFIXES = ("ollama/", "ollama_chat/", "hosted_vllm/")
_LISTED_PRICES = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cached_input": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
}


@cache
def _litellm_list() -> dict[str, dict[str, Any]]:
    """Read as a file, since importing LiteLLM takes seconds. Empty where it is not installed."""
    try:
        path = distribution("litellm").locate_file("litellm/model_prices_and_context_window_backup.json")
    except PackageNotFoundError:
        return {}
    return dict(json.loads(Path(str(path)).read_bytes()))


def _listed(model: str) -> dict[str, Any] | None:
    """Under its whole name, or with no route before it. A lab's own server bills no list price."""
    parts = [] if model.startswith(LOCAL_PREFIXES) else model.removesuffix("[1m]").split("/")
    names = ("/".join(parts[start:]) for start in range(len(parts)))
    return next(filter(None, map(_litellm_list().get, names)), None)


def is_an_alias(model: str | None) -> bool:
    """It stands for whichever model answers first, as `opus`, a gateway's own name and llama.cpp's `any` do."""
    if model is None or model.startswith("azure/") or model.endswith("-latest"):
        return True
    own = without_route(model)
    is_known = own.startswith(("claude-", "gpt-", "gemini-")) or _listed(model)
    return not (model.startswith(LOCAL_PREFIXES) or (is_known and any(map(str.isdecimal, own))))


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


def efforts_of(model: str | None) -> tuple[str, ...]:
    """Of a model that is not listed, only its provider can say."""
    listed = _listed(str(model))
    if listed is None:
        return USUAL_EFFORTS if str(model).startswith(LOCAL_PREFIXES) else EFFORTS
    if not listed.get("supports_reasoning"):
        return ()
    usual = ("minimal", *USUAL_EFFORTS) if "gemini" in str(model) else USUAL_EFFORTS
    named = listed.get("reasoning_effort_levels") or usual
    return tuple(effort for effort in EFFORTS if listed.get(f"supports_{effort}_reasoning_effort", effort in named))
