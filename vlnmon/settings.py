"""Settings, from the environment or from `.env` in the working folder."""

import os
from functools import cache
from pathlib import Path
from typing import Annotated

from dotenv import load_dotenv
from pydantic import AfterValidator, NonNegativeFloat, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bridges.errors import Problem
from vlnmon.model import first_fault


def _full(path: Path) -> Path:
    """Not resolved: a virtual environment's interpreter is a symlink that must be called by its own name."""
    return path.expanduser().absolute()


FullPath = Annotated[Path, AfterValidator(_full)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VLNMON_", env_ignore_empty=True)

    outputs: FullPath = Path("outputs")
    """Where runs and human records are kept."""
    data: FullPath = Path("data")
    """R2R-CE's datasets and scenes, laid out as VLN-CE has them."""
    token: SecretStr | None = None
    """When set, the owner needs it too."""
    url: str | None = None
    """The dashboard's address on the internet, behind a proxy. A study's public link is made with it."""
    retry_waits: list[NonNegativeFloat] = [30, 60, 120, 240, 300]
    """Seconds before each retry of an episode that the provider interrupted."""
    patience_sec: PositiveFloat = 900
    """For how long a model may stay silent, or its calls keep failing, before the attempt is given up."""
    seats: PositiveInt = 12
    """How many people may walk at once. Each has an env host."""
    seat_idle_sec: PositiveFloat = 900
    """After this long without a step, a seat gives its env host back."""


@cache
def settings() -> Settings:
    """`.env` goes into the environment, so that the harnesses find their own variables there too."""
    try:
        load_dotenv(".env", encoding="utf-8-sig")
    except ValueError as error:
        raise Problem(f"Cannot read {Path('.env').absolute()}: save it as UTF-8 text ({error}).") from error
    try:
        return Settings()
    except ValidationError as error:
        where, what = first_fault(error)
        raise Problem(f"VLNMON_{where.partition(' > ')[0].upper()}: {what}.") from error
    except ValueError as error:
        raise Problem(f"A VLNMON_ setting is malformed: {error}.") from error


def interpreter(setting: str | None) -> Path | None:
    """The Python that a world's own setting names, such as VLNMON_HABITAT_PYTHON."""
    settings()
    named = os.environ.get(setting or "")
    return _full(Path(named)) if named else None


_PACKAGE = Path(__file__).parent
APP_HOME = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
FONTS = _PACKAGE / "fonts"
"""For RxR's Hindi and Telugu, which many servers and phones have no font for."""
