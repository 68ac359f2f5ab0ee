"""What must not leave in a bundle: keys and links always, and for a blind review all that tells who made it."""

import contextlib
import getpass
import re
import socket
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from vlnmon.foreign.mip import GIT_STATE
from vlnmon.formats.secrets import learn_secrets, named_texts, without_secrets
from vlnmon.model import Origin

_HOST = re.compile(r"(?<=://)[^\s/\"'\\<>]+[^\s\"'\\<>]*")
_PART = r"[\w.@+-]+"
_PATH = re.compile(
    rf"(?<![\w.:/~)\]<-])(?!/v1(beta)?/|/chat/completions\b)"
    rf"(~|(\.\.)?/{_PART})(/{_PART}( {_PART}){{0,3}}(?=/))*/{_PART}/?"
    r"|(?<![\w.])[A-Z]:(\\[\w.@+ -]+)+"
)
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}\b")
_WHOLE_PATH = re.compile(r"(~|\.\.)?/[^\n]*/[^\n]*")
_BARE_HOST = re.compile(r"([\w.-]+@)?(\d+(\.\d+){3}|([\w-]+\.){2,}[a-z]{2,}|[a-z][\w.-]*(?=:\d{2,5}\b))(:\d+)?(/.*)?")
_NAMES_A_HOST = re.compile(r"host|server|addr|endpoint|node|^ip$", re.IGNORECASE)
_SOMEONE = "someone"
_SHORTEST_NAME = 2
_STRUCTURE = frozenset({"kind", "harness", "condition", "ending", "state", "world", "split", "style"})
"""Keys whose values a reader goes by. A user may be called `codex`."""


class Redaction:
    def __init__(
        self,
        anonymous: bool,
        origins: Collection[Origin],
        participants: Iterable[str],
        titles: Iterable[str],
        left_out: Sequence[str] = (),
    ) -> None:
        """`titles` are the names that the lab chose, in which a user's name is found even between `_` or `-`."""
        learn_secrets([origin.settings.extra for origin in origins])
        self.left_out = left_out
        self.anonymous = anonymous
        self._people = {name: f"person{number}" for number, name in enumerate(sorted(set(participants)), 1)}
        self._numbers: dict[str, int] = {}
        own = set(filter(_can_be_found, _own_names()))
        part = re.compile(rf"(?<![^\W_])({_any_of(own)})(?![^\W_])")
        self._titles = {title: part.sub(_SOMEONE, title) for title in titles if anonymous and part.search(title)}
        names = dict.fromkeys(own, _SOMEONE) | self._titles | self._people
        for origin in origins:
            names |= {method.commit: "<commit>" for method in origin.methods if method.commit}
            names |= {origin.ray: "<host>"} if origin.ray not in (None, "local") else {}
        self._names = {name: other for name, other in names.items() if name and _can_be_found(name)}
        given = [
            pair
            for each in origins
            for pair in named_texts(
                [each.settings.extra, each.settings.model, each.settings.options, each.method.options]
            )
        ]
        kinds = {text: kind for name, text in given if anonymous and (kind := _kind_of(name, text))}
        self._places = {text: self._numbered(kind, text) for text, kind in kinds.items()}
        self._place = re.compile(rf"(?<![\w.-])({_any_of(self._places)})(?![\w-])")
        self._name = re.compile(rf"(?<![\w-])({_any_of(self._names)})(?![\w-])")

    def path(self, path: PurePath) -> str:
        return "/".join(self._titles.get(part, part) for part in path.parts)

    def person(self, participant: str) -> str:
        return self._people[participant] if self.anonymous else participant

    def text(self, text: str) -> str:
        text = without_secrets(text)
        if not self.anonymous:
            return text
        text = self._place.sub(lambda found: self._places[found[1]], text)
        for kind, pattern in (("host", _HOST), ("address", _EMAIL), ("path", _PATH)):
            text = pattern.sub(partial(self._numbered, kind), text)
        text = self._name.sub(lambda found: self._names[found[1]], text)
        return re.sub(r"(?<=\bhuman/)[^/\s]+(?=/)", lambda found: self._people.get(found[0], found[0]), text)

    def _numbered(self, kind: str, found: re.Match[str] | str) -> str:
        """Two values stay two, or runs of two checkpoints would pass for repeats."""
        text = found if isinstance(found, str) else found[0]
        return f"<{kind}{self._numbers.setdefault(text, len(self._numbers) + 1)}>"

    def value(self, value: Any) -> Any:
        """Any JSON value."""
        if isinstance(value, dict):
            return {self._key(key): self._member(key, each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self.value, value))
        return self.text(value) if isinstance(value, str) else value

    def _key(self, key: str) -> str:
        """Only one that is a file can tell."""
        return self.text(key) if "/" in key or "." in key else key

    def _member(self, key: str, value: Any) -> Any:
        if self.anonymous and key == GIT_STATE:
            return None
        if self.anonymous and key == "path" and (whole := re.fullmatch("[/~].*", str(value))):
            return self._numbered("path", whole)
        return self._titles.get(value, value) if _is_structure(key, value) else self.value(value)


def _kind_of(name: str, text: str) -> str | None:
    """Of a setting's value that is a place as a whole, whatever it holds."""
    if _WHOLE_PATH.fullmatch(text):
        return "path"
    return "host" if _BARE_HOST.fullmatch(text) or (_NAMES_A_HOST.search(name) and _can_be_found(text)) else None


def _any_of(names: Iterable[str]) -> str:
    return "|".join(sorted(map(re.escape, names), key=len, reverse=True)) or "(?!)"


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
