"""Lead the model calls of a lab's Python through the gateway, and on to where they would have gone.

Setting the variables beforehand would not do: `setdefault`, `load_dotenv` and `getenv(name, default)` would then give
way to ours, and a key would go to the wrong provider. So they keep their values, and are changed as they are read.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
from functools import lru_cache
from types import FrameType
from typing import Any
from urllib.parse import urlsplit

from bridges.guest.base_urls import BASE_URLS, is_an_address, past_the_proxy, proxies_in

_GO_BETWEENS = ("os", "collections.abc", "_collections_abc", "litellm.secret_managers.main", __name__)


def through_the_gateway(upstream: str) -> str:
    """With no gateway, the address as it is."""
    if not is_an_address(upstream):
        raise ValueError(f"{upstream!r} is no address: it must begin with http:// or https://.")
    return os.environ.routed(upstream) if isinstance(os.environ, RoutedVariables) else upstream


def route_model_calls(desk: str) -> None:
    """`desk` is where the gateway gives out its addresses."""
    variables: Any = os.environ
    variables.as_set = os._Environ.__new__(os._Environ)
    vars(variables.as_set).update(vars(variables))
    variables.__class__, variables.desk = RoutedVariables, desk
    variables.settle()


class RoutedVariables(os._Environ):  # type: ignore[type-arg]
    desk: str
    as_set: os._Environ[str]
    """The same variables, as they read with no gateway."""

    def routed(self, upstream: str) -> str:
        return _ask(self.desk, json.dumps([upstream, proxies_in(self.as_set)]))

    def settle(self) -> None:
        """A child process gets the gateway's addresses for those that are set."""
        self.as_set.update(past_the_proxy(self.as_set))
        for name, base in BASE_URLS.items():
            if is_an_address(self.as_set.get(name)) and (base.has_a_key(self.as_set) or not base.serves_a_subscription):
                os.putenv(name, self.routed(self.as_set[name]))

    def __setitem__(self, name: str, value: str) -> None:
        self.as_set[name] = value
        if name in BASE_URLS or name.lower().endswith("_proxy"):
            self.settle()

    def __getitem__(self, name: str) -> str:
        value = self._as_read(name, None) if name in BASE_URLS else None
        return self.as_set[name] if value is None else value

    def get(self, name: str, default: Any = None) -> Any:
        return self._as_read(name, default) if name in BASE_URLS else self.as_set.get(name, default)

    def _as_read(self, name: str, default: Any) -> Any:
        base, reader = BASE_URLS[name], _reader()
        is_its_client = f"{reader.f_globals.get('__name__')}.".startswith(tuple(f"{each}." for each in base.readers))
        value = self.as_set.get(name, default)
        if is_its_client and self._has_its_own_way(reader.f_locals):
            return value
        if is_its_client and value is None and not _signs_in_otherwise(reader.f_locals):
            value = base.default
        may_be_a_clis = base.serves_a_subscription and not (is_its_client or base.has_a_key(self.as_set))
        return self.routed(value) if is_an_address(value) and not may_be_a_clis else value

    def _has_its_own_way(self, arguments: dict[str, Any]) -> bool:
        """The client was given a proxy or a trust of its own, which the gateway would not use. In doubt, it has."""
        options = vars(arguments["http_options"]) if hasattr(arguments.get("http_options"), "base_url") else {}
        if any(value for name, value in options.items() if "client" in name):
            return True
        if (client := arguments.get("http_client")) is None:
            return False
        with contextlib.suppress(AttributeError):
            pools = [each._pool for each in (client._transport, *client._mounts.values()) if each]
            used = {(url.host.decode(), url.port) for pool in pools if (url := getattr(pool, "_proxy_url", None))}
            named = (
                urlsplit(f"//{url.split('://')[-1]}") for kind, url in proxies_in(self.as_set).items() if kind != "no"
            )
            to_us = client._transport_for_url(type(client.base_url)(self.desk))._pool
            is_as_the_variables_say = used == {(each.hostname, each.port) for each in named}
            return bool(getattr(to_us, "_proxy_url", None)) or not (
                is_as_the_variables_say and to_us._ssl_context.verify_mode
            )
        return True


def _signs_in_otherwise(arguments: dict[str, Any]) -> bool:
    """By a profile or a workload's identity, which can bring another address."""
    keys = [arguments[name] for name in ("api_key", "auth_token") if name in arguments and "self" in arguments]
    return bool(arguments.get("workload_identity") or (keys and not any(keys)))


def _reader() -> FrameType:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") in _GO_BETWEENS:
        frame = frame.f_back
    return frame


@lru_cache(maxsize=None)
def _ask(desk: str, question: str) -> str:
    from http.client import HTTPConnection

    with contextlib.closing(HTTPConnection(urlsplit(desk).netloc)) as connection:
        connection.request("POST", urlsplit(desk).path, question)
        return connection.getresponse().read().decode()
