"""One limit on what a lab's tool gives a model. Past their own limits, the harnesses drop parts in silence."""

import base64
import io
import math

from PIL import Image

from bridges.errors import Problem
from bridges.guest.loading import Unfit
from bridges.guest.pictures import pixels_of, require_small
from bridges.pixels import Pixels
from bridges.tools import Part

MAX_TEXT_BYTES = 40_000
MAX_PICTURE_BYTES = 3_000_000
"""These two are of one reply, the first in UTF-8 and the second as PNG."""
MAX_SIDE = 1920


def fitted(parts: list[Part]) -> list[Part]:
    """Its text is cut, and the model is told so. Its pictures are scaled down."""
    pictures = sum(bool(part.png) for part in parts)
    room = MAX_TEXT_BYTES
    kept: list[Part] = []
    for part in parts:
        if part.png:
            kept.append(Part(png=_scaled(part.png, MAX_PICTURE_BYTES // pictures)))
            continue
        text = part.text.encode(errors="replace")
        if room > 0:
            kept.append(part if len(text) <= room else Part(text[:room].decode(errors="ignore")))
        room -= len(text)
    told = f"(The reply was cut: it may have {MAX_TEXT_BYTES:,} bytes of text, and {-room:,} more were left out.)"
    return [*kept, Part(told)] if room < 0 else kept


def fit_to_show(given: Pixels | bytes) -> Pixels:
    if isinstance(given, Pixels) and max(given.shape) <= MAX_SIDE and given.shape[2:] in ([], [3]):
        return given
    try:
        picture = Image.open(io.BytesIO(given)) if isinstance(given, bytes) else Image.fromarray(given.as_array())
        require_small(*picture.size)
        picture.thumbnail((MAX_SIDE, MAX_SIDE))
        return pixels_of(picture)
    except (OSError, TypeError, Unfit, Image.DecompressionBombError) as error:
        raise Problem(f"That is no picture that can be shown: {error}") from error


def _scaled(png: str, most_bytes: int) -> str:
    data = base64.b64decode(png)
    picture = Image.open(io.BytesIO(data))
    size = picture.size
    while (scale := min(MAX_SIDE / max(size), math.sqrt(most_bytes / len(data)))) < 1:
        size = max(1, int(size[0] * min(scale, 0.95))), max(1, int(size[1] * min(scale, 0.95)))
        picture.resize(size).save(file := io.BytesIO(), "PNG", compress_level=1)
        data = file.getvalue()
    return base64.b64encode(data).decode()
