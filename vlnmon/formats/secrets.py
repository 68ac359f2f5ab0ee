"""The keys and passwords that this process knows, so that they can be kept out of what it writes."""

import os
import re
from urllib.parse import unquote

SECRET = "<secret>"
PASSWORD = re.compile(r"""(://[^\s/:"\\]*:)([^\s/"\\]+)@""")
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_SHORTEST_SECRET = 12  # a stand-in such as "none" or "dummy" is also a word
_SHORTEST_PASSWORD = 6


def without_passwords(text: str) -> str:
    """Of addresses, as in `http://lab:PASS@host`."""
    return PASSWORD.sub(rf"\1{SECRET}@", text)


def known_secrets(addresses: str = "") -> list[str]:
    """The environment's keys, and the passwords in its addresses and in these."""
    keys = (value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET)
    found = PASSWORD.findall(" ".join([addresses, *os.environ.values()]))
    passwords = [password for _, password in found if len(password) >= _SHORTEST_PASSWORD]
    return [*keys, *passwords, *map(unquote, passwords)]
