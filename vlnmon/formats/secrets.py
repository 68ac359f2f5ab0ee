"""The one rule for what a secret is: a value that this process knows for one, or text that has the shape of a key."""

import json
import os
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from urllib.parse import unquote

from vlnmon.settings import settings

SECRET = "<secret>"
PASSWORD = re.compile(r"""(://[^\s/:"\\]*:)(?!\$?\{\w+\}@)([^\s/"\\]+)@""")
_SHORTEST = 12
"""A shorter value may also be a word, such as `ollama`, so it is replaced only where it is sure to be the secret."""
_SHORTEST_PASSWORD = 6
_PLACEHOLDER = re.compile(r"^(ollama|unused|dummy|empty)$|no.?key|not.?(needed|required|used)|placeholder|^[/~]", re.I)
_WHOSE = "access|auth|api|hf|hub|vlnmon|openai|anthropic|azure|gemini|google|router|wandb"
_NAMES_ONE = re.compile(rf"api.?key|secret|passw|authorization|^token$|({_WHOSE}).?(token|key)(?!s)", re.I)
_PAIR = re.compile(r"""\b(\w{1,40})["']?\s*[:=]\s*["']?([^\s,;&"'}]+)""")
_MAY_NAME_ONE = re.compile(r"key|token", re.I)
_NAMES_ITS_PLACE = re.compile(r"_(file|path|dir|url|id|name|env|var)$", re.I)
_RANDOM = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z0-9]{16})[A-Za-z]*\d")
_LONG_WORD = re.compile(r"(?<![\w-])(?=[\w-]{20})[\w-]*\d")
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[a-z])|(?<=\\u[0-9a-f]{4}))"
"""Of a word, also after an escape of JSON's."""
_OF_MODEL_PROVIDERS = re.compile(
    _START + r"(sk-[\w-]{0,100}?[A-Za-z0-9]{16}[\w-]*|AIza[\w-]{30,}|(hf|gsk)_[A-Za-z0-9]{30,}|github_pat_\w{30,})"
    r"|((?<=[?&]token=)|(?<=[?&]key=)|(?<=[?&]api_key=)|(?<=Bearer ))[\w.~+/=-]{16,}"
)
"""The scanner knows none of these: most model providers' keys, and one in a link or a header."""
_SCANNERS = "aws azure_storage_key github_token gitlab_token jwt openai private_key pypi_token sendgrid slack stripe"
"""Those of detect-secrets that go by a prefix. The others would take a hash or a picture for a key."""
_known: dict[str, str] = {}
_passwords: set[str] = set()


def learn_secrets(extra: object = None) -> None:
    """From now on, the keys in the environment and in these settings are kept out of all that this process writes."""
    settings()  # brings in `.env`
    given = list(named_texts(extra))
    keys = [match[0] for _, text in given for shape in _shapes_for(text) for match in shape.finditer(text)]
    lists = (text.replace(",", " ").split() for name, text in os.environ.items() if _is_secret(name, text))
    keys += [each for own in lists for each in own]
    given += [pair for _, text in given for pair in _PAIR.findall(text)]
    for name, text in (each for each in given if _is_secret(*each)):
        keys.append(text)
        _passwords.add(text)
        for value in (text, int(text)) if text.isdecimal() and len(text) < 100 else (text,):
            _known[json.dumps({name: value})[1:-1]] = json.dumps({name: SECRET})[1:-1]
    for key in (each for each in keys if len(each) >= _SHORTEST and not each.isdecimal()):
        _known.update(dict.fromkeys([key, json.dumps(key)[1:-1]], SECRET))
    for _, password in PASSWORD.findall(" ".join([*(text for _, text in given), *os.environ.values()])):
        _passwords.update([password, unquote(password)] if len(password) >= _SHORTEST_PASSWORD else [])


def _is_secret(name: str, text: str) -> bool:
    """The value of a variable or an extra. Under a name such as `cache_key`, only a random one is."""
    if len(text) < _SHORTEST_PASSWORD or _PLACEHOLDER.search(text) or _NAMES_ITS_PLACE.search(name):
        return False
    return bool(_NAMES_ONE.search(name) or (_MAY_NAME_ONE.search(name) and _RANDOM.search(text)))


def named_texts(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    if type(value) is int or isinstance(value, str):
        yield name, str(value)
    for key, each in value.items() if isinstance(value, dict) else ():
        yield from named_texts(each, str(key))
    for each in value if isinstance(value, list) else ():
        yield from named_texts(each, name)


def without_known(text: str) -> str:
    """Less the known keys, and the password in an address. This is quick, and all JSON that we write passes it."""
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, _known[secret])
    return PASSWORD.sub(rf"\1{SECRET}@", text)


def without_secrets(text: str) -> str:
    """Also less all that has the shape of a key. Text that a user or an agent wrote passes it on its way in."""
    text = without_known(text)
    for password in (each for each in list(_passwords) if not each.isdecimal()):
        text = re.sub(rf"{_START}{re.escape(password)}(?![A-Za-z0-9])", SECRET, text) if password in text else text
    for shape in _shapes_for(text):
        text = shape.sub(SECRET, text)
    return text


def line_with_a_secret(content: bytes) -> int | None:
    """The first, in a file of any encoding: a key is ASCII, which UTF-16 only spreads out."""
    text = content.replace(b"\0", b"").decode("latin-1")
    if (clean := without_secrets(text)) == text:
        return None
    return os.path.commonprefix([text, clean]).count("\n") + 1


def bytes_without_secrets(content: bytes) -> bytes:
    """Empty if one cannot be taken out."""
    clean = without_secrets(content.decode("latin-1")).encode("latin-1")
    return b"" if line_with_a_secret(clean) else clean


def _shapes_for(text: str) -> list[re.Pattern[str]]:
    return [_OF_MODEL_PROVIDERS, *(_scanners_shapes() if _LONG_WORD.search(text) else ())]


@cache
def _scanners_shapes() -> list[re.Pattern[str]]:
    """Each goes on to the key's end, since the scanner only needs to find its beginning."""
    rest = r"(?:(?<=KEY)-{5}(?s:.*?)(?:-END[A-Z0-9 ]+|\Z))?[\w-]*"
    modules = (import_module(f"detect_secrets.plugins.{name}") for name in _SCANNERS.split())
    plugins = (each for module in modules for each in vars(module).values() if isinstance(each, type))
    lists = (own for each in plugins if isinstance(own := getattr(each, "denylist", None), list | tuple))
    return [re.compile(f"{_START}(?:{each.pattern}){rest}", each.flags) for own in lists for each in own]
