"""The variables from which the providers' clients take their address, and those that name a proxy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping

_SPARED = "127.0.0.1,gateway.invalid"
"""Added to NO_PROXY. The second name tells the first from one of the user's."""


@dataclass(frozen=True)
class BaseUrl:
    keys: tuple[str, ...]
    """The variables of its provider's key."""
    default: str
    readers: tuple[str, ...]
    """The modules that go to the default when it is not set. Any other code may have a default of its own."""
    serves_a_subscription: bool = False
    """With no key, a CLI sends its sign-in there."""

    def has_a_key(self, variables: Mapping[str, str]) -> bool:
        return any(map(variables.get, self.keys))


_OPENAI = ("OPENAI_API_KEY",), "https://api.openai.com/v1"
_ANTHROPIC = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "https://api.anthropic.com"
_GEMINI_KEYS, _GEMINI = ("GEMINI_API_KEY", "GOOGLE_API_KEY"), "https://generativelanguage.googleapis.com"
BASE_URLS = {
    "OPENAI_BASE_URL": BaseUrl(*_OPENAI, ("openai",)),
    "OPENAI_API_BASE": BaseUrl(*_OPENAI, ("litellm.main", "litellm.llms.openai.responses")),
    "ANTHROPIC_BASE_URL": BaseUrl(*_ANTHROPIC, ("anthropic", "litellm.main"), serves_a_subscription=True),
    "ANTHROPIC_API_BASE": BaseUrl(*_ANTHROPIC, ()),
    "GOOGLE_GEMINI_BASE_URL": BaseUrl(_GEMINI_KEYS, _GEMINI, ("google.genai",)),
    "GEMINI_API_BASE": BaseUrl(_GEMINI_KEYS, f"{_GEMINI}/v1beta", ("litellm.main",)),
}
"""Of a provider's two, LiteLLM gets its default from the one that it reads last."""


def is_an_address(text: object) -> bool:
    return isinstance(text, str) and text.lower().startswith(("http://", "https://"))


def proxies_in(variables: Mapping[str, str]) -> dict[str, str]:
    """As the user has set them, under `http`, `https`, `all` and `no`. A name in lower case holds."""
    named = {
        kind: variables.get(f"{kind}_proxy") or variables.get(f"{kind.upper()}_PROXY") or ""
        for kind in ("http", "https", "all", "no")
    }
    return {kind: own for kind, value in named.items() if (own := value.replace(_SPARED, "").strip(","))}


def past_the_proxy(variables: Mapping[str, str]) -> dict[str, str]:
    """The variables to change, so that a call to the gateway is not handed to a proxy."""
    proxies = proxies_in(variables)
    if not proxies.keys() & {"http", "all"} or proxies.get("no") == "*":
        return {}
    lists = {name: variables[name] for name in ("no_proxy", "NO_PROXY") if name in variables} or {"NO_PROXY": ""}
    return {name: f"{hosts},{_SPARED}".lstrip(",") for name, hosts in lists.items() if _SPARED not in hosts}
