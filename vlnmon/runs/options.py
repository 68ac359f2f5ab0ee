"""The options of a lab's entries, with the values that a run gives them."""

import difflib
from typing import Any

from pydantic import TypeAdapter, ValidationError

from vlnmon.formats import Json
from vlnmon.formats.users_files import as_extra
from vlnmon.model import Method, RunSettings, plain
from vlnmon.runs.request import WrongSetting

_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "keys with values",
}


def options_of(spec: RunSettings, method: Method | None) -> Json | None:
    """All of them, each of its default's type. None where there are none."""
    defaults = method.options if method else {}
    for name in (spec.options or {}).keys() - defaults.keys():
        nearest = difflib.get_close_matches(name, defaults, 1)
        known = (
            f"The nearest is {nearest[0]}"
            if nearest
            else f"Its entries in vlnmon.yaml declare {', '.join(defaults) or 'none'}"
        )
        raise WrongSetting("options", f"{spec.harness} has no option {name!r}. {known}")
    for name in spec.extra.keys() & defaults.keys():
        raise WrongSetting("extra", f"{name} is an option of {spec.harness}, so an extra of that name would not set it")
    return (
        defaults | {name: _typed(name, given, defaults[name]) for name, given in (spec.options or {}).items()} or None
    )


def _typed(name: str, given: Any, default: Any) -> Any:
    """With null as its default, it takes any value."""
    kind = type(default)
    given = as_extra(given) if isinstance(given, str) and kind is not str else given
    if default is None or given is None:
        return given
    try:
        if kind is bool or not isinstance(given, bool):
            return TypeAdapter(kind).validate_python(str(given) if isinstance(given, str) else given)
    except ValidationError:
        pass
    raise WrongSetting("options", f"{name} must be {_KINDS[kind]}, as its default is, and not {plain(given)[:40]!r}")
