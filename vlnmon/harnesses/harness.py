"""What is known of a harness without running it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import distributions
from urllib.parse import urlsplit

from vlnmon.model.origin import Kind
from vlnmon.settings import settings

EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "max")
USUAL_EFFORTS = ("low", "medium", "high")


@dataclass(frozen=True)
class SignIn:
    ok: bool
    text: str
    """Whom a run bills, or how to sign in. Only a model call can show that a sign-in is valid."""


@dataclass(frozen=True)
class Harness:
    name: str
    label: str
    play: str
    """`module:function`. The driver calls it with a `Session` for each attempt."""
    folder: str
    """Of its runs, under `outputs/`."""
    key: str | None = None
    """Its name in a standard run's, if that is another."""
    kind: Kind = "agent"
    packages: tuple[str, ...] = ()
    """The distributions that it needs, whose versions are recorded."""
    install_extra: str | None = None
    models: tuple[str, ...] = ()
    """The only models it has, the default first; empty when it takes any."""
    needs_model: bool = False
    efforts: tuple[str, ...] = ()
    efforts_of: Callable[[str | None], tuple[str, ...]] = lambda model: EFFORTS
    """Those that one model has."""
    extras: dict[str, type | tuple[type, ...]] | None = field(default_factory=dict)
    """The keys that `extra` may have, and their types. None for any."""
    check_extras: Callable[[str | None, dict[str, int]], None] = lambda model, extra: None
    """Raises a Problem for values that are of the right type, and wrong all the same."""
    reports_cost: bool = True
    find_sign_in: Callable[[], SignIn] = lambda: SignIn(True, "It needs no sign-in.")
    login_command: Callable[[], list[str]] | None = None
    while_importing: dict[str, str] = field(default_factory=dict)
    """Variables that its libraries read as they are imported."""
    dump_suffix: str | None = None
    """Of the file of its own that is kept under `raw/`."""

    @property
    def tiers(self) -> tuple[str, ...]:
        return "default", *self.efforts

    @property
    def lack(self) -> str | None:
        """How to install it, if it is not there."""
        return missing_extra(self.packages[0], self.install_extra) if self.install_extra else None

    def sign_in(self) -> SignIn:
        settings()  # brings in the keys of `.env`
        return SignIn(False, lack) if (lack := self.lack) else self.find_sign_in()


def missing_extra(package: str, extra: str) -> str | None:
    if next(iter(distributions(name=package)), None):
        return None
    return f"{package} is not installed. Run: pip install 'vlnmon[{extra}]' (in a clone: pip install -e '.[{extra}]')"


def first_set(*variables: str) -> str | None:
    return next((name for name in variables if os.environ.get(name)), None)


def through(variable: str) -> str:
    """The end of a sentence on billing, where this variable names a gateway."""
    host = urlsplit(os.environ.get(variable, "")).hostname
    return f". It goes through {host}" if host else ""
