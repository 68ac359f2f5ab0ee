"""When two names are one model's."""

import re

_ROUTE = re.compile(r".*(/|anthropic\.)")
_OF_THE_ROUTE = re.compile(r"(-v\d+:\d+|-0|:(latest|free|nitro|floor)|\[1m\])+$")
_RELEASE = re.compile(r"[-@](\d{4}-?\d\d-?\d\d|\d{3,4})$")


def without_route(name: str) -> str:
    return _ROUTE.sub("", name.lower())


def same_model(one: str, other: str) -> bool:
    """Providers answer under the asked name, less its route, with its date, and its words perhaps reordered."""
    (words, release), (other_words, other_release) = _parts(one), _parts(other)
    return words == other_words and (release == other_release or not (release and other_release))


def _parts(name: str) -> tuple[list[str], str]:
    """Its words, whose numbers keep their order, and its release if it names one."""
    own = _OF_THE_ROUTE.sub("", without_route(name))
    own = re.sub(r"-v\d$", "", own) if own.startswith("claude") else own  # as Bedrock has it
    base, release, *_ = (*_RELEASE.split(own), "")
    return sorted(re.split("[-._]", base), key=lambda word: word * word.isalpha()), release.replace("-", "")
