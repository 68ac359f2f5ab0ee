"""A picture or a depth map as it travels between our processes, with no encoding."""

from __future__ import annotations

import io
import struct
import zlib
from dataclasses import dataclass
from typing import Any

from bridges.wire import Sendable


@dataclass(frozen=True)
class Pixels(Sendable):
    data: bytes
    kind: str
    """`B` for uint8, and `f` for float32."""
    shape: list[int]

    @classmethod
    def of(cls, array: Any) -> Pixels:
        return cls(array.tobytes(), array.dtype.char, list(array.shape))

    def as_array(self) -> Any:
        """NumPy's, or in a Python without it a memoryview."""
        view = memoryview(bytearray(self.data)).cast(self.kind, self.shape)  # type: ignore[call-overload]
        try:
            import numpy
        except ImportError:
            return view
        return numpy.asarray(view)

    def as_png(self) -> bytes:
        from PIL import Image

        file = io.BytesIO()
        Image.fromarray(self.as_array()).save(file, "PNG", compress_level=1)  # the default costs more than rendering
        return file.getvalue()

    def as_unpacked_png(self) -> bytes:
        """In a twentieth of the time. Pillow would filter each row even where it is told not to pack."""
        height, width, *colours = self.shape
        row, data = len(self.data) // height, memoryview(self.data)
        rows = b"\0".join([b"", *(data[start : start + row] for start in range(0, len(data), row))])
        head = struct.pack("!IIBB3x", width, height, 8, 2 if colours else 0)
        chunks = (b"IHDR" + head, b"IDAT" + zlib.compress(rows, 0), b"IEND")
        framed = ((struct.pack("!I", len(each) - 4), each, struct.pack("!I", zlib.crc32(each))) for each in chunks)
        return b"".join([b"\x89PNG\r\n\x1a\n", *(piece for pieces in framed for piece in pieces)])
