"""`vlnmon.yaml` in the working folder: a lab's own prices."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import BaseModel, Field, ValidationError

from bridges.errors import Problem

FILE = Path("vlnmon.yaml")
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@dataclass(frozen=True)
class Tokens:
    """No token is in two of these."""

    input: int = 0
    cached_input: int = 0
    cache_write: int = 0
    output: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(sum, zip(astuple(self), astuple(other), strict=True)))


class Price(BaseModel, frozen=True, extra="forbid"):
    """In US dollars for a million tokens. Tokens of the cache cost as much as other input, unless they have a price."""

    input: Dollars
    output: Dollars
    cached_input: Dollars | None = None
    cache_write: Dollars | None = None
    source: str = FILE.name

    def of(self, tokens: Tokens) -> float:
        cached = self.input if self.cached_input is None else self.cached_input
        written = self.input if self.cache_write is None else self.cache_write
        read = tokens.input * self.input + tokens.cached_input * cached + tokens.cache_write * written
        return (read + tokens.output * self.output) / 1e6


class Lab(BaseModel, frozen=True, extra="forbid"):
    prices: dict[str, Price] = {}


def read_lab() -> Lab:
    try:
        return Lab.model_validate(yaml.safe_load(FILE.read_bytes()) or {})
    except FileNotFoundError:
        return Lab()
    except (OSError, yaml.YAMLError) as error:
        raise Problem(f"{FILE} cannot be read: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise Problem(f"{FILE}, at {' > '.join(map(str, first['loc'])) or 'the top'}: {first['msg']}.") from error
