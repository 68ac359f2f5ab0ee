"""An episode as a video: a frame for each step, beside the map, with the instruction and the agent's thought."""

import io
import tempfile
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import imageio_ffmpeg
from PIL import Image, ImageDraw, ImageFont, ImageOps

from bridges.errors import Problem
from vlnmon.model import Played, plain
from vlnmon.model.events import Call, ModelAnswer, Speech, Thinking
from vlnmon.results.figure.plan import GOAL, PENS, REFERENCE, DrawnWalk, Overview, Pen, instruction_of, scale_bar
from vlnmon.results.figure.scenery import FRAME_PX, Scenery, stored_frames
from vlnmon.results.player.floor_map import NO_MAP, Point, arrow, flat, ring
from vlnmon.settings import FONTS
from vlnmon.store import Trace

STEPS_A_SEC = 10
MOST_SIDES = 2
_FINE = 2
"""The map is drawn so many times as large, which smooths its lines."""
_LINE_PX, _TEXT_PX, _MARGIN_PX = 24, 18, 10
_THOUGHT_LINES = 4
_DARK, _MUTED = "#1b2230", "#c3cbdb"


@dataclass(frozen=True)
class Reel:
    """One walk's side of the video."""

    name: str
    caption: str
    """In place of its name, at its end."""
    colour: str
    frames: dict[int, bytes]
    thoughts: list[str]
    """For each step."""


def video(view: Overview, scenery: Scenery) -> bytes:
    if len(view.walks) > MOST_SIDES:
        raise Problem(f"A video sets at most {MOST_SIDES} results side by side.")
    reels = [
        Reel(
            each.name,
            each.caption,
            each.pen.colour,
            scenery.frames(view, each, range(len(each.path))),
            thoughts_of(each),
        )
        for each in view.walks
    ]
    return _filmed(view.instruction, reels, _Map(view, scenery).at)


def video_without_a_map(played: Played) -> bytes:
    """Of another program's walk, which has frames and no poses."""
    frames = stored_frames(played)
    reel = Reel(
        played.source, f"{played.source} ({played.badge})", PENS[0].colour, frames, [""] * (max(frames, default=0) + 1)
    )
    return _filmed(instruction_of(played), [reel], lambda _: _text(NO_MAP, FRAME_PX, 4, _MUTED))


def _filmed(words: str, reels: list[Reel], map_at: Callable[[int], Image.Image]) -> bytes:
    """The first walk stands left of the map, and a second one right of it. The end is held for a second."""
    if not all(reel.frames for reel in reels):
        raise Problem("There are no stored frames to film, and none can be rendered without the scene.")
    width = FRAME_PX * (1 + len(reels))
    instruction = _text(words, width, 12, "white")
    below = _LINE_PX * (1 + _THOUGHT_LINES * any(any(reel.thoughts) for reel in reels)) + 2 * _MARGIN_PX
    size = width, instruction.height + FRAME_PX + below
    with tempfile.TemporaryDirectory() as scratch:
        options = {"fps": STEPS_A_SEC, "macro_block_size": 2, "output_params": ["-preset", "veryfast"]}
        (writer := imageio_ffmpeg.write_frames(str(file := Path(scratch, "walk.mp4")), size, **options)).send(None)
        for now in range(max(len(reel.thoughts) for reel in reels) + STEPS_A_SEC):
            (picture := Image.new("RGB", size, _DARK)).paste(instruction)
            picture.paste(map_at(now), (FRAME_PX, instruction.height))
            for side, reel in enumerate(reels):
                _show(picture, reel, min(now, len(reel.thoughts) - 1), side, width // len(reels), instruction.height)
            writer.send(picture.tobytes())
        writer.close()
        return file.read_bytes()


def _show(picture: Image.Image, reel: Reel, step: int, side: int, width: int, top: int) -> None:
    seen_at = max((at for at in reel.frames if at <= step), default=step)
    if jpeg := reel.frames.get(seen_at):
        picture.paste(ImageOps.pad(Image.open(io.BytesIO(jpeg)), (FRAME_PX, FRAME_PX)), (2 * side * FRAME_PX, top))
    name = reel.caption if step == len(reel.thoughts) - 1 else reel.name
    title = f"Step {step} · {name}" + f" · view of step {seen_at}" * (seen_at != step)
    left, below = side * width, top + FRAME_PX
    picture.paste(_text(reel.thoughts[step], width, _THOUGHT_LINES, _MUTED), (left, below + _LINE_PX))
    picture.paste(_text(title, width, 1, "white").crop((0, 0, width, _MARGIN_PX + _LINE_PX)), (left, below))
    picture.paste(reel.colour, (left, below, left + width, below + 5))


def thoughts_of(shown: DrawnWalk) -> list[str]:
    """For each step, the last that the agent had thought or said when it asked for that step."""
    last, by_call = "", {}
    for event in Trace.of(shown.played).events():
        if isinstance(event, Thinking | Speech | ModelAnswer):
            last = plain(event.text or getattr(event, "thinking", "")) or last
        elif isinstance(event, Call):
            by_call[event.id] = last
    said = [by_call.get(pose.call or "", "") for pose in shown.walk.poses]
    return said[1:2] + said[1:] or said


class _Map:
    """It shows the floor that the first walk is on."""

    def __init__(self, view: Overview, scenery: Scenery) -> None:
        self._view, self._bounds = view, view.bounds(1, 1)
        self._metre = _FINE * FRAME_PX / (self._bounds[2] - self._bounds[0])
        self._floors = {level: self._floor(level, scenery) for level in view.levels}

    def at(self, step: int) -> Image.Image:
        view = self._view
        level = view.level_of(view.first.path[: step + 1][-1])
        pen = ImageDraw.Draw(picture := self._floors[level].copy())
        for shown in reversed(view.walks):
            for part in view.on(level, shown.path[: step + 1]):
                self._line(pen, part, shown.pen)
            if view.level_of((pose := shown.walk.poses[: step + 1][-1]).position) == level:
                pen.polygon(self._pixels(arrow(pose, 40 / self._metre)), shown.pen.colour, "white", 3)
        return picture.reduce(_FINE)

    def _floor(self, level: float, scenery: Scenery) -> Image.Image:
        view, side = self._view, _FINE * FRAME_PX
        walk = view.first.walk
        ground = scenery.top_view(view.first.played, level, self._bounds)
        picture = (
            ground.resize((side, side), Image.Resampling.BICUBIC) if ground else Image.new("RGB", (side, side), "white")
        )
        pen = ImageDraw.Draw(picture)
        for edge in [] if ground else walk.outline(level):
            pen.line(self._pixels(edge), "grey", 3)
        for part in view.on(level, walk.route.reference_path):
            self._line(pen, part, REFERENCE)
        for goal in (goal for goal in view.goals if view.level_of(goal) == level):
            self._line(pen, ring(goal, walk.radius), GOAL)
            pen.circle(self._pixels(flat([goal]))[0], 12, GOAL.colour, "white", 3)
        metres = scale_bar(self._bounds)
        pen.line([(20, side - 20), (20 + metres * self._metre, side - 20)], "black", 8)
        for words, place in ((f"{metres} m", (20, side - 66)), (view.title_of(level), (20, 16))):
            pen.text(place, words, "black", font_size=32, stroke_width=4, stroke_fill="white")
        return picture

    def _line(self, pen: ImageDraw.ImageDraw, points: list[Point], like: Pen) -> None:
        for ink, more in ((like.edge, 4), (like.colour, 0)):
            pen.line(self._pixels(points), ink, round(4.5 * like.width) + more, "curve")

    def _pixels(self, points: list[Point]) -> list[Point]:
        return [((x - self._bounds[0]) * self._metre, (z - self._bounds[1]) * self._metre) for x, z in points]


@lru_cache(maxsize=16)
def _text(words: str, width: int, most_lines: int, colour: str) -> Image.Image:
    """What does not fit ends in dots."""
    font, lines = _font_for(words), [""]
    for word in words.split():
        if lines[-1] and font.getlength(f"{lines[-1]} {word} …") > width - 2 * _MARGIN_PX:
            if len(lines) == most_lines:
                lines[-1] += " …"
                break
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".strip()
    pen = ImageDraw.Draw(picture := Image.new("RGB", (width, len(lines) * _LINE_PX + 2 * _MARGIN_PX), _DARK))
    for row, line in enumerate(lines):
        pen.text((_MARGIN_PX, _MARGIN_PX + row * _LINE_PX), line, colour, font)
    return picture


def _font_for(words: str) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    scripts = {unicodedata.name(character, " ").partition(" ")[0].capitalize() for character in words}
    return _font(next((path for each in scripts if (path := FONTS / f"NotoSans{each}-Regular.ttf").exists()), None))


@cache
def _font(path: Path | None) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.truetype(path, _TEXT_PX) if path else ImageFont.load_default(_TEXT_PX)
