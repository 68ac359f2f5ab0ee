"""Set a typst template. Its text reaches it as data, so none of that is ever read as markup."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from vlnmon.formats import dumps
from vlnmon.settings import FONTS

_COMPILE = """
import sys, typst
options = {"pdf": {"pdf_tags": False}, "png": {"ppi": 400}, "svg": {}}[sys.argv[2]]
sys.stdout.buffer.write(typst.compile(sys.argv[1], format=sys.argv[2], font_paths=sys.argv[3:], **options))
"""


def typeset(template: Path, data: object, pictures: Mapping[str, bytes], suffix: str = "pdf") -> bytes:
    """The template finds `data.json` and the pictures beside it."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in {"data.json": dumps(data).encode(), **pictures}.items():
            Path(scratch, name).write_bytes(content)
        # In a process of its own: typst takes 400 MB for a long log, and a dashboard would keep them.
        command = [sys.executable, "-P", "-c", _COMPILE, str(shutil.copy(template, scratch)), suffix, str(FONTS)]
        return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
