"""The variables that lead a command's model calls through the gateway."""

from collections.abc import Mapping
from pathlib import Path

from bridges.guest.base_urls import BASE_URLS, BaseUrl, is_an_address, past_the_proxy, proxies_in
from driver.gateway.server import Gateway
from vlnmon.lab.sources import MAX_COPIED_BYTES
from vlnmon.model import Method


def routed_variables(gateway: Gateway, method: Method, variables: Mapping[str, str]) -> dict[str, str]:
    """Those to change."""
    upstreams = {name: _upstream(name, base, method, variables) for name, base in BASE_URLS.items()}
    proxies = proxies_in(variables)
    routed = {
        name: gateway.url_for(str(each), proxies, True) for name, each in upstreams.items() if is_an_address(each)
    }
    return routed and routed | past_the_proxy(variables)


def _upstream(name: str, base: BaseUrl, method: Method, variables: Mapping[str, str]) -> str | None:
    """None where it is not sure. With no key, a CLI may be signed in to a subscription."""
    if name in variables:
        return variables[name] if base.has_a_key(variables) or not base.serves_a_subscription else None
    alike = [other for other, each in BASE_URLS.items() if each.keys == base.keys]
    is_its_own_to_say = any(each in variables for each in alike) or _may_set(alike, method)
    return base.default if base.readers and base.has_a_key(variables) and not is_its_own_to_say else None


def _may_set(names: list[str], method: Method) -> bool:
    """A script that names a variable or loads a file of them, or a CLI's own such file, would give way to ours."""

    def mentions(path: Path, *words: str) -> bool:
        content = path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_COPIED_BYTES else b""
        return any(word.encode() in content for word in words)

    of_clis = (*Path.home().glob(".env"), *Path.home().glob(".*/.env"))
    scripts = map(Path, method.files)
    return any(mentions(each, *names, "dotenv") for each in scripts) or any(mentions(each, *names) for each in of_clis)
