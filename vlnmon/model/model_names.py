"""When two names are one model's."""

import re

_RELEASE = re.compile(r"(-v\d+(:\d+)?|[-@]\d{4}-?\d\d-?\d\d|-\d{3,4}|-0|:(latest|free|nitro|floor)|\[1m\])+$")
_ROUTE = re.compile(r".*(/|anthropic\.)")


def without_route(name: str) -> str:
    return _ROUTE.sub("", name.lower())


def same_model(one: str, other: str) -> bool:
    """Providers answer under the asked name, less its route, with its date, and its words perhaps reordered."""
    return _words(one) == _words(other)


def _words(name: str) -> list[str]:
    """Its numbers keep their order."""
    return sorted(re.split("[-._]", _RELEASE.sub("", without_route(name))), key=lambda word: word * word.isalpha())
