"""Import what the habitat world needs, and print the versions as the last line."""

import hashlib
import json
import platform
from pathlib import Path
from types import ModuleType

AMBIGUOUS = "0.3.3"
"""The tags of 0.3.4 call themselves this too."""


def mark_of(package: ModuleType) -> str:
    """Of its Python files. Two builds of one source have the same."""
    files = sorted(Path(str(package.__file__)).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:12]


if __name__ == "__main__":
    import fastdtw  # noqa: F401
    import habitat
    import habitat_sim

    import bridges.host.service
    import bridges.worlds.habitat.simulator  # noqa: F401

    packages = {"habitat-sim": habitat_sim, "habitat-lab": habitat}
    versions = {name: each.__version__ for name, each in packages.items()}
    unclear = [name for name, version in versions.items() if version.startswith(AMBIGUOUS)]
    versions.update({f"{name} files": mark_of(packages[name]) for name in unclear})
    print(json.dumps({**versions, "habitat-python": platform.python_version()}))
