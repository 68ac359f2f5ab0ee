"""Lay out a house from its scene id: nine rooms on a grid, their doors and their furniture.

Centimetres, drawn from a seeded `random.Random`, so a house is the same on every platform.
"""

from __future__ import annotations

import random
from dataclasses import dataclass, field
from typing import NamedTuple

from bridges.errors import NotFound
from bridges.worlds.demo import SCENE_FOLDER
from bridges.worlds.demo.furniture import FREESTANDING, FURNITURE, WHITE, Block

SCENES = [f"{SCENE_FOLDER}/house_{n:02}/house_{n:02}.glb" for n in range(11)]
CEILING, WALL, DOOR_WIDTH, DOOR_HEIGHT = 260, 8, 120, 210  # WALL is each room's half of a wall
GAP = 60  # things either touch or leave this much room
FACINGS = ((0, 1), (1, 0), (0, -1), (-1, 0))

PAINTS = {
    **{"blue": "#86b4ea", "green": "#93cf8e", "yellow": "#f7e375", "pink": "#f9b4d2", "purple": "#a98ad8"},
    **{"orange": "#f7a452", "red": "#cf4a48", "white": "#f4f1ea", "grey": "#8d9095"},
}
ROOMS = {  # floor pattern, floor colour, furniture; the first two pieces are always there
    "living room": ("planks", "#c99a62", ("sofa", "TV", "fireplace", "potted plant")),
    "bedroom": ("carpet", "#cbbfae", ("bed", "wardrobe", "chest of drawers")),
    "kitchen": ("checks", WHITE, ("stove", "fridge", "sink")),
    "dining room": ("planks", "#94623c", ("dining table", "potted plant", "grandfather clock")),
    "bathroom": ("tiles", "#c4e2ea", ("bathtub", "toilet", "washbasin", "towel shelf")),
    "office": ("carpet", "#76849a", ("desk", "bookshelf", "armchair", "potted plant")),
    "music room": ("planks", "#e2c592", ("piano", "armchair", "grandfather clock", "potted plant")),
    "laundry room": ("tiles", "#cfc8bb", ("washing machine", "towel shelf", "sink")),
    "game room": ("carpet", "#8f5d58", ("pool table", "TV", "armchair")),
}


class Rect(NamedTuple):
    x0: float
    z0: float
    x1: float
    z1: float

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.z0 + self.z1) / 2

    def gap(self, other: Rect) -> float:
        return max(self.x0 - other.x1, other.x0 - self.x1, self.z0 - other.z1, other.z0 - self.z1)


class Piece(NamedTuple):
    """Parts, set down at a point and turned so that their +z is `facing`."""

    name: str
    parts: list[Block]
    x: float
    z: float
    facing: tuple[int, int]

    def at(self, across: float, out: float) -> tuple[float, float]:
        fx, fz = self.facing
        return self.x + across * fz + out * fx, self.z - across * fx + out * fz

    def cover(self, *parts: Block) -> Rect:
        """The ground under these parts, or under the whole piece."""
        xs, zs = zip(*(self.at(*corner) for p in parts or self.parts for corner in ((p.x0, p.z0), (p.x1, p.z1))))
        return Rect(min(xs), min(zs), max(xs), max(zs))


class Door(NamedTuple):
    x: float
    z: float
    way: tuple[int, int]  # the direction out of the room
    to: str


@dataclass
class Room:
    name: str
    paint: str
    rect: Rect  # to the middle of its walls
    doors: list[Door] = field(default_factory=list)
    furniture: list[Piece] = field(default_factory=list)
    fabric: list[Piece] = field(default_factory=list)  # floor, ceiling, walls and what hangs on them

    def side(self, facing: tuple[int, int]) -> tuple[Piece, float]:
        """The middle of the wall that faces this way, and half its length."""
        (x, z), (fx, fz) = self.rect.centre, facing
        half_x, half_z = x - self.rect.x0, z - self.rect.z0
        return Piece("wall", [], x - fx * (half_x - WALL), z - fz * (half_z - WALL), facing), half_z if fx else half_x


def known_scene(scene_id: str) -> str:
    if scene_id not in SCENES:
        raise NotFound(f"The demo world has no scene {scene_id!r}.")
    return scene_id


def build_house(scene_id: str) -> list[Room]:
    rng = random.Random(SCENES.index(known_scene(scene_id)))
    while True:
        rooms = _floor_plan(rng)
        if all(_furnish(room, rng) for room in rooms):
            break
    bounds = Rect(0, 0, rooms[-1].rect.x1, rooms[-1].rect.z1)
    for room in rooms:
        _enclose(room, bounds, rng)
    return rooms


def _floor_plan(rng: random.Random) -> list[Room]:
    """A random spanning tree of doors, and one more for a loop."""
    xs, zs = [0], [0]
    for lines in (xs, zs) * 3:
        lines.append(lines[-1] + rng.randrange(440, 541, 20))
    looks = zip(rng.sample(list(ROOMS), 9), rng.sample(list(PAINTS), 9))
    rooms = [Room(*next(looks), Rect(xs[i], zs[j], xs[i + 1], zs[j + 1])) for j in range(3) for i in range(3)]
    pairs = [(n, n + 1) for n in range(9) if n % 3 < 2] + [(n, n + 3) for n in range(6)]
    group, loops = list(range(9)), 1
    for a, b in rng.sample(pairs, len(pairs)):
        if group[a] == group[b]:
            if not loops:
                continue
            loops -= 1
        group = [group[a] if g == group[b] else g for g in group]
        rect, way = rooms[a].rect, (1, 0) if b == a + 1 else (0, 1)
        shift = rng.randrange(-120, 121, 20)
        x, z = (rect.x1, rect.centre[1] + shift) if way[0] else (rect.centre[0] + shift, rect.z1)
        rooms[a].doors.append(Door(x, z, way, rooms[b].name))
        rooms[b].doors.append(Door(x, z, (-way[0], -way[1]), rooms[a].name))
    return rooms


def _furnish(room: Room, rng: random.Random) -> bool:
    doorways = [Rect(d.x - 30, d.z - 30, d.x + 30, d.z + 30) for d in room.doors]
    for rank, name in enumerate(ROOMS[room.name][2]):
        for _ in range(60):
            piece = _somewhere(room, name, rng)
            rect = piece.cover()
            margins = [abs(edge - wall) - WALL for edge, wall in zip(rect, room.rect)]
            if (
                all(margin == 0 or margin >= GAP for margin in margins)
                and all(rect.gap(other.cover()) >= GAP for other in room.furniture)
                and all(rect.gap(doorway) >= 1.5 * GAP for doorway in doorways)
            ):
                room.furniture.append(piece)
                break
        else:
            if rank < 2:
                return False
    return True


def _somewhere(room: Room, name: str, rng: random.Random) -> Piece:
    parts = FURNITURE[name]
    wall, half = room.side(rng.choice(FACINGS))
    if name in FREESTANDING:
        middle = Piece(name, parts, *room.rect.centre, wall.facing)
        return Piece(name, parts, *middle.at(0, -max(p.z1 for p in parts) / 2), wall.facing)
    reach = int(half - WALL - max(p.x1 for p in parts))
    return Piece(name, parts, *wall.at(rng.choice([-reach, *range(-reach, reach, 10), reach]), 0), wall.facing)


def _enclose(room: Room, bounds: Rect, rng: random.Random) -> None:
    pattern, colour, _ = ROOMS[room.name]
    x0, z0, x1, z1 = room.rect
    x, z = room.rect.centre
    parts = [
        Block(x0, x1, 0, 0, z0, z1, colour, top=pattern),
        Block(x0, x1, CEILING, CEILING, z0, z1, WHITE),
        Block(x - 22, x + 22, CEILING - 14, CEILING - 1, z - 22, z + 22, "#fff3b8", shape="bowl"),
    ]
    if pattern == "planks":
        parts.append(Block(x - 115, x + 115, 0, 0.5, z - 90, z + 90, "#8c2f39", top="rug"))
    room.fabric.append(Piece("floor", parts, 0, 0, FACINGS[0]))
    for facing in FACINGS:
        wall, half = room.side(facing)
        behind = wall.at(0, -WALL)
        outer = behind[0] in (bounds.x0, bounds.x1) or behind[1] in (bounds.z0, bounds.z1)
        room.fabric.append(wall._replace(parts=_wall(room, wall, half, outer, rng)))


def _wall(room: Room, wall: Piece, half: float, outer: bool, rng: random.Random) -> list[Block]:
    """One wall, with its door if it has one, and a window or a picture where there is room."""
    fx, fz = wall.facing
    whole = Block(-half, half, 0, CEILING, -WALL, 0, PAINTS[room.paint], "wallpaper")
    parts = [whole]
    taken = [piece.cover() for piece in room.furniture if max(p.y1 for p in piece.parts) > 125]
    for door in (door for door in room.doors if door.way == (-fx, -fz)):
        left = (door.x - wall.x) * fz - (door.z - wall.z) * fx - DOOR_WIDTH / 2
        right = left + DOOR_WIDTH
        parts = [whole._replace(x1=left), whole._replace(x0=right), whole._replace(x0=left, x1=right, y0=DOOR_HEIGHT)]
        parts += [Block(x, x + 11, 0, DOOR_HEIGHT - 1, -WALL, 1.5, WHITE) for x in (left - 10, right - 1)]
        parts.append(Block(left - 10, right + 10, DOOR_HEIGHT - 1, DOOR_HEIGHT + 10, -WALL, 1.5, WHITE))
        taken.append(wall.cover(parts[-1]))
    parts += [Block(p.x0 + 2, p.x1 - 2, 0, 10, 0, 1, WHITE) for p in parts[:2]]
    art = rng.choice(("sailboat", "mountains", "flowers"))
    hung = Block(-60, 60, 105, 215, 0, 1, WHITE, "window") if outer else Block(-45, 45, 130, 195, 0, 1, WHITE, art)
    for shift in (0, *rng.sample((-130, -70, 70, 130), 4)):
        part = hung._replace(x0=hung.x0 + shift, x1=hung.x1 + shift)
        if all(wall.cover(part).gap(rect) >= 15 for rect in taken):
            return [*parts, part]
    return parts
