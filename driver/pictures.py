"""The pictures of one attempt, as files in its folder."""

import contextlib
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from PIL import Image

from bridges.pixels import Pixels
from bridges.tools.frames import LATEST

PACKED_FROM_BYTES = 50_000


class PictureFiles:
    """Raw pixels are written at once, as a PNG that is not packed, so a kill loses none. A thread packs them later."""

    def __init__(self, folder: int, opened: Callable[[str, str], BinaryIO]) -> None:
        self._folder = folder
        self._open = opened
        self._packer = ThreadPoolExecutor(1)
        self._by_content: dict[int, str] = {}
        self._latest: str | None = None

    def save(self, name: str, picture: Pixels | bytes) -> None:
        """Bytes that are here under another name take no room again."""
        if isinstance(picture, Pixels):
            self._write(name, lambda file: file.write(picture.as_unpacked_png()))
            if len(picture.data) > PACKED_FROM_BYTES:
                self._packer.submit(self._pack, name)
        elif (twin := self._by_content.setdefault(hash(picture), name)) == name or not self._linked(twin, name):
            self._write(name, lambda file: file.write(picture))

    def mark_as_latest(self, name: str) -> None:
        self._latest = name
        if not self._linked(name, LATEST):
            with self._open(name, "rb") as source:
                self._write(LATEST, lambda file: file.write(source.read()))

    def close(self, packs_the_rest: bool) -> None:
        self._packer.shutdown(cancel_futures=not packs_the_rest)
        with contextlib.suppress(OSError):  # the run has told of a disk that fails
            if self._latest:
                self.mark_as_latest(self._latest)

    def _pack(self, name: str) -> None:
        with self._open(name, "rb") as source, Image.open(source) as picture:
            self._write(name, lambda file: picture.save(file, "PNG", compress_level=1))

    def _write(self, name: str, write: Callable[[BinaryIO], object]) -> None:
        with self._open(draft := _draft(), "wb") as file:
            write(file)
        os.replace(draft, name, src_dir_fd=self._folder, dst_dir_fd=self._folder)

    def _linked(self, source: str, name: str) -> bool:
        """Some file systems have no links."""
        try:
            os.link(source, draft := _draft(), src_dir_fd=self._folder, dst_dir_fd=self._folder)
        except OSError:
            return False
        os.replace(draft, name, src_dir_fd=self._folder, dst_dir_fd=self._folder)
        with contextlib.suppress(FileNotFoundError):  # it stays where both names were one file already
            os.unlink(draft, dir_fd=self._folder)
        return True


def _draft() -> str:
    return f".frame.{threading.get_ident()}.tmp"
