"""An episode's log as a PDF. The text reaches typst as data, so none of it is ever read as markup."""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from vlnmon.formats import dumps
from vlnmon.model import Played, Result
from vlnmon.results.captions import about
from vlnmon.results.log.entries import whole_log
from vlnmon.store import Trace

TEMPLATE = Path(__file__).with_name("log.typ")
FONTS = TEMPLATE.with_name("fonts")
"""For RxR's Hindi and Telugu, which few servers have a font for."""
_COMPILE = (
    "import sys, typst; sys.stdout.buffer.write(typst.compile(sys.argv[1], font_paths=sys.argv[2:], pdf_tags=False))"
)


def log_pdf(result: Result, played: Played) -> bytes:
    trace = Trace.of(played)
    shown, gaps = whole_log(played)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        names = dict.fromkeys(name for entry in shown for name in entry.frames)
        document = {
            "title": f"{played.source}, episode {played.index}",
            "about": about(result, played),
            "gaps": gaps,
            "entries": [asdict(entry) for entry in shown],
            "images": {name: _jpeg(trace, name, folder / f"{n}.jpg") for n, name in enumerate(names)},
        }
        (folder / "log.json").write_text(dumps(document))
        # In a process of its own: typst takes 400 MB for a long log, and a dashboard would keep them.
        command = [sys.executable, "-P", "-c", _COMPILE, shutil.copy(TEMPLATE, folder), FONTS]
        return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def _jpeg(trace: Trace, name: str, target: Path) -> str | None:
    """None for a frame that is gone or damaged, which the page then names."""
    if (small := trace.small_frame(name)) is None:
        return None
    target.write_bytes(small)
    return target.name
