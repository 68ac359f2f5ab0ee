"""Codex: its models, their efforts, and its sign-in."""

import json
import os
import subprocess
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from vlnmon.harnesses import model_list
from vlnmon.harnesses.harness import EFFORTS, Harness, SignIn, first_set, through


@cache
def catalogue() -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as home:
        command = [_cli(), "debug", "models", "--bundled"]
        listing = subprocess.run(command, env={"CODEX_HOME": home}, capture_output=True, check=True).stdout
    return list(json.loads(listing)["models"])


def default_model() -> str:
    offered = (model for model in catalogue() if model["visibility"] == "list")
    return str(min(offered, key=lambda model: model["priority"])["slug"])


def levels_of(model: str | None) -> tuple[str, ...]:
    """Lowest first."""
    entry = next((each for each in catalogue() if each["slug"] == (model or default_model())), None)
    if entry is None:
        return model_list.efforts_of(model)
    levels = [level["effort"] for level in entry["supported_reasoning_levels"]]
    return tuple(effort for effort in EFFORTS if effort in levels)


def _efforts_of(model: str | None) -> tuple[str, ...]:
    """`max` stands for the highest that the model has."""
    levels = levels_of(model)
    return tuple(dict.fromkeys([*levels, "max"])) if levels else ()


def key_variable() -> str | None:
    return first_set("CODEX_API_KEY", "OPENAI_API_KEY")


def login_file() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute() / "auth.json"


def _sign_in() -> SignIn:
    if key := key_variable():
        return SignIn(True, f"Bills the API key in {key}{through('OPENAI_BASE_URL')}.")
    if login_file().exists():
        return SignIn(True, f"Bills the ChatGPT subscription or key that Codex is signed in with ({login_file()}).")
    return SignIn(False, "Not signed in to Codex. Put OPENAI_API_KEY in .env and restart, or run: vlnmon login codex")


def _cli() -> str:
    return str(import_module("codex_cli_bin").bundled_codex_path())


CODEX = Harness(
    name="codex",
    label="Codex",
    play="driver.harnesses.codex.adapter:play",
    folder="beta-codex-agent",
    packages=("openai-codex",),
    install_extra="codex",
    efforts=EFFORTS,
    efforts_of=_efforts_of,
    reports_cost=False,
    find_sign_in=_sign_in,
    login_command=lambda: [_cli(), "login"],
)
