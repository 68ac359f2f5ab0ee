"""`vlnmon.yaml` in the working folder: a lab's own prices."""

from pathlib import Path
from typing import Annotated

import yaml
from pydantic import BaseModel, BeforeValidator, ValidationError

from bridges.errors import Problem
from vlnmon.model import Price

FILE = Path("vlnmon.yaml")


class Lab(BaseModel, frozen=True, extra="forbid"):
    prices: Annotated[dict[str, Price], BeforeValidator(lambda given: given or {})] = {}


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
