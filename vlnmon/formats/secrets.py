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
PASSWORD = re.compile(r"""(://[^\s/:"\\]*:)([^\s/"\\]+)@""")
_SHORTEST = 12
"""A shorter value may also be a word, such as `ollama`, so it is replaced only where it is sure to be the secret."""
_SHORTEST_PASSWORD = 6
_PLACEHOLDER = re.compile(r"^(ollama|unused|dummy|empty)$|no.?key|not.?(needed|required|used)|placeholder|^[/~]", re.I)
_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)S?(?![A-Z])(?!.*_(FILE|PATH|DIR|URL|ID|NAME|ENV)$)")
_SETTING = re.compile(r"api.?key|secret|passw|authorization|(access|auth|api|hf|hub).?(token|key)(?![a-z])", re.I)
_PERHAPS_A_SETTING = re.compile(r"(key|token)(_\d+)?$", re.I)
_RANDOM = re.compile(r"(?<![\w-])(?=[\w-]{20})[\w-]*\d")
_OF_MODEL_PROVIDERS = re.compile(
    r"(?:\b|(?<=\\[a-z])|(?<=\\u[0-9a-f]{4}))(sk-[\w-]{16,}|AIza[\w-]{30,}|(hf|github_pat|gsk)_\w*\d\w{10,})"
    r"|((?<=[?&]token=)|(?<=[?&_]key=)(?=[\w-]*\d)|(?<=Bearer ))[\w.~+/=-]{16,}"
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
    keys = [text for name, text in os.environ.items() if _VARIABLE.search(name) and " " not in text]
    keys += [match[0] for _, text in given for shape in _shapes_for(text) for match in shape.finditer(text)]
    for name, text in given:
        is_one = _SETTING.search(name) or (_PERHAPS_A_SETTING.search(name) and _RANDOM.match(text))
        if is_one and len(text) >= _SHORTEST_PASSWORD and not _PLACEHOLDER.search(text):
            keys.append(text)
            _passwords.add(text)
            _known[json.dumps({name: text})[1:-1]] = json.dumps({name: SECRET})[1:-1]
    for key in (each for each in keys if len(each) >= _SHORTEST and not _PLACEHOLDER.search(each)):
        _known.update(dict.fromkeys([key, json.dumps(key)[1:-1]], SECRET))
    for _, password in PASSWORD.findall(" ".join([*(text for _, text in given), *os.environ.values()])):
        _passwords.update([password, unquote(password)] if len(password) >= _SHORTEST_PASSWORD else [])


def named_texts(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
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
    for password in list(_passwords):
        text = text.replace(password, SECRET)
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
    return [_OF_MODEL_PROVIDERS, *(_scanners_shapes() if _RANDOM.search(text) else ())]


@cache
def _scanners_shapes() -> list[re.Pattern[str]]:
    """Each goes on to the key's end, since the scanner only needs to find its beginning."""
    rest = r"(?:(?<=KEY)-{5}(?s:.*?)-END[A-Z0-9 ]+)?[\w-]*"
    modules = (import_module(f"detect_secrets.plugins.{name}") for name in _SCANNERS.split())
    plugins = (each for module in modules for each in vars(module).values() if isinstance(each, type))
    lists = (own for each in plugins if isinstance(own := getattr(each, "denylist", None), list | tuple))
    return [re.compile(f"(?:{each.pattern}){rest}", each.flags) for own in lists for each in own]
