"""An episode as a video: each frame that the agent saw, beside the map at that step."""

import textwrap
import unicodedata
from pathlib import Path

import imageio_ffmpeg
from PIL import Image, ImageDraw, ImageFont, ImageOps

from bridges.errors import Problem
from bridges.tools.frames import step_of
from vlnmon.model import Played, Result, plain
from vlnmon.model.events import Opening
from vlnmon.results.captions import tags
from vlnmon.results.log.pdf import FONTS
from vlnmon.results.player.drawing import SIZE, floor_picture, with_marker
from vlnmon.results.player.floor_map import WalkMap
from vlnmon.results.player.walk import frames_seen
from vlnmon.store import Trace

FRAMES_PER_SEC = 2
LINE_PX = 22
ENCODING = ["-vf", "fps=10", "-preset", "veryfast"]
"""Some players show nothing below ten frames a second, so each is repeated."""


def write_video(result: Result, played: Played, target: Path) -> None:
    trace = Trace.of(played)
    events = trace.events()
    names = frames_seen(played)
    if not names:
        raise Problem(f"Episode {played.index} of {played.source} has no frames, so there is nothing to film.")
    given = next((event.instruction for event in events if isinstance(event, Opening)), None)
    instruction = textwrap.wrap(plain(given), 125, max_lines=6)
    size = 2 * SIZE, SIZE + 16 + LINE_PX * (1 + len(instruction))
    writer = imageio_ffmpeg.write_frames(
        str(target), size, fps=FRAMES_PER_SEC, macro_block_size=2, output_params=ENCODING
    )
    writer.send(None)
    steps = list(map(step_of, names))
    walk = WalkMap.of(played)
    floors: dict[float, Image.Image] = {}
    shots = list(zip(names, steps, steps, strict=True))
    shots += [(names[-1], steps[-1], max(steps[-1], len(walk.poses) - 1 if walk else 0))] * 3  # and where it ended
    about = " | ".join([played.source, f"episode {played.index}", played.badge, *tags(result)])
    fonts = [_font_for(line) for line in (about, *instruction)]
    for name, seen_at, step in shots:
        picture = Image.new("RGB", size, "#1b2230")
        pen = ImageDraw.Draw(picture)
        with Image.open(trace.frame(name)) as view:
            picture.paste(ImageOps.pad(view.convert("RGB"), (SIZE, SIZE)))
        if walk:
            plan = walk.at(step)
            if plan.level not in floors:
                floors[plan.level] = floor_picture(plan)
            picture.paste(with_marker(floors[plan.level], plan), (SIZE, 0))
        else:
            pen.text((1.5 * SIZE, SIZE / 2), "No poses were recorded.", anchor="mm", font_size=16)
        for row, line in enumerate([f"{about} | view at step {seen_at}, map at {step}", *instruction]):
            pen.text((10, SIZE + 8 + row * LINE_PX), line, "white" if row else "#aab4c8", fonts[row])
        writer.send(picture.tobytes())
    writer.close()


def _font_for(line: str) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    scripts = {unicodedata.name(character, " ").partition(" ")[0].capitalize() for character in line}
    found = [path for script in scripts if (path := FONTS / f"NotoSans{script}-Regular.ttf").exists()]
    return ImageFont.truetype(found[0], 16) if found else ImageFont.load_default(16)
