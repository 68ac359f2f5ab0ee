"""Put a route into words. A wall has at most one door and no two rooms share a colour, so each choice is plain."""

from __future__ import annotations

import math
import random

from bridges.worlds.demo.house import Door, Piece, Rect, Room
from bridges.worlds.demo.navigation import Point, bearing


def describe(
    start: Point, yaw: float, rooms: list[Room], doors: list[Door], target: Piece, rng: random.Random
) -> str | None:
    """`doors[i]` leads from `rooms[i]` to the next. None when the first turn would be open to doubt."""
    angles = {door: math.degrees(bearing(start, yaw, (door.x / 100, door.z / 100))) for door in rooms[0].doors}
    angle = angles.pop(doors[0])
    turn = _turn(angle)
    if turn is None or any(abs(math.remainder(other - angle, 360)) < 60 for other in angles.values()):
        return None
    leave = rng.choice(("leave the {} through the doorway{}", "exit the {} by the doorway{}"))
    sentences = [f"{turn} and {leave.format(rooms[0].name, _beside(rooms[0], doors[0]))}, into the {_look(rooms[1])}."]
    for room, came, door, beyond in zip(rooms[1:], doors, doors[1:], rooms[2:]):
        sentences.append(_cross(room, came, door, beyond, rng))
    ending = rng.choice(("Stop in front of the {}.", "Walk up to the {} and stop.", "Wait next to the {}."))
    return " ".join([*sentences, ending.format(target.name)])


def _turn(degrees: float) -> str | None:
    """Angles that fall between two phrases get neither."""
    side = "left" if degrees > 0 else "right"
    phrases = {
        (0, 15): "Go straight",
        (25, 45): f"Turn slightly {side}",
        (65, 115): f"Turn {side}",
        (150, 180): "Turn around",
    }
    return next((phrase for (low, high), phrase in phrases.items() if low <= abs(degrees) <= high), None)


def _cross(room: Room, came: Door, door: Door, beyond: Room, rng: random.Random) -> str:
    leftward = came.way[1] * door.way[0] - came.way[0] * door.way[1]
    forms = (
        (
            "Turn {side} and go through the doorway{beside} into the {room}.",
            "Take the doorway on your {side}{beside} into the {room}.",
        )
        if leftward
        else (
            "Cross to the doorway on the far side{beside} and enter the {room}.",
            "Continue across the room and through the opposite doorway into the {room}.",
        )
    )
    return rng.choice(forms).format(
        side="left" if leftward > 0 else "right", beside=_beside(room, door), room=_look(beyond)
    )


def _look(room: Room) -> str:
    return f"{room.paint} {room.name}"


def _beside(room: Room, door: Door) -> str:
    """Name a piece that stands by this door, and clearly by no other."""

    def gap(piece: Piece, to: Door) -> float:
        return piece.cover().gap(Rect(to.x, to.z, to.x, to.z))

    piece = min(room.furniture, key=lambda piece: gap(piece, door))
    clear = gap(piece, door) < 160 and all(gap(piece, other) > 220 for other in room.doors if other != door)
    return f" near the {piece.name}" if clear else ""
