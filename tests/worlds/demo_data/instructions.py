"""Put a route into words. A wall has at most one door and no two rooms share a colour, so each choice is plain."""

from __future__ import annotations

import math
import random

from bridges.worlds.demo.house import Door, Piece, Rect, Room
from bridges.worlds.demo.navigation import Point, bearing

_TURNS = {(0, 15): "Go straight", (25, 45): "Turn slightly {}", (65, 115): "Turn {}", (150, 180): "Turn around"}
_LEAVE = (
    "{turn} and leave the {room} by the doorway{near} that leads to the {beyond}.",
    "{turn} and walk out of the {room}, through the doorway{near} into the {beyond}.",
)
_SIDEWAYS = (
    "Turn {side} and go through the doorway{near} into the {beyond}.",
    "Take the doorway on your {side}{near} into the {beyond}.",
)
_ACROSS = (
    "Cross to the doorway on the far side{near} and enter the {beyond}.",
    "Continue across the {room} and through the opposite doorway into the {beyond}.",
)
_STOP = ("Stop in front of the {}.", "Walk up to the {} and stop.", "Wait next to the {}.")


def describe(
    start: Point, yaw: float, rooms: list[Room], doors: list[Door], target: Piece, rng: random.Random
) -> str | None:
    """`doors[i]` leads from `rooms[i]` to the next. None when the first turn would be open to doubt."""
    angles = {door: math.degrees(bearing(start, yaw, (door.x / 100, door.z / 100))) for door in rooms[0].doors}
    angle = angles.pop(doors[0])
    turn = next((phrase for (low, high), phrase in _TURNS.items() if low <= abs(angle) <= high), None)
    if turn is None or any(abs(math.remainder(other - angle, 360)) < 60 for other in angles.values()):
        return None
    sentences = [rng.choice(_LEAVE).format(turn=turn.format(_side(angle)), **_names(rooms[0], doors[0], rooms[1]))]
    for room, came, door, beyond in zip(rooms[1:], doors, doors[1:], rooms[2:], strict=False):
        leftward = came.way[1] * door.way[0] - came.way[0] * door.way[1]
        form = rng.choice(_SIDEWAYS if leftward else _ACROSS)
        sentences.append(form.format(side=_side(leftward), **_names(room, door, beyond)))
    return " ".join([*sentences, rng.choice(_STOP).format(target.name)])


def _side(leftward: float) -> str:
    return "left" if leftward > 0 else "right"


def _names(room: Room, door: Door, beyond: Room) -> dict[str, str]:
    """The two rooms, and a piece that stands by this door and clearly by no other."""

    def gap(piece: Piece, to: Door) -> float:
        return piece.cover().gap(Rect(to.x, to.z, to.x, to.z))

    piece = min(room.furniture, key=lambda piece: gap(piece, door))
    clear = gap(piece, door) < 160 and all(gap(piece, other) > 220 for other in room.doors if other != door)
    near = f" near the {piece.name}" if clear else ""
    return {"room": room.name, "near": near, "beyond": f"{beyond.paint} {beyond.name}"}
