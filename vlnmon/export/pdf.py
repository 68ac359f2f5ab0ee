"""An episode's log as a PDF. The text reaches typst as data, so none of it is ever read as markup."""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from PIL import Image

from bridges.errors import NotFound, Problem
from vlnmon.artifacts import frames
from vlnmon.artifacts.events import read_log
from vlnmon.artifacts.files import dumps
from vlnmon.artifacts.run import Run
from vlnmon.export.entries import entries, gaps, threaded
from vlnmon.export.labels import caveats, marks, settings_of

TEMPLATE = Path(__file__).with_name("log.typ")
FRAME_PX = 512
_COMPILE = "import sys, typst; sys.stdout.buffer.write(typst.compile(sys.argv[1], pdf_tags=False))"


def log_pdf(run: Run, index: int) -> bytes:
    if index not in run.started:
        raise NotFound(f"Run {run.name} has no log of episode {index}.")
    log = read_log(run.folder.log(index))
    shown = threaded(entries(frames.paired(log.events, frames.frame_names(run.folder, index))))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        names = dict.fromkeys(name for entry in shown for name in entry.frames)
        document = {
            "title": f"{run.name}, episode {index}",
            "about": [run.badges()[index], *marks(run, index), *caveats(run), *settings_of(run)],
            "gaps": gaps(log.unreadable, log.unfinished),
            "entries": [asdict(entry) for entry in shown],
            "images": {name: _jpeg(run, index, name, folder / f"{n}.jpg") for n, name in enumerate(names)},
        }
        (folder / "log.json").write_text(dumps(document))
        # In a process of its own: typst takes 400 MB for a long log, and a dashboard would keep them.
        command = [sys.executable, "-P", "-c", _COMPILE, shutil.copy(TEMPLATE, folder)]
        return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def _jpeg(run: Run, index: int, name: str, target: Path) -> str | None:
    """A twentieth of the PNG's size. None for a frame that is gone or damaged, which the page then names."""
    try:
        with Image.open(frames.frame_path(run.folder, index, name)) as image:
            picture = image.convert("RGB")
    except (Problem, OSError, Image.DecompressionBombError):
        return None
    picture.thumbnail((FRAME_PX, FRAME_PX))
    picture.save(target, quality=80)
    return target.name
