"""The furniture, as simple solids. Centimetres: x across from the middle, y up, z out from the wall.

Nothing that blocks has a top under 45 cm, or habitat's agent would climb it.
"""

from __future__ import annotations

from typing import NamedTuple


class Block(NamedTuple):
    x0: float
    x1: float
    y0: float
    y1: float
    z0: float
    z1: float
    colour: str
    front: str = ""  # a pattern for the face that looks into the room
    top: str = ""  # a pattern for the upper face
    shape: str = "box"  # or a round shape that fills the box


WHITE, CREAM, STEEL, BLACK = "#fafafa", "#f3e6c4", "#b9c0c6", "#26262b"
OAK, WALNUT, WATER = "#c08f55", "#74492a", "#7cc6ea"


def _pair(part: Block) -> list[Block]:
    return [part, part._replace(x0=-part.x1, x1=-part.x0)]


def _moved(parts: list[Block], x: float) -> list[Block]:
    return [p._replace(x0=p.x0 + x, x1=p.x1 + x) for p in parts]


def _legs(half: float, height: float, z0: float, z1: float, colour: str, size: float = 5) -> list[Block]:
    return [leg for z in (z0, z1 - size) for leg in _pair(Block(half - size, half, 0, height, z, z + size, colour))]


def _lamp(y0: float, y1: float, z: float, radius: float) -> list[Block]:
    return [
        Block(-2, 2, y0, y1 - radius, z - 2, z + 2, BLACK),
        Block(-radius, radius, y1 - 1.5 * radius, y1, z - radius, z + radius, "#fff3b8", shape="shade"),
    ]


def _tap(y: float) -> list[Block]:
    return [Block(-2, 2, y, y + 24, 4, 8, STEEL), Block(-2, 2, y + 20, y + 24, 8, 24, STEEL)]


def _chair(x: float, z: float, back: float) -> list[Block]:
    parts = [Block(-22, 22, 42, 48, z, z + 42, "#a83a32"), Block(-22, 22, 72, 98, back, back + 4, WALNUT)]
    posts = _pair(Block(17, 22, 48, 72, back, back + 4, WALNUT))
    return _moved([*parts, *posts, *_legs(22, 42, z, z + 42, WALNUT, 4)], x)


def _couch(seats: int, colour: str, cushion: str) -> list[Block]:
    half = seats * 30
    seat = [Block(-29, 29, 30, 48, 20, 90, cushion), Block(-29, 29, 48, 94, 18, 36, cushion)]
    return [
        Block(-half, half, 5, 86, 0, 20, colour),
        Block(-half, half, 5, 30, 20, 88, colour),
        *_pair(Block(half, half + 20, 0, 66, 0, 90, colour)),
        *[part for i in range(seats) for part in _moved(seat, 30 - half + 60 * i)],
    ]


def _counter(half: float, top: str) -> list[Block]:
    return [Block(-half, half, 0, 86, 0, 58, CREAM, "doors"), Block(-half, half, 86, 91, 0, 60, "#55585e", top=top)]


_NIGHTSTAND = [Block(-20, 20, 0, 55, 0, 40, OAK, "drawers"), *_lamp(55, 100, 20, 15)]
_CUPBOARD = [*_counter(30, ""), Block(-30, 30, 150, 215, 0, 32, CREAM, "doors")]
_LEAVES = ((0, 150, 25), (-12, 128, 20), (12, 122, 30), (-9, 102, 34), (11, 98, 16), (0, 116, 36), (-2, 84, 22))

FURNITURE = {
    "bed": [
        Block(-80, 80, 0, 115, 0, 8, WALNUT),
        Block(-78, 78, 8, 55, 8, 198, WHITE),
        Block(-80, 80, 22, 59, 70, 199, "#3f6fb5", top="quilt"),
        Block(-80, 80, 0, 52, 199, 205, WALNUT),
        *_pair(Block(5, 73, 52, 80, 10, 58, WHITE, shape="ball")),
        *_moved(_NIGHTSTAND, -102),
        *_moved(_NIGHTSTAND, 102),
    ],
    "wardrobe": [Block(-55, 55, 0, 200, 0, 55, OAK, "doors"), Block(-58, 58, 200, 207, 0, 58, WALNUT)],
    "chest of drawers": [Block(-45, 45, 0, 95, 0, 45, OAK, "drawers"), *_lamp(95, 140, 22, 15)],
    "sofa": _couch(3, "#25707a", "#3592a0"),
    "armchair": _couch(1, "#8a4524", "#b5622f"),
    "TV": [
        Block(-70, 70, 0, 50, 0, 40, WALNUT, "doors"),
        Block(-15, 15, 50, 60, 15, 22, BLACK),
        Block(-62, 62, 60, 132, 16, 22, BLACK, "screen"),
    ],
    "fireplace": [Block(-70, 70, 0, 115, 0, 40, "#a5523c", "fire"), Block(-76, 76, 115, 124, 0, 45, WHITE)],
    "stove": [
        Block(-38, 38, 0, 91, 0, 60, STEEL, "oven", "burners"),
        Block(-30, -6, 91, 108, 32, 56, "#cf3a2e", shape="drum"),
        Block(-38, 38, 160, 174, 0, 48, STEEL),
        Block(-15, 15, 174, 260, 0, 28, STEEL),
        *_moved(_CUPBOARD, -68),
        *_moved(_CUPBOARD, 68),
    ],
    "fridge": [Block(-40, 40, 0, 185, 0, 70, "#e4e9ed", "fridge")],
    "sink": [*_counter(50, "basin"), *_tap(91)],
    "dining table": [
        Block(-80, 80, 70, 76, 20, 110, OAK, top="plates"),
        *_legs(80, 70, 20, 110, OAK, 6),
        *[part for x in (-51, 0, 51) for part in _chair(x, 0, 0) + _chair(x, 88, 126)],
        Block(-10, 10, 76, 86, 55, 75, WHITE, shape="bowl"),
        Block(-7, 7, 82, 94, 58, 72, "#f08a1c", shape="ball"),
    ],
    "bathtub": [
        Block(-75, 75, 0, 46, 10, 70, WATER),
        *[Block(-75, 75, 0, 58, z, z + 10, WHITE) for z in (0, 70)],
        *_pair(Block(75, 85, 0, 58, 0, 80, WHITE)),
        Block(-85, 85, 58, 200, 0, 1, WHITE, "tiles"),
        *_tap(58),
        Block(58, 61, 58, 195, 2, 5, STEEL),
        Block(48, 71, 188, 196, 3, 30, STEEL, shape="shade"),
    ],
    "toilet": [
        Block(-23, 23, 42, 86, 0, 19, WHITE),
        Block(-4, 4, 86, 88, 6, 13, STEEL),
        Block(-12, 12, 0, 45, 4, 44, WHITE),
        Block(-21, 21, 8, 45, 16, 70, WHITE, shape="bowl"),
        Block(-23, 23, 45, 48, 18, 72, WHITE, shape="drum"),
        Block(-14, 14, 48, 49, 28, 63, WATER, shape="drum"),
    ],
    "washbasin": [
        Block(-40, 40, 0, 76, 0, 48, OAK, "doors"),
        Block(-40, 40, 76, 88, 0, 50, WHITE, top="basin"),
        Block(-32, 32, 118, 190, 0, 2, STEEL, "mirror"),
        *_tap(88),
    ],
    "desk": [
        Block(-75, 75, 71, 76, 0, 70, OAK),
        *_pair(Block(35, 75, 0, 71, 0, 68, OAK, "drawers")),
        Block(-5, 5, 76, 88, 16, 20, BLACK),
        Block(-33, 33, 88, 128, 18, 22, BLACK, "computer"),
        Block(-23, 23, 76, 78, 38, 54, WHITE, top="tiles"),
        *_moved(_lamp(76, 120, 20, 12), 56),
        *_chair(0, 48, 86),
    ],
    "bookshelf": [Block(-65, 65, 0, 200, 0, 35, WALNUT, "books")],
    "piano": [
        Block(-75, 75, 0, 128, 0, 35, BLACK),
        Block(-70, 70, 64, 76, 35, 60, BLACK, top="keys"),
        *_pair(Block(70, 75, 0, 82, 35, 60, BLACK)),
        Block(-22, 22, 86, 114, 35, 37, WHITE, "score"),
        Block(-35, 35, 42, 50, 55, 85, "#8c2230"),
        *_legs(35, 42, 55, 85, BLACK),
    ],
    "grandfather clock": [
        Block(-25, 25, 0, 150, 0, 35, WALNUT, "pendulum"),
        Block(-27, 27, 150, 204, 0, 38, WALNUT, "dial"),
    ],
    "washing machine": [Block(-34, 34, 0, 95, 0, 65, WHITE, "washer"), Block(-25, -7, 95, 122, 15, 27, "#f07820")],
    "towel shelf": [Block(-45, 45, 0, 170, 0, 40, WHITE, "towels")],
    "pool table": [
        Block(-100, 100, 60, 80, 0, 115, WALNUT, top="baize"),
        *_legs(95, 60, 5, 110, WALNUT, 14),
        *[
            Block(x, x + 7, 80, 87, z, z + 7, colour, shape="ball")
            for x, z, colour in ((-55, 55, WHITE), (30, 52, "gold"), (40, 40, "red"), (44, 66, "blue"), (5, 80, BLACK))
        ],
    ],
    "potted plant": [
        Block(-25, 25, 0, 48, 0, 50, "#c4683c", shape="pot"),
        Block(-2, 2, 48, 135, 23, 27, WALNUT),
        *[
            Block(x - 14, x + 14, y - 15, y + 15, z - 14, z + 14, ("#2f8f3c", "#4cae48")[i % 2], shape="ball")
            for i, (x, y, z) in enumerate(_LEAVES)
        ],
    ],
}
FREESTANDING = ("dining table", "pool table")
