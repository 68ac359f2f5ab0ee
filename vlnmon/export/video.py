"""An episode as a video: each frame that the agent saw, beside the map at that step."""

import re
import textwrap
from pathlib import Path

import imageio_ffmpeg
from PIL import Image, ImageDraw, ImageOps

from bridges.errors import Problem
from vlnmon.analysis.floor_map import floor_map
from vlnmon.artifacts import frames
from vlnmon.artifacts.run import Run
from vlnmon.export.entries import plain
from vlnmon.export.labels import caveats
from vlnmon.export.maps import SIZE, to_picture

FRAMES_PER_SEC = 2
LINE_PX = 22


def write_video(run: Run, index: int, target: Path) -> None:
    events = run.events(index)
    names = [name for event in events if event.get("kind") == "tool_result" for name in event["frames"]]
    if not (names := [name for name in names if "_depth" not in name]):
        raise Problem(f"Episode {index} of {run.name} has no frames, so there is nothing to film.")
    instruction = textwrap.wrap(plain(events[0].get("instruction")), 125, max_lines=6)
    size = 2 * SIZE, SIZE + 16 + LINE_PX * (1 + len(instruction))
    writer = imageio_ffmpeg.write_frames(
        str(target), size, fps=FRAMES_PER_SEC, macro_block_size=2, output_params=["-r", "10"]
    )
    writer.send(None)
    steps = [int(found[1]) if (found := re.search(r"_step(\d+)", name)) else 0 for name in names]
    shots = list(zip(names, steps, steps, strict=True))
    shots += [(names[-1], steps[-1], max(steps[-1], len(run.poses(index)) - 1))] * 3  # and where it ended
    for name, seen_at, step in shots:
        picture = Image.new("RGB", size, "#1b2230")
        pen = ImageDraw.Draw(picture)
        with Image.open(frames.frame_path(run.folder, index, name)) as view:
            picture.paste(ImageOps.pad(view.convert("RGB"), (SIZE, SIZE)))
        if plan := floor_map(run, index, step):
            picture.paste(to_picture(plan), (SIZE, 0))
        else:
            pen.text((1.5 * SIZE, SIZE / 2), "No poses were recorded.", anchor="mm", font_size=16)
        about = [
            run.name,
            f"episode {index}",
            run.badges()[index],
            *caveats(run),
            f"view at step {seen_at}, map at {step}",
        ]
        for row, line in enumerate([" | ".join(about), *instruction]):
            pen.text((10, SIZE + 8 + row * LINE_PX), line, "white" if row else "#aab4c8", font_size=16)
        writer.send(picture.tobytes())
    writer.close()
