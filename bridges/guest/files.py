"""Which files a score may depend on, and the name by which a run knows each."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

_WEIGHTS = re.compile(r"\.(pth?(\.tar)?|ckpt|safetensors|gguf|onnx|bin|h5|npz|msgpack|engine|tflite|faiss)$")
_OF_THE_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/run", "/usr", "/lib", "/lib64", "/bin", "/System", "/Library")
_OURS = [Path(__file__).parents[2] / package for package in ("bridges", "driver", "vlnmon")]
_OF_TOOLS = re.compile(r"/((site|dist)-packages|__pycache__|\.git|torchinductor_[^/]*|[^/]+\.(egg|dist)-info)(/|$)")
_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib)$")
_WHOSE = "api|access|auth|my|openai|anthropic|claude|gemini|google|azure|aws|hf|huggingface|github|wandb|openrouter"
_CREDENTIAL = re.compile(
    rf"\.env\b.*|.*\.(env|pem|key)|(\.?((.*[._-])?({_WHOSE})[._-]?)?(keys?|token)(_\d+)?"
    r"|(.*[._-])?(secrets?|credentials?|passwords?|netrc|service.account.*))(\.(txt|json|ya?ml|toml|ini|cfg))?",
    re.IGNORECASE,
)


def may_count(path: Path) -> bool:
    """It is no credential, and no part of an installed package. That is enough for a file that a setting names."""
    return not (_OF_TOOLS.search(str(path)) or _CREDENTIAL.fullmatch(path.name))


def counts(path: Path, lab: Path) -> bool:
    """Weights do, wherever they lie. Other files do unless they are the interpreter's, the system's or a library's."""
    if not may_count(path) or is_weights(str(path)):
        return may_count(path)
    installed = (Path(each) for each in (sys.prefix, sys.base_prefix, Path(os.__file__).parent, *_OF_THE_SYSTEM))
    if any(is_in(path, each) for each in (*installed, *_OURS) if not is_in(lab, each)):
        return False
    if is_kept_by_a_library(path, lab):
        return False
    return is_in(path, lab) or not (_LIBRARY.search(path.name) or str(path) in _named_as_credentials())


def is_weights(name: str) -> bool:
    return bool(_WEIGHTS.search(name))


def is_kept_by_a_library(path: Path, lab: Path) -> bool:
    """In a hidden folder of the home folder, as a model hub's downloads are."""
    home = Path.home()
    top = path.relative_to(home).parts[:1] if is_in(path, home) else ()
    return any(name.startswith(".") and not is_in(lab, home / name) for name in top)


def name_of(path: Path, lab: Path) -> str:
    """From the lab's folder if it is in there, so that the folder may move."""
    if is_in(path, lab):
        return str(path.relative_to(lab))
    return str("~" / path.relative_to(Path.home()) if is_in(path, Path.home()) else path)


def version_of(path: Path) -> list[int] | None:
    """It changes whenever the file does. None for what is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return [status.st_ino, status.st_size, status.st_mtime_ns] if path.is_file() else None


def is_in(path: Path, folder: Path) -> bool:
    return path.parts[: len(folder.parts)] == folder.parts


def _named_as_credentials() -> set[str]:
    return {value for name, value in os.environ.items() if re.search("CREDENTIALS|CERT|CA_BUNDLE|(KEY|TOKEN)_", name)}
