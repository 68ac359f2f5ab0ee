"""What each harness accepts. Data only: the adapters are in `driver/harnesses/`, under `module`."""

from collections.abc import Callable
from dataclasses import dataclass, field

from bridges.errors import Problem
from vlnmon.runs import models

TIERS = ("default", *models.EFFORTS)


@dataclass(frozen=True)
class HarnessInfo:
    label: str
    key: str
    """As in a standard run's name."""
    module: str
    packages: tuple[str, ...]
    """The distributions that it needs, whose versions are recorded."""
    install_extra: str | None = None
    models: tuple[str, ...] = ()
    """The only models it has, the default first; empty when it takes any."""
    needs_model: bool = False
    tiers: tuple[str, ...] = TIERS
    efforts: Callable[[str | None], tuple[str, ...]] = lambda model: ()
    """Those of the tiers that a model has."""
    extras: dict[str, type | tuple[type, ...]] = field(default_factory=dict)
    """The keys that `extra` may have, and their types."""
    reports_cost: bool = True


HARNESSES = {
    "claude-sdk": HarnessInfo(
        "Claude Agent SDK",
        "sdk",
        "claude_sdk",
        ("claude-agent-sdk",),
        tiers=("default", *models.claude_efforts(None)),
        efforts=models.claude_efforts,
    ),
    "codex": HarnessInfo(
        "Codex", "codex", "codex", ("openai-codex",), "codex", efforts=models.codex_efforts, reports_cost=False
    ),
    "mini-swe": HarnessInfo(
        "mini-swe-agent",
        "mini",
        "mini_swe",
        ("mini-swe-agent", "litellm"),
        "mini",
        needs_model=True,
        efforts=models.litellm_efforts,
        extras={
            "api_base": str,
            "temperature": (int, float),
            "max_tokens": int,
            "tool_choice": str,
            "keep_frames": int,
            "num_ctx": int,
        },
    ),
    "baseline": HarnessInfo(
        "Baseline (no model)",
        "baseline",
        "baseline",
        (),
        models=("shortest-path", "random"),
        tiers=("default",),
        extras={"seed": int},
    ),
}


def harness_info(name: str) -> HarnessInfo:
    if name not in HARNESSES:
        raise Problem(f"Unknown harness {name!r}: choose from {', '.join(HARNESSES)}.")
    return HARNESSES[name]
