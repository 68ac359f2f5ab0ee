"""Keep images and secrets out of what is logged."""

import io
import re
import sys
from typing import Any

from bridges.tools import IMAGE_MARKER
from vlnmon.formats import without_secrets

_IMAGE = re.compile(r"(data:image/\w+;base64,)?(iVBORw0KGgo|/9j/)[A-Za-z0-9+/]{100,}={0,2}")


def guard_output() -> None:
    """A library may print an error that quotes a key, and all that is printed goes to `driver.log`."""
    sys.stdout = sys.stderr = _Scrubbed(
        io.FileIO(sys.stdout.fileno(), "w", False), errors="replace", write_through=True
    )


class _Scrubbed(io.TextIOWrapper):
    def write(self, text: str) -> int:
        return super().write(scrub(text))


def scrub(value: Any) -> Any:
    """A provider's error may quote the key that it refused."""
    if isinstance(value, dict):
        return {scrub(key): scrub(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [scrub(item) for item in value]
    if isinstance(value, str):
        return without_secrets(_IMAGE.sub(IMAGE_MARKER, value))
    return value
