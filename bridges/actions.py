"""What an agent or a person can do in one step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable, Sequence

from bridges.wire import Sendable

STOP, FORWARD, LEFT, RIGHT, UP, DOWN = range(6)
"""habitat's numbers. All but STOP are also the moves that a world carries out."""


@dataclass(frozen=True)
class Action(Sendable):
    number: int
    name: str
    """As habitat's agents return it."""
    word: str
    """As a log shows it."""
    told: str = ""
    """What the step tool tells a model after the number. It may name the body's fields, as `{body.turn_angle}`."""
    moves: Sequence[int] = ()
    """The body's moves that it is made of."""
    ends: bool = False
    """It is the agent's own end of the episode."""
    label: str = ""
    symbol: str = ""
    keys: str = ""
    """A person's button has the label and the symbol, and these keys, as a browser names them, press it."""
    needs: str | None = None
    """A field of the body that must be set."""


MOVES = (
    Action(
        FORWARD,
        "MOVE_FORWARD",
        "forward",
        "moves {body.forward_step} m forward",
        (FORWARD,),
        label="Forward",
        symbol="↑",
        keys="ArrowUp",
    ),
    Action(
        LEFT,
        "TURN_LEFT",
        "left",
        "turns {body.turn_angle} degrees left",
        (LEFT,),
        label="Turn left",
        symbol="←",
        keys="ArrowLeft",
    ),
    Action(
        RIGHT,
        "TURN_RIGHT",
        "right",
        "turns {body.turn_angle} degrees right",
        (RIGHT,),
        label="Turn right",
        symbol="→",
        keys="ArrowRight",
    ),
)
END = Action(STOP, "STOP", "STOP", "is STOP, which ends the episode", ends=True)
_TILTS = "tilts the camera {body.tilt_angle} degrees up and 5 down{body.tilt_reach}; it stays tilted as you move"
LOOKS = (
    Action(UP, "LOOK_UP", "up", _TILTS, (UP,), label="Look up", symbol="⤒", keys="w W PageUp", needs="tilt_angle"),
    Action(
        DOWN, "LOOK_DOWN", "down", "", (DOWN,), label="Look down", symbol="⤓", keys="s S PageDown", needs="tilt_angle"
    ),
)


def listed(numbers: Iterable[int]) -> str:
    """As in `0, 1, 2 or 3`."""
    *others, last = map(str, sorted(numbers))
    return f"{', '.join(others)} or {last}"
