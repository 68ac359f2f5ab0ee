"""Keep images and secrets out of what is logged."""

import io
import os
import re
import sys
from typing import Any
from urllib.parse import unquote

from bridges.tools import IMAGE_MARKER
from vlnmon.formats.json_files import PASSWORD, SECRET, without_passwords

_IMAGE = re.compile(r"(data:image/\w+;base64,)?(iVBORw0KGgo|/9j/)[A-Za-z0-9+/]{100,}={0,2}")
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_SHORTEST_SECRET = 12  # a stand-in such as "none" or "dummy" is also a word
_SHORTEST_PASSWORD = 6
_secrets: list[str] = []


def guard_secrets(addresses: str) -> None:
    """From now on, the environment's keys and the passwords in these addresses stay out of all that is logged."""
    keys = (value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET)
    found = PASSWORD.findall(" ".join([addresses, *os.environ.values()]))
    passwords = [password for _, password in found if len(password) >= _SHORTEST_PASSWORD]
    _secrets.extend([*keys, *passwords, *map(unquote, passwords)])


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
