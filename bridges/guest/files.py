"""Which files a score may depend on, and the name by which a run knows each."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

WEIGHTS = (".pt", ".pth", ".ckpt", ".safetensors", ".gguf", ".onnx", ".bin", ".h5", ".npz", ".msgpack")
_OF_THE_SYSTEM = (
    "/proc",
    "/sys",
    "/dev",
    "/etc",
    "/run",
    "/usr",
    "/lib",
    "/lib64",
    "/bin",
    "/sbin",
    "/System",
    "/Library",
)
_OURS = [Path(__file__).parents[2] / package for package in ("bridges", "driver", "vlnmon")]
_OF_TOOLS = re.compile(r"/((site|dist)-packages|__pycache__|\.git|torchinductor_[^/]*|[^/]+\.(egg|dist)-info)(/|$)")
_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib)$")
_CREDENTIAL = re.compile(
    r"\.env\b.*|.*\.(env|pem|key)|(.*[._-])?((api)?keys?|token|secrets?|credentials?|passwords?|netrc|service.account)"
    r"([._-].*)?\.(txt|json|ya?ml|toml|ini|cfg)|(.*[._-])?((api)?keys?|token|secrets?|credentials?|netrc)",
    re.IGNORECASE,
)


def counts(path: Path, lab: Path) -> bool:
    """Not the interpreter's, the system's or vlnmon's files, credentials, or what libraries keep in the home folder."""
    if _OF_TOOLS.search(str(path)) or _CREDENTIAL.fullmatch(path.name):
        return False
    installed = (Path(each) for each in (sys.prefix, sys.base_prefix, Path(os.__file__).parent, *_OF_THE_SYSTEM))
    if any(is_in(path, each) for each in (*installed, *_OURS) if not is_in(lab, each)):
        return False
    if is_kept_by_a_library(path, lab):
        return path.suffix in WEIGHTS
    return is_in(path, lab) or not (_LIBRARY.search(path.name) or str(path) in _named_as_credentials())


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
