"""The files that a lab's code used in a run, such as its weights. Each goes by its path from the lab's folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class UsedFiles:
    read: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The SHA-256 of each version that was played with, the first first. Those that the run wrote are left out."""
    written: Mapping[str, float] = field(default_factory=dict)
    """With the time at which it first wrote each."""
    taken: tuple[tuple[str, str], ...] = ()
    """Each file that it read as another run had left it, and that run."""
    given: tuple[tuple[str, str], ...] = ()
    """Each file that another run read as this one had left it, and that run."""
    own_weights: Mapping[str, str] = field(default_factory=dict)
    """Those that it wrote and then read, as a download is, with the SHA-256 that it last read."""
    spans: tuple[tuple[float, float | None], ...] = ()
    """When each of its workers began and ended. One that was killed, or still plays, has no end."""

    @property
    def marks(self) -> dict[str, str]:
        return {path: "+".join(each[:12] for each in versions) for path, versions in self.read.items()}

    @property
    def mixed(self) -> list[str]:
        return [path for path, versions in self.read.items() if len(versions) > 1]
