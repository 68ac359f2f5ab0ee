"""YAML as people type it. Each value is read as text, and its field says what it is: `5.5` may be a model's name."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from bridges.errors import Problem

Model = TypeVar("Model", bound=BaseModel)
Place = tuple[str | int, ...]
MAX_BYTES = 1 << 20
MAX_VALUES = 100_000
"""With its aliases spelled out."""
_PLAINER = {
    "extra_forbidden": "This key is unknown",
    "model_type": "This must be keys with values",
    "dict_type": "This must be keys with values",
    "list_type": "This must be a list, such as [a, b]",
    "string_type": 'This must be text. If it has braces or a colon, put it in quotes, as in "{prompt}"',
}


class Quoted(str):
    """A value that was written as text, and so is no number."""


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_scalar(self, node: Any) -> str:
        text = str(super().construct_scalar(node))
        return Quoted(text) if node.style else text

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = [str(key.value) for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if keys[place] in keys[:place]:
                raise yaml.MarkedYAMLError(problem=f"the key {keys[place]} is given twice", problem_mark=key.start_mark)
        return node


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            if path.stat().st_size > MAX_BYTES:
                raise Problem(f"{path} is larger than 1 MB.")
            loader = _Loader(path.read_bytes())
            self._top = loader.get_single_node()
            self._require_small()
            self._content = loader.construct_document(self._top) if self._top else None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise Problem(f"{path} cannot be read, at line {line}: {error.problem}.") from error
        except (OSError, yaml.YAMLError, RecursionError) as error:
            raise Problem(f"{path} cannot be read: {' '.join(str(error).split())}") from error

    def read(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self._content or {})
        except ValidationError as error:
            raise self.invalid(error) from error

    def invalid(self, error: ValidationError, *under: str | int) -> Problem:
        first = error.errors()[0]
        return self.fault((*under, *first["loc"]), cause_of(error))

    def fault(self, place: Place, cause: str) -> Problem:
        where = " > ".join(str(key) for key in place if key != "[key]") or "the top"
        return Problem(f"{self.path}, at {where} (line {self._line_of(place)}): {cause.rstrip('.')}.")

    def _line_of(self, place: Place) -> int:
        node = self._top
        line = 0
        for key in place:
            if isinstance(node, yaml.MappingNode):
                named, node = next(((name, value) for name, value in node.value if name.value == key), (node, None))
                line = named.start_mark.line
            elif isinstance(node, yaml.SequenceNode) and isinstance(key, int):
                node = node.value[key]
                line = node.start_mark.line
        return line + 1

    def _require_small(self) -> None:
        waiting = [self._top]
        for _ in range(MAX_VALUES):
            if not waiting:
                return
            node = waiting.pop()
            if isinstance(node, yaml.CollectionNode):
                waiting += [each[1] if isinstance(each, tuple) else each for each in node.value]
        raise Problem(f"{self.path} holds more than {MAX_VALUES:,} values.")


def cause_of(error: ValidationError) -> str:
    """Of its first fault, in plain words."""
    first = error.errors()[0]
    return _PLAINER.get(first["type"], first["msg"].removeprefix("Value error, "))
