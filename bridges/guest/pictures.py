"""The pictures that a lab's code may hand over."""

from __future__ import annotations

import base64
import io
from typing import Any

from bridges.guest.loading import Unfit
from bridges.pixels import Pixels

MAX_PIXELS = 40_000_000


def is_picture(value: Any) -> bool:
    """A Pillow image, an image file's bytes, or an array of uint8 with rows and columns."""
    is_array = str(getattr(value, "dtype", None)) == "uint8" and value.ndim in (2, 3)
    return is_array or isinstance(value, bytes) or hasattr(value, "getbands")


def require_small(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise Unfit(f"Your code gave a picture of {width:,} by {height:,}. The limit is {MAX_PIXELS:,} pixels.")


def pixels_of(image: Any) -> Pixels:
    """Of a Pillow image."""
    return Pixels(image.convert("RGB").tobytes(), "B", [image.height, image.width, 3])


def to_show(picture: Any) -> Pixels | bytes:
    """It needs no package that the picture itself does not."""
    if hasattr(picture, "savefig"):
        picture.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()
    if isinstance(picture, memoryview):
        return Pixels(picture.tobytes(), picture.format, list(picture.shape or ()))
    if not is_picture(picture):
        raise TypeError("show() takes an array of uint8, a Pillow image, a Matplotlib figure or an image file's bytes.")
    if isinstance(picture, bytes):
        return picture
    is_an_image = hasattr(picture, "getbands")
    require_small(*(picture.size if is_an_image else picture.shape[1::-1]))
    return pixels_of(picture) if is_an_image else Pixels.of(picture)


def as_png(picture: Any) -> str:
    """In base64."""
    from PIL import Image

    picture = Image.open(io.BytesIO(picture)) if isinstance(picture, bytes) else picture
    require_small(*(picture.size if isinstance(picture, Image.Image) else picture.shape[1::-1]))
    picture = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    return base64.b64encode(pixels_of(picture).as_png()).decode()
