"""What must not leave in a bundle: keys and links always, and for a blind review all that tells who made it."""

import contextlib
import getpass
import re
import socket
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from vlnmon.formats.json_files import SECRET, without_passwords
from vlnmon.formats.secrets import known_secrets
from vlnmon.model import Origin
from vlnmon.settings import settings

_KEY = re.compile(r"\b(sk-[\w-]{16,}|AIza[\w-]{30,}|(hf|ghp|gho|github_pat|gsk)_\w{20,}|AKIA[A-Z0-9]{16})")
_LINK = re.compile(r"(\btoken=|\bBearer )[\w.~+/=-]{16,}")
_HOST = re.compile(r"(?<=://)[^\s/\"'\\<>]+[^\s\"'\\<>]*")
_PATH = re.compile(r"(?<![\w.:/~)\]<-])(~|\.\.)?(/[\w.@+-]+){2,}/?|(?<![\w.])[A-Z]:(\\[\w.@+ -]+)+")
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(\.[\w-]+)+")
_SHORTEST_NAME = 2
_STRUCTURE = frozenset({"kind", "harness", "condition", "ending", "state", "world", "split", "style"})
"""Keys whose values a reader goes by. A user may be called `codex`."""


class Redaction:
    def __init__(self, anonymous: bool, origins: Iterable[Origin], participants: Iterable[str]) -> None:
        settings()  # brings in the keys of `.env`
        self.anonymous = anonymous
        self._secrets = known_secrets()
        self._people = {name: f"person{number}" for number, name in enumerate(sorted(set(participants)), 1)}
        names = dict(self._people) | dict.fromkeys(_own_names(), "<name>")
        for origin in origins:
            names |= {method.commit: "<commit>" for method in origin.methods if method.commit}
            names |= {origin.ray: "<host>"} if origin.ray not in (None, "local") else {}
        self._names = {name: other for name, other in names.items() if name and _can_be_found(name)}
        longest_first = sorted(map(re.escape, self._names), key=len, reverse=True) or ["(?!)"]
        self._name = re.compile(rf"(?<![\w-])({'|'.join(longest_first)})(?![\w-])")

    def person(self, participant: str) -> str:
        return self._people[participant] if self.anonymous else participant

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, SECRET)
        text = _LINK.sub(rf"\1{SECRET}", _KEY.sub(SECRET, without_passwords(text)))
        if not self.anonymous:
            return text
        text = _PATH.sub("<path>", _EMAIL.sub("<address>", _HOST.sub("<host>", text)))
        text = self._name.sub(lambda found: self._names[found[1]], text)
        return re.sub(r"(?<=\bhuman/)[^/\s]+(?=/)", lambda found: self._people.get(found[0], found[0]), text)

    def value(self, value: Any) -> Any:
        """Any JSON value. Of its keys, only those that are paths can tell."""
        if isinstance(value, dict):
            return {
                self.text(key) if "/" in key else key: each if _is_structure(key, each) else self.value(each)
                for key, each in value.items()
            }
        if isinstance(value, list | tuple):
            return list(map(self.value, value))
        return self.text(value) if isinstance(value, str) else value


def _is_structure(key: str, value: object) -> bool:
    return key in _STRUCTURE and isinstance(value, str) and len(value) < 16 and "/" not in value


def _can_be_found(name: str) -> bool:
    """One letter, or a number, would be found all over an agent's words."""
    return len(name) >= _SHORTEST_NAME and not name.isdecimal()


def _own_names() -> set[str]:
    host = socket.gethostname()
    names = {host, host.partition(".")[0], Path.home().name}
    with contextlib.suppress(KeyError, OSError):  # a container's user may have no name
        names.add(getpass.getuser())
    return names
