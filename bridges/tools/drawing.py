"""The pictures that the built-in tools draw."""

from __future__ import annotations

import math

import numpy as np
from PIL import Image, ImageDraw

from bridges.body import Body
from bridges.tools.geometry import focal_length

TILE_PX = 192, 480
MAP_PX = 512
CELL_M = 0.1
UNSEEN, FLOOR, WALL, PATH, MARK = (176, 180, 188), (255, 255, 255), (40, 44, 52), (76, 104, 232), (214, 40, 40)


def strip(tiles: list[tuple[str, np.ndarray, list[tuple[int, float, float]]]], body: Body) -> np.ndarray:
    """A tile is its name, its picture and its waypoints: a number, the degrees left of its middle, and the metres."""
    width, height = body.frame_of(min(max(tiles[0][1].shape[1], TILE_PX[0]), TILE_PX[1]))
    whole, radius, focal = Image.new("RGB", (width * len(tiles), height)), width // 13, focal_length(width, body)
    pen = ImageDraw.Draw(whole)
    for place, (name, picture, _) in enumerate(tiles):
        whole.paste(Image.fromarray(picture).resize((width - 2, height)), (place * width + 1, 0))
        pen.rectangle(
            [(place + 0.5) * width - 2.5 * radius, 0, (place + 0.5) * width + 2.5 * radius, 1.5 * radius], WALL
        )
        _write(whole, name, (place + 0.5) * width, 0.75 * radius, radius)
    for place, (_, _, marks) in enumerate(tiles):
        for number, degrees, metres in marks:
            x = width / 2 - focal * math.tan(math.radians(degrees))
            y = height / 2 + focal * body.camera_height / max(0.01, metres * math.cos(math.radians(degrees)))
            x, y = place * width + min(max(x, radius), width - radius), min(y, height - radius - 1)
            pen.ellipse([x - radius, y - radius, x + radius, y + radius], MARK, FLOOR, 2)
            _write(whole, str(number), x, y, int(1.2 * radius))
    return np.asarray(whole)


def from_above(floor: np.ndarray, walls: np.ndarray, path: np.ndarray, heading: float) -> tuple[np.ndarray, float]:
    """Points are metres ahead of and left of the start, which faces up. Also returns the picture's width in metres."""
    everything = np.concatenate([floor, walls, path - 2, path + 2])
    middle, side = (everything.max(0) + everything.min(0)) / 2, math.ceil(np.ptp(everything, axis=0).max() + 1)

    middle = ((middle / CELL_M).round() + 0.5) * CELL_M  # so that no two cells round to one

    def places(points: np.ndarray, size: int) -> np.ndarray:
        return np.asarray((0.5 - (points - middle)[:, ::-1] / side) * size)

    cells = np.full((count := round(side / CELL_M), count, 3), UNSEEN, np.uint8)
    for points, colour in ((floor, FLOOR), (walls, WALL)):
        x, y = places(points, count).astype(int).T
        cells[y, x] = colour
    pen = ImageDraw.Draw(picture := Image.fromarray(cells).resize((MAP_PX, MAP_PX), Image.NEAREST))  # type: ignore[attr-defined]
    walked = [tuple(each) for each in places(path, MAP_PX).tolist()]
    pen.line(walked * 2 if len(walked) == 1 else walked, PATH, 3)
    pen.ellipse([walked[0][0] - 5, walked[0][1] - 5, walked[0][0] + 5, walked[0][1] + 5], PATH)
    corners = ((math.radians(heading) + turn, far) for turn, far in ((0, 16), (2.4, 11), (0, 0), (-2.4, 11)))
    pen.polygon([(walked[-1][0] - far * math.sin(to), walked[-1][1] - far * math.cos(to)) for to, far in corners], MARK)
    return np.asarray(picture), side


def _write(picture: Image.Image, text: str, x: float, y: float, height: int) -> None:
    """In white, about that point. It is drawn small and scaled, since habitat's Pillow may have one size of font."""
    ImageDraw.Draw(small := Image.new("L", (80, 20))).text((2, 2), text, 255)
    letters = small.crop(small.getbbox())
    letters = letters.resize((letters.width * height // letters.height, height))
    picture.paste(FLOOR, (int(x - letters.width / 2), int(y - height / 2)), letters)
