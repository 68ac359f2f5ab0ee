"""What each harness accepts. Data only: the adapters are in `driver/harnesses/`, under `module`."""

from dataclasses import dataclass, field

from bridges.errors import Problem

TIERS = ("default", "low", "medium", "high", "max")


@dataclass(frozen=True)
class HarnessInfo:
    label: str
    key: str
    """As in a standard run's name."""
    module: str
    package: str
    """The distribution whose version is recorded."""
    install_extra: str | None = None
    models: tuple[str, ...] = ()
    """The only models it has, the default first; empty when it takes any."""
    needs_model: bool = False
    tiers: tuple[str, ...] = TIERS
    extras: dict[str, type | tuple[type, ...]] = field(default_factory=dict)
    """The keys that `extra` may have, and their types."""
    reports_cost: bool = True


HARNESSES = {
    "claude-sdk": HarnessInfo("Claude Agent SDK", "sdk", "claude_sdk", "claude-agent-sdk"),
    "baseline": HarnessInfo(
        "Baseline (no model)",
        "baseline",
        "baseline",
        "vlnmon",
        models=("shortest-path", "random"),
        tiers=("default",),
        extras={"seed": int},
    ),
}


def harness_info(name: str) -> HarnessInfo:
    if name not in HARNESSES:
        raise Problem(f"Unknown harness {name!r}: choose from {', '.join(HARNESSES)}.")
    return HARNESSES[name]
