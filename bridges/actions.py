"""What an agent or a person can do in one step."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Iterable, Sequence

from bridges.wire import Sendable

STOP, FORWARD, LEFT, RIGHT, UP, DOWN = range(6)
"""habitat's numbers. All but STOP are also the moves that a world carries out."""


@dataclass(frozen=True)
class Action(Sendable):
    number: int
    name: str
    """The name by which a habitat agent asks for it."""
    word: str
    """The word for it in a log."""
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
    """The action is offered only if the body has this field set, such as `tilt_angle`."""
    says: str = ""
    """The letter with which it answers a question. A model gives that to `answer`, and not its number to `step`."""


def _move(number: int, name: str, word: str, told: str, label: str, symbol: str, keys: str) -> Action:
    """The action that is the body's move of the same number."""
    return Action(number, name, word, told, (number,), False, label, symbol, keys)


MOVES = (
    _move(FORWARD, "MOVE_FORWARD", "forward", "moves {body.forward_step} m forward", "Forward", "↑", "ArrowUp"),
    _move(LEFT, "TURN_LEFT", "left", "turns {body.turn_angle} degrees left", "Turn left", "←", "ArrowLeft"),
    _move(RIGHT, "TURN_RIGHT", "right", "turns {body.turn_angle} degrees right", "Turn right", "→", "ArrowRight"),
)
END = Action(STOP, "STOP", "STOP", "is STOP, which ends the episode", ends=True)
_TILTS = "tilts the camera {body.tilt_angle} degrees up and 5 down{body.tilt_reach}; it stays tilted as you move"
LOOKS = (
    replace(_move(UP, "LOOK_UP", "up", _TILTS, "Look up", "⤒", "w W PageUp"), needs="tilt_angle"),
    replace(_move(DOWN, "LOOK_DOWN", "down", "", "Look down", "⤓", "s S PageDown"), needs="tilt_angle"),
)


def listed(numbers: Iterable[int]) -> str:
    """As in `0, 1, 2 or 3`."""
    *others, last = map(str, sorted(numbers))
    return f"{', '.join(others)} or {last}" if others else last
