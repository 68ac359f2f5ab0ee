"""The pictures of one attempt, as files in its folder. Each is whole before the log names it."""

import contextlib
import os
import struct
from collections.abc import Callable
from typing import BinaryIO

from isal import isal_zlib

from bridges.pixels import Pixels

_DRAFT = ".frame.tmp"
_FROM_ABOVE = 2
"""The PNG filter that stores each row as its difference from the last."""


class PictureFiles:
    def __init__(self, folder: int, opened: Callable[[str], BinaryIO]) -> None:
        self._folder = folder
        self._open = opened
        self._by_content: dict[int, str] = {}

    def save(self, picture: Pixels | bytes, *names: str) -> None:
        """Bytes that are here under another name take no room again, where the file system has links."""
        content = png_of(picture) if isinstance(picture, Pixels) else picture
        for name in names:
            twin = self._by_content.setdefault(hash(content), name)
            if twin == name or not self._drafted_from(twin):
                with self._open(_DRAFT) as file:
                    file.write(content)
            os.replace(_DRAFT, name, src_dir_fd=self._folder, dst_dir_fd=self._folder)
            with contextlib.suppress(FileNotFoundError):  # it stays where both names were one file already
                os.unlink(_DRAFT, dir_fd=self._folder)

    def _drafted_from(self, twin: str) -> bool:
        with contextlib.suppress(OSError):
            os.link(twin, _DRAFT, src_dir_fd=self._folder, dst_dir_fd=self._folder)
            return True
        return False


def png_of(picture: Pixels) -> bytes:
    """As small as Pillow's quickest, in a tenth of the time. A policy's run waits for this at each step."""
    import numpy as np

    height, width, *colours = picture.shape
    rows = np.frombuffer(picture.data, np.uint8).reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _FROM_ABOVE, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    head = struct.pack("!IIBB3x", width, height, 8, 2 if colours else 0)
    chunks = (b"IHDR" + head, b"IDAT" + isal_zlib.compress(filtered.data, 1), b"IEND")
    framed = (struct.pack("!I", len(each) - 4) + each + struct.pack("!I", isal_zlib.crc32(each)) for each in chunks)
    return b"".join([b"\x89PNG\r\n\x1a\n", *framed])
