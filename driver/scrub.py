"""Keep images and secrets out of what is logged."""

import io
import re
import sys
from typing import Any

from bridges.tools import IMAGE_MARKER
from vlnmon.formats import SECRET, known_secrets, without_passwords

_IMAGE = re.compile(r"(data:image/\w+;base64,)?(iVBORw0KGgo|/9j/)[A-Za-z0-9+/]{100,}={0,2}")
_secrets: list[str] = []


def guard_secrets(addresses: str) -> None:
    """From now on, the environment's keys and the passwords in these addresses stay out of all that is logged."""
    _secrets.extend(known_secrets(addresses))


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
        return {key: scrub(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [scrub(item) for item in value]
    if isinstance(value, str):
        value = without_passwords(_IMAGE.sub(IMAGE_MARKER, value))
        for secret in _secrets:
            value = value.replace(secret, SECRET)
    return value
