"""The textures, drawn with Pillow on a 100 x 100 canvas."""

from __future__ import annotations

import random
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

SIZE = 256
REPEAT_CM = {"planks": 120, "carpet": 60, "tiles": 60, "checks": 80, "wallpaper": 50}
TINTED = ("plain", "doors", "drawers", *REPEAT_CM)  # these take their part's colour; the others bring their own

_BRIGHT = ("#b5352f", "#2f5f9e", "#e0b13c", "#3c8a55", "#ece4d0", "#7a4a94", "#d9742f")


class _Canvas:
    def __init__(self) -> None:
        self.image = Image.new("RGB", (400, 400), "white")
        self._draw = ImageDraw.Draw(self.image)

    def fill(self, colour: str, *boxes: tuple[float, float, float, float]) -> _Canvas:
        for box in boxes or [(0, 0, 100, 100)]:
            self._draw.rectangle([4 * v for v in box], colour)
        return self

    def disc(self, colour: str, rx: float, ry: float, *centres: tuple[float, float]) -> _Canvas:
        for x, y in centres:
            self._draw.ellipse([4 * v for v in (x - rx, y - ry, x + rx, y + ry)], colour)
        return self

    def shape(self, colour: str, *xy: float) -> _Canvas:
        self._draw.polygon([4 * v for v in xy], colour)
        return self

    def frame(self, colour: str, width: int, box: tuple[float, ...] = (0, 0, 100, 100)) -> _Canvas:
        self._draw.rectangle([4 * v for v in box], outline=colour, width=4 * width)
        return self


@lru_cache(maxsize=None)
def patterns() -> dict[str, np.ndarray]:
    """Every texture by name: SIZE x SIZE x 3, uint8."""
    canvases = {**_surfaces(), **_fronts(), **_views()}
    return {name: np.asarray(c.image.resize((SIZE, SIZE), Image.Resampling.BOX)) for name, c in canvases.items()}


def _surfaces() -> dict[str, _Canvas]:
    rng = random.Random(0)
    planks, carpet, quilt, rug = _Canvas(), _Canvas(), _Canvas().fill("#3f6fb5"), _Canvas().fill("#8c2f39")
    for y, grey in zip(range(0, 100, 20), "fdecd"):
        joint = rng.randrange(95)
        planks.fill("#" + grey * 3, (0, y, 100, y + 20))
        planks.fill("#999", (0, y, 100, y + 0.6), (joint, y, joint + 0.6, y + 20))
        quilt.fill("#8fb2e4", *[(x, y, x + 20, y + 20) for x in range(y % 40, 100, 40)])
    carpet.disc("#eaeaea", 1, 1, *[(rng.randrange(100), rng.randrange(100)) for _ in range(1200)])
    rug.frame("#e6d3a8", 4, (6, 6, 94, 94)).shape("#e6d3a8", 50, 20, 80, 50, 50, 80, 20, 50)
    seams = [box for v in (0, 50) for box in ((v, 0, v + 1.5, 100), (0, v, 100, v + 1.5))]
    places = [(x, y) for x in (18, 50, 82) for y in (19, 81)]
    pockets = [(x, y) for x in (6, 50, 94) for y in (9, 91)]
    hobs = [(x, y) for x in (27, 73) for y in (27, 73)]
    return {
        "plain": _Canvas().frame("#f5f5f5", 4).frame("#e2e2e2", 1),
        "wallpaper": _Canvas().fill("#f7f7f7", (0, 0, 25, 100), (50, 0, 75, 100)),
        "planks": planks,
        "carpet": carpet,
        "tiles": _Canvas().fill("#aaa", *seams),
        "checks": _Canvas().fill("#555", (0, 0, 50, 50), (50, 50, 100, 100)),
        "quilt": quilt.fill("white", (0, 0, 100, 14)),
        "rug": rug.disc("#27406b", 11, 11, (50, 50)),
        "plates": _Canvas().fill("#c08f55").disc("white", 8, 14, *places).disc("#dde", 5, 9, *places),
        "baize": _Canvas().fill("#74492a").fill("#1d8a4a", (5, 8, 95, 92)).disc("black", 3, 5, *pockets),
        "burners": _Canvas().fill("#ccd").disc("#111", 17, 19, *hobs).disc("#d8452a", 8, 9, *hobs),
        "basin": _Canvas().fill("#eef").disc("#89a", 34, 33, (50, 56)).disc("#b8d4e2", 29, 27, (50, 58)),
        "keys": _Canvas()
        .fill("#888", *[(x * 100 / 28, 0, x * 100 / 28 + 0.2, 100) for x in range(28)])
        .fill("black", *[(x * 100 / 28 - 1, 0, x * 100 / 28 + 1, 60) for x in range(28) if x % 7 not in (0, 3)]),
    }


def _fronts() -> dict[str, _Canvas]:
    rng = random.Random(0)
    books, towels, fire = _Canvas().fill("#2c1b10"), _Canvas().fill("#b8b8b8"), _Canvas().fill("#d5c6b4")
    drawers, score = _Canvas(), _Canvas().fill("#888", (49.5, 0, 50.5, 100))
    for y in range(0, 100, 20):
        for x in range(4, 96, 5):
            books.fill(rng.choice(_BRIGHT), (x, y + rng.randrange(3, 8), x + 4, y + 19))
        books.fill("#74492a", (0, y + 18, 100, y + 20))
        for x in (10, 54):
            towels.fill(rng.choice(_BRIGHT), *[(x, y + v, x + 36, y + v + 3) for v in (6, 10, 14)])
        towels.fill("white", (0, y + 18, 100, y + 20))
        score.fill("#555", (5, y + 10, 95, y + 11))
        score.disc("black", 2, 3, *[(x, y + rng.randrange(7, 15)) for x in range(10, 95, 11)])
    for y in range(0, 100, 10):
        fire.fill("#a5523c", *[(x, y + 1, x + 18.5, y + 9.5) for x in range(-(y % 20), 100, 20)])
    fire.fill("#17110f", (22, 35, 78, 100)).shape("#f2701d", 28, 92, 32, 60, 41, 74, 50, 44, 59, 72, 68, 57, 72, 92)
    fire.shape("#ffd84a", 38, 92, 43, 76, 47, 81, 51, 63, 62, 92).fill("#5a3820", (27, 90, 73, 96))
    for y in (3, 35, 67):
        drawers.frame("#999", 2, (4, y, 96, y + 29)).fill("#444", (38, y + 13, 62, y + 16))
    doors = _Canvas().frame("#aaa", 2, (3, 3, 49, 97)).frame("#aaa", 2, (51, 3, 97, 97))
    oven = _Canvas().fill("#ccd").fill("#15151a", (8, 30, 92, 88)).fill("#8a5220", (20, 46, 80, 76))
    fridge = _Canvas().fill("#e4e9ed").frame("#aab", 1).fill("#556", (0, 33, 100, 34.5), (0, 97, 100, 100))
    fridge.fill("#667", (9, 14, 14, 29), (9, 39, 14, 64)).fill("#fd5", (55, 42, 76, 51)).disc("red", 4, 2, (65, 42))
    washer = _Canvas().fill("#ccd", (0, 0, 100, 18)).fill("#245", (58, 5, 90, 13)).disc("#667", 7, 5, (20, 9))
    washer.disc("#99a", 38, 27, (50, 56)).disc("#1c3350", 30, 21, (50, 56)).disc("#6aa5d8", 20, 10, (50, 64))
    dial = _Canvas().fill("#74492a").disc("#d8b04a", 44, 44, (50, 50)).disc("white", 38, 38, (50, 50))
    pendulum = _Canvas().fill("#74492a").fill("#2c1b10", (20, 6, 80, 78)).fill("#d8b04a", (48, 6, 52, 62))
    return {
        "books": books.frame("#74492a", 3),
        "towels": towels.frame("white", 3),
        "fire": fire,
        "score": score,
        "drawers": drawers,
        "doors": doors.fill("#444", (42, 38, 45, 56), (55, 38, 58, 56)),
        "oven": oven.fill("white", (14, 34, 86, 38)).disc("#222", 5, 5, *[(x, 14) for x in (17, 39, 61, 83)]),
        "fridge": fridge,
        "washer": washer,
        "dial": dial.fill("black", (48, 18, 52, 52), (48, 48, 73, 52)),
        "pendulum": pendulum.disc("#d8b04a", 19, 6, (50, 64)),
    }


def _views() -> dict[str, _Canvas]:
    """Windows, pictures and screens."""
    window = _Canvas().fill("#b5defa").fill("#7cbb62", (0, 74, 100, 100)).disc("white", 12, 5, (33, 24), (40, 28))
    window.fill("#654", (66, 60, 70, 82)).disc("#3d8a40", 11, 13, (68, 54)).frame("white", 5)
    window.fill("white", (48, 0, 52, 100), (0, 42, 100, 45)).fill("#dcc9a4", (0, 0, 11, 100), (89, 0, 100, 100))
    boat = _Canvas().fill("#fbdcae").fill("#2d6fb0", (0, 68, 100, 100)).shape("#632", 28, 66, 74, 66, 66, 78, 35, 78)
    boat.shape("white", 52, 16, 52, 63, 30, 63).shape("#d33", 55, 24, 72, 63, 55, 63)
    peaks = _Canvas().fill("#a9d0ee").shape("#567", 0, 85, 35, 20, 58, 60, 72, 40, 100, 85)
    peaks.shape("white", 35, 20, 45, 38, 25, 38).fill("#4c8a4c", (0, 78, 100, 100))
    heads = ((27, 42), (50, 30), (73, 46))
    flowers = _Canvas().fill("#f5eedc").fill("#382", *[(x - 1, y, x + 1, 95) for x, y in heads])
    screen = _Canvas().fill("#2c9a48").frame("white", 1, (10, 16, 90, 86)).fill("white", (49.5, 16, 50.5, 86))
    screen.disc("red", 2, 6, (30, 40), (42, 66)).disc("blue", 2, 6, (62, 45), (76, 62))
    computer = _Canvas().fill("#2a6fc9").fill("white", (18, 18, 74, 76))
    return {
        "window": window,
        "sailboat": boat.frame("#5a3820", 5),
        "mountains": peaks.frame("#5a3820", 5),
        "flowers": flowers.disc("#d8344a", 10, 13, *heads).disc("gold", 4, 5, *heads).frame("#b8902c", 5),
        "screen": screen.frame("#111", 5),
        "computer": computer.fill("#889", *[(23, y, 68, y + 3) for y in range(27, 70, 11)]).frame("#111", 5),
        "mirror": _Canvas().fill("#cfe6f0").shape("#eef8fc", 55, 0, 80, 0, 35, 100, 10, 100).frame("#99a", 4),
    }
