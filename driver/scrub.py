"""Keep images and secrets out of what is logged."""

import os
import re
from functools import cache
from typing import Any

from bridges.tools import IMAGE_MARKER

_IMAGE = re.compile(r"(data:image/\w+;base64,)?(iVBORw0KGgo|/9j/)[A-Za-z0-9+/]{100,}={0,2}")
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_SHORTEST_SECRET = 12  # a stand-in such as "none" or "dummy" is also a word


@cache
def _secrets() -> list[str]:
    return [value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET]


def scrub(value: Any) -> Any:
    """A provider's error may quote the key that it refused."""
    if isinstance(value, dict):
        return {key: scrub(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [scrub(item) for item in value]
    if isinstance(value, str):
        value = _IMAGE.sub(IMAGE_MARKER, value)
        for secret in _secrets():
            value = value.replace(secret, "<secret>")
    return value
