"""YAML as people type it. Each value is read as text, and its field says what it is: `5.5` may be a model's name."""

import contextlib
import re
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, MappingNode, Node, ScalarNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, PlainScalarString, ScalarString

from bridges.errors import Problem
from vlnmon.formats.model_calls import map_texts
from vlnmon.formats.users_files import as_extra
from vlnmon.model import first_fault

Model = TypeVar("Model", bound=BaseModel)
KeyPath = tuple[str | int, ...]
_TRUTHS = {"yes": True, "on": True, "no": False, "off": False}
"""YAML's other words for them."""
MAX_BYTES = 1 << 20
MAX_VALUES = 100_000
"""With its aliases spelled out."""


class _AsText(VersionedResolver):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        return tag if kind is not ScalarNode or str(tag).endswith((":null", ":merge")) else self.DEFAULT_SCALAR_TAG


def is_quoted(value: object) -> bool:
    """It was written as text, and so is no number."""
    return isinstance(value, ScalarString) and not isinstance(value, PlainScalarString)


def with_types(value: Any) -> Any:
    """For values that no field has a type for. One in quotes stays text."""
    if isinstance(value, dict):
        return {key: with_types(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(with_types, value))
    if is_quoted(value):
        return str(value)
    return _TRUTHS.get(value.lower(), as_extra(value)) if isinstance(value, str) else value


def _is_too_large(root: Node) -> bool:
    """It is counted before any value is made, since an alias may stand for far more than it spells."""
    found = [root]
    for node in found:
        if len(found) > MAX_VALUES:
            return True
        if not isinstance(node, ScalarNode):
            found += chain(*node.value) if isinstance(node, MappingNode) else node.value
    return False


def write_yaml(path: Path, value: object) -> None:
    """Each text that would be read as another type is in quotes."""
    YAML().dump(
        map_texts(value, lambda text: text if with_types(text) == text else DoubleQuotedScalarString(text)), path
    )


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        reader = YAML()
        reader.Resolver, reader.preserve_quotes = _AsText, True
        try:
            if path.stat().st_size > MAX_BYTES:
                raise Problem(f"{path} is larger than 1 MB.")
            if (root := reader.compose(path.read_bytes())) and _is_too_large(root):
                raise Problem(f"{path} holds more than {MAX_VALUES:,} values.")
            self._content = root and reader.constructor.construct_document(root)
        except MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            cause = re.sub(
                r'found duplicate key "(.*?)" with .*', r"the key \1 is given twice", error.problem, flags=re.S
            )
            raise Problem(f"{path} cannot be read, at line {line}: {cause}.") from error
        except (OSError, YAMLError, RecursionError) as error:
            raise Problem(f"{path} cannot be read: {' '.join(str(error).split())}") from error

    def read(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self._content or {})
        except ValidationError as error:
            raise self.fault(error.errors()[0]["loc"], first_fault(error)[1]) from error

    def fault(self, place: KeyPath, cause: str) -> Problem:
        where = " > ".join(str(key) for key in place if key != "[key]") or "the top"
        return Problem(f"{self.path}, at {where} (line {self._line_of(place)}): {cause.rstrip('.')}.")

    def _line_of(self, place: KeyPath) -> int:
        """Of as much of the place as the file has."""
        node, line = self._content, 0
        with contextlib.suppress(LookupError, AttributeError, TypeError):
            for key in place:
                node, line = node[key], node.lc.data[key][0]
        return line + 1
