"""A picture or a depth map as it travels between our processes, with no encoding."""

from __future__ import annotations

import io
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
